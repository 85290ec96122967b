/* The lines of a text file, which may be compressed or standard input. UTF-16 with its mark becomes UTF-8. */
#pragma once

#include <gpusim/file-set.h>

enum {
    LONGEST_LINE = 16 << 20
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Lines Lines;

/* "-" is standard input. The file joins `read`, which is NULL only where it is no input. */
Lines *lines_open(const char *path, GpusimFileSet *read, GError **error);
void lines_free(Lines *lines);

/* The next line without its ending, which the caller may change and use until the next call.
 * MAPPED_BYTES past its end may be read. NULL at the end, or with `error` set. */
char *lines_next(Lines *lines, gsize *length, GError **error);

/* The text that has not been returned yet: at least `wanted` bytes of it, unless it is shorter.
 * The last line returned is no longer valid. */
const char *lines_peek(Lines *lines, gsize wanted, gsize *length, GError **error);

/* Moves past text that was peeked at, without counting its lines. */
void lines_skip(Lines *lines, gsize length);

/* For messages: the file, and the number of the last line returned. */
const char *lines_name(const Lines *lines);
guint64 lines_number(const Lines *lines);

/* The share of the file read so far, or -1 if its size is unknown. */
double lines_progress(const Lines *lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)
