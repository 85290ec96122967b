#include "base/lines.h"

#include "base/byte-map.h"
#include "base/diagnostics.h"
#include "base/file-set.h"
#include "base/unpack.h"

#include <errno.h>
#include <string.h>

enum {
    BLOCK = 1 << 16
};

struct Lines {
    Unpacker *bytes;
    char *name;
    GString *buffer;
    gsize next; /* where the next line begins in the buffer */
    gboolean begun, drained;
    GIConv from_utf16; /* NULL if the file is not in it */
    GString *unconverted;
    char newline;
    guint64 number;
};

/* Converts what was appended to the buffer from `start` on. A character may be split between two blocks. */
static gboolean convert_from_utf16(Lines *lines, gsize start)
{
    GString *raw = g_string_append_len(lines->unconverted, lines->buffer->str + start,
                                       (gssize)(lines->buffer->len - start));
    char *in = raw->str;
    gsize in_left = raw->len;
    gsize out_left = 2 * raw->len;
    char *out = g_string_set_size(lines->buffer, start + out_left)->str + start;
    gboolean ok = g_iconv(lines->from_utf16, &in, &in_left, &out, &out_left) != (gsize)-1 ||
                  (errno == EINVAL && !lines->drained);
    g_string_truncate(lines->buffer, (gsize)(out - lines->buffer->str));
    g_string_erase(raw, 0, in - raw->str);
    return ok;
}

/* Fails if the file's first bytes are those of a binary format that tables are kept in. */
static gboolean check_format(const Lines *lines, GError **error)
{
    static const struct {
        const char *signature, *name, *pandas_reader;
    } formats[] = {
        {"PAR1\x15", "a Parquet file", "read_parquet"},
        {"ARROW1", "an Arrow or Feather file", "read_feather"},
        {"ORC\n", "an ORC file", "read_orc"},
        {"\x89HDF", "an HDF5 file", "read_hdf"},
        {"SQLite format 3", "an SQLite database", "read_sql_table"},
        {"\xD0\xCF\x11\xE0", "an Excel workbook", "read_excel"},
    };
    const GString *start = lines->buffer;
    for (gsize i = 0; i < G_N_ELEMENTS(formats) && strlen(start->str) < start->len; i++)
        if (g_str_has_prefix(start->str, formats[i].signature))
            return fail(error,
                        "%s: this is %s, and only text is read; save it as CSV, as with "
                        "pandas.%s(...).to_csv(\"jobs.csv\")",
                        lines->name, formats[i].name, formats[i].pandas_reader);
    return TRUE;
}

/* Drops the lines already returned and appends a block. */
static gboolean fill(Lines *lines, GError **error)
{
    GString *buffer = g_string_erase(lines->buffer, 0, (gssize)lines->next);
    gsize kept = buffer->len;
    lines->next = 0;
    gssize count =
        unpacker_read(lines->bytes, g_string_set_size(buffer, kept + BLOCK)->str + kept, BLOCK, error);
    g_string_set_size(buffer, kept + (gsize)MAX(count, 0));
    if (count < 0 || (!lines->begun && !check_format(lines, error)))
        return FALSE;
    lines->drained = count == 0;

    if (!lines->begun &&
        (g_str_has_prefix(buffer->str, "\xFF\xFE") || g_str_has_prefix(buffer->str, "\xFE\xFF")))
        lines->from_utf16 = g_iconv_open("UTF-8", "UTF-16");
    lines->begun = TRUE;
    if (GPOINTER_TO_SIZE(lines->from_utf16) == (gsize)-1)
        lines->from_utf16 = NULL;
    if ((lines->from_utf16 != NULL && !convert_from_utf16(lines, kept)) ||
        memchr(buffer->str + kept, '\0', buffer->len - kept) != NULL)
        return fail(error, "%s: not text, or damaged; save a workbook as \"CSV UTF-8\"", lines->name);

    gsize length = buffer->len;
    memset(g_string_set_size(buffer, length + MAPPED_BYTES)->str + length, 0, MAPPED_BYTES);
    g_string_truncate(buffer, length);
    return TRUE;
}

Lines *lines_open(const char *path, GpusimFileSet *read, GError **error)
{
    g_autoptr(Lines) lines = g_new0(Lines, 1);
    lines->name = g_utf8_make_valid(strcmp(path, "-") == 0 ? "standard input" : path, -1);
    lines->buffer = g_string_new(NULL);
    lines->unconverted = g_string_new(NULL);
    lines->bytes = unpacker_open(path, lines->name, error);

    gsize length = 0;
    const char *text = lines->bytes != NULL ? lines_peek(lines, TELLING_BYTES, &length, error) : NULL;
    if (text == NULL)
        return NULL;
    if (read != NULL)
        file_set_add_read(read, path, text, length);
    lines->newline = strchr(text, '\n') == NULL && strchr(text, '\r') != NULL ? '\r' : '\n';
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        lines->next = strlen(BYTE_ORDER_MARK);
    return g_steal_pointer(&lines);
}

void lines_free(Lines *lines)
{
    g_clear_pointer(&lines->bytes, unpacker_free);
    if (lines->from_utf16 != NULL)
        g_iconv_close(lines->from_utf16);
    g_string_free(lines->unconverted, TRUE);
    g_string_free(lines->buffer, TRUE);
    g_free(lines->name);
    g_free(lines);
}

char *lines_next(Lines *lines, gsize *length, GError **error)
{
    GString *buffer = lines->buffer;
    char *end = NULL;
    for (gsize searched = 0;;) {
        gsize left = buffer->len - lines->next;
        end = memchr(buffer->str + lines->next + searched, lines->newline, left - searched);
        if (end != NULL || lines->drained)
            break;
        if (left > LONGEST_LINE) {
            set_input_error(
                error, "%s:%" G_GUINT64_FORMAT ": the line is longer than 16 MiB; is this the right file?",
                lines->name, lines->number + 1);
            return NULL;
        }
        searched = left;
        if (!fill(lines, error))
            return NULL;
    }
    if (end == NULL && lines->next == buffer->len)
        return NULL;

    char *line = buffer->str + lines->next;
    lines->next = end != NULL ? (gsize)(end + 1 - buffer->str) : buffer->len;
    if (end == NULL)
        end = buffer->str + buffer->len;
    while (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    *length = (gsize)(end - line);
    lines->number++;
    return line;
}

const char *lines_peek(Lines *lines, gsize wanted, gsize *length, GError **error)
{
    while (lines->buffer->len - lines->next < wanted && !lines->drained)
        if (!fill(lines, error))
            return NULL;
    *length = lines->buffer->len - lines->next;
    return lines->buffer->str + lines->next;
}

void lines_skip(Lines *lines, gsize length)
{
    lines->next += length;
}

const char *lines_name(const Lines *lines)
{
    return lines->name;
}

guint64 lines_number(const Lines *lines)
{
    return lines->number;
}

double lines_progress(const Lines *lines)
{
    return unpacker_progress(lines->bytes);
}
