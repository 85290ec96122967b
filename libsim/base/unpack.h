/* The bytes of a file, which may be compressed or be the only one in an archive. */
#pragma once

#include <glib.h>

typedef struct Unpacker Unpacker;

/* "-" is standard input. `name` is for messages, and must outlive the result. */
Unpacker *unpacker_open(const char *path, const char *name, GError **error);
void unpacker_free(Unpacker *unpacker);

/* The number of bytes read: 0 at the end, and -1 with `error` set. */
gssize unpacker_read(Unpacker *unpacker, char *to, gsize size, GError **error);

/* The share of the file read so far, or -1 if its size is unknown. */
double unpacker_progress(const Unpacker *unpacker);
