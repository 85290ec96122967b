#include "base/lines.h"

#include "base/diagnostics.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    BLOCK = 1 << 16
};

struct Lines {
    struct archive *archive;
    char *name;
    gint64 file_size;
    GString *buffer;
    gsize next; /* where the next line begins in the buffer */
    gboolean drained;
    char newline;
    guint64 number;
};

static gboolean unreadable(const Lines *lines, GError **error)
{
    const char *cause = archive_error_string(lines->archive);
    g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "%s: damaged or cut off (%s); copy or export it again",
                lines->name, cause != NULL ? cause : "cannot decompress");
    return FALSE;
}

/* Drops the lines already returned and appends a block. */
static gboolean fill(Lines *lines, GError **error)
{
    GString *buffer = g_string_erase(lines->buffer, 0, (gssize)lines->next);
    gsize kept = buffer->len;
    lines->next = 0;
    g_string_set_size(buffer, kept + BLOCK);
    la_ssize_t count = archive_read_data(lines->archive, buffer->str + kept, BLOCK);
    g_string_set_size(buffer, kept + (gsize)MAX(count, 0));
    if (count < 0)
        return unreadable(lines, error);
    if (memchr(buffer->str + kept, '\0', (gsize)count) != NULL)
        return fail(error, "%s: not UTF-8 text; save a workbook or a UTF-16 file as \"CSV UTF-8\"",
                    lines->name);

    lines->drained = count == 0;
    struct archive_entry *entry = NULL;
    if (lines->drained && archive_read_next_header(lines->archive, &entry) == ARCHIVE_OK)
        return fail(error, "%s: holds several files; unpack an archive, or save a workbook as CSV",
                    lines->name);
    return TRUE;
}

static gboolean open_archive(Lines *lines, const char *path, GError **error)
{
    archive_read_support_filter_all(lines->archive);
    archive_read_support_format_tar(lines->archive);
    archive_read_support_format_zip(lines->archive);
    archive_read_support_format_raw(lines->archive);
    archive_read_support_format_empty(lines->archive);
    if (archive_read_open_filename(lines->archive, path, BLOCK) != ARCHIVE_OK)
        return unreadable(lines, error);

    struct archive_entry *entry = NULL;
    int status = archive_read_next_header(lines->archive, &entry);
    lines->drained = status == ARCHIVE_EOF;
    return status >= ARCHIVE_WARN || unreadable(lines, error);
}

static gboolean check_file(Lines *lines, const char *path, GError **error)
{
    GStatBuf status;
    int cause = 0;
    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0)
        cause = errno;
    else if (S_ISDIR(status.st_mode))
        cause = EISDIR;
    else
        lines->file_size = status.st_size;
    if (cause != 0)
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "%s: %s", lines->name, g_strerror(cause));
    return cause == 0;
}

Lines *lines_open(const char *path, GError **error)
{
    gboolean is_stdin = strcmp(path, "-") == 0;
    g_autoptr(Lines) lines = g_new0(Lines, 1);
    lines->archive = archive_read_new();
    lines->name = g_utf8_make_valid(is_stdin ? "standard input" : path, -1);
    lines->buffer = g_string_new(NULL);
    if ((!is_stdin && !check_file(lines, path, error)) || !open_archive(lines, is_stdin ? NULL : path, error))
        return NULL;

    gsize length = 0;
    const char *text = lines_peek(lines, BLOCK, &length, error);
    if (text == NULL)
        return NULL;
    lines->newline = strchr(text, '\n') == NULL && strchr(text, '\r') != NULL ? '\r' : '\n';
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        lines->next = 3;
    return g_steal_pointer(&lines);
}

void lines_free(Lines *lines)
{
    archive_read_free(lines->archive);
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
    return lines->file_size > 0 ? (double)archive_filter_bytes(lines->archive, -1) / (double)lines->file_size
                                : -1;
}
