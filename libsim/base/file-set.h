/* How readers add to a set of files. lines_open() does it for every file. */
#pragma once

#include <gpusim/file-set.h>

enum {
    TELLING_BYTES = 1 << 16 /* how much of a pipe's text is compared with a file's */
};

/* Adds a file that is being read, and whose text begins with `text`. */
void file_set_add_read(GpusimFileSet *files, const char *path, const char *text, gsize length);
