/* What the fuzzer feeds: a target hands any bytes to one parser, and uses the result if there is one. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    /* `path` names a file that holds `text`. */
    void (*feed)(const char *text, const char *path);
} Target;

/* NULL if there is none of that name. */
const Target *find_target(const char *name);
