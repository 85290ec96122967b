/* What the fuzzer feeds: a target hands any bytes to one parser, and replays the result if there is one. */
#pragma once

#include <glib.h>

typedef struct Target Target;

/* NULL if there is none of that name. */
const Target *find_target(const char *name);

/* Writes the bytes to the working directory and has them read. Where a target takes two files, a form feed
 * parts them. `policy` names the one to replay under, or is NULL for no replay. Returns the message with
 * which the input was refused, or NULL; the caller frees it. */
char *target_feed(const Target *target, const char *bytes, gsize size, const char *policy);
