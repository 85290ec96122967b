/* zlib reads the file, as libarchive does not check gzip's CRC. It passes anything else on as it is. */
#include "base/unpack.h"

#include "base/diagnostics.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BLOCK = 1 << 16,
    MOST_TRAILING_BLOCKS = 64,

    /* Past its first bytes, a file may be only so many times as large as packed. What packs best is sacct's
     * JSON for an array: some 70 times with gzip, and 1000 times with xz. */
    UNPACKED_FREELY = 16 << 20,
    MOST_DEFLATE_EXPANSION = 250,
    MOST_OTHER_EXPANSION = 4000,

    ZIP_END_SIZE = 22,
    ZIP_TAIL = ZIP_END_SIZE + G_MAXUINT16 /* a comment may follow the end record */
};

struct Unpacker {
    const char *name;
    gzFile file;
    struct archive *archive;
    gint64 file_size, given;
    gboolean is_empty;
    GByteArray *tail; /* the last bytes read, if the file may be a zip archive */
    char block[BLOCK];
};

static void keep_tail(GByteArray *tail, const char *bytes, guint count)
{
    g_byte_array_append(tail, (const guint8 *)bytes, count);
    if (tail->len > ZIP_TAIL)
        g_byte_array_remove_range(tail, 0, tail->len - ZIP_TAIL);
}

static la_ssize_t read_block(struct archive *archive, void *data, const void **block)
{
    Unpacker *unpacker = data;
    int status = Z_OK;
    int count = gzread(unpacker->file, unpacker->block, BLOCK);
    gzerror(unpacker->file, &status);
    *block = unpacker->block;
    if (unpacker->tail != NULL && count > 0)
        keep_tail(unpacker->tail, unpacker->block, (guint)count);
    if (status != Z_OK)
        archive_set_error(archive, EIO, "%s",
                          status == Z_ERRNO       ? g_strerror(errno)
                          : status == Z_BUF_ERROR ? "it ends too soon"
                                                  : "gzip's check fails");
    return status == Z_OK ? count : -1;
}

static gboolean unreadable(const Unpacker *unpacker, GError **error)
{
    const char *cause = archive_error_string(unpacker->archive);
    g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "%s: damaged or cut off (%s); copy or export it again",
                unpacker->name, cause != NULL ? cause : "cannot decompress");
    return FALSE;
}

static gboolean open_file(Unpacker *unpacker, const char *path, GError **error)
{
    struct stat status = {0};
    int descriptor =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 || fstat(descriptor, &status) != 0 ? errno
                : S_ISDIR(status.st_mode)                         ? EISDIR
                                                                  : 0;
    unpacker->file = descriptor >= 0 ? gzdopen(descriptor, "rb") : NULL;
    unpacker->file_size = status.st_size;
    if (cause != 0 || unpacker->file == NULL)
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "%s: %s", unpacker->name,
                    g_strerror(cause != 0 ? cause : ENOMEM));
    return cause == 0 && unpacker->file != NULL;
}

/* Moves to the archive's next file, past any folders. */
static int next_file(Unpacker *unpacker)
{
    struct archive_entry *entry = NULL;
    int status = archive_read_next_header(unpacker->archive, &entry);
    while (status == ARCHIVE_OK && archive_entry_filetype(entry) == AE_IFDIR)
        status = archive_read_next_header(unpacker->archive, &entry);
    return status;
}

static gboolean open_archive(Unpacker *unpacker, GError **error)
{
    archive_read_support_filter_bzip2(unpacker->archive);
    archive_read_support_filter_xz(unpacker->archive);
    archive_read_support_filter_zstd(unpacker->archive);
    archive_read_support_format_tar(unpacker->archive);
    archive_read_support_format_zip(unpacker->archive);
    archive_read_support_format_raw(unpacker->archive);
    archive_read_support_format_empty(unpacker->archive);
    if (archive_read_open(unpacker->archive, unpacker, NULL, read_block, NULL) != ARCHIVE_OK)
        return unreadable(unpacker, error);
    int status = next_file(unpacker);
    unpacker->is_empty = status == ARCHIVE_EOF;
    if (archive_format(unpacker->archive) != ARCHIVE_FORMAT_ZIP ||
        archive_filter_count(unpacker->archive) > 1)
        g_clear_pointer(&unpacker->tail, g_byte_array_unref);
    /* Zeros, which a crash can leave in place of a file's text, pass for the end of a tar archive. */
    if (unpacker->is_empty && archive_format(unpacker->archive) != ARCHIVE_FORMAT_EMPTY)
        return fail(error, "%s: holds only zero bytes, or is an archive of no file; copy or export it again",
                    unpacker->name);
    return status >= ARCHIVE_WARN || unreadable(unpacker, error);
}

Unpacker *unpacker_open(const char *path, const char *name, GError **error)
{
    Unpacker *unpacker = g_new0(Unpacker, 1);
    unpacker->name = name;
    unpacker->archive = archive_read_new();
    unpacker->tail = g_byte_array_new();
    if (!open_file(unpacker, path, error) || !open_archive(unpacker, error))
        g_clear_pointer(&unpacker, unpacker_free);
    return unpacker;
}

void unpacker_free(Unpacker *unpacker)
{
    archive_read_free(unpacker->archive);
    if (unpacker->file != NULL)
        gzclose(unpacker->file);
    g_clear_pointer(&unpacker->tail, g_byte_array_unref);
    g_free(unpacker);
}

/* How much of the file itself was read; negative for gzip through a pipe. */
static gint64 packed_bytes(const Unpacker *unpacker)
{
    return gzdirect(unpacker->file) ? archive_filter_bytes(unpacker->archive, -1) : gzoffset(unpacker->file);
}

/* Reading a zip archive as a stream, libarchive does not miss its end, or the files that came before that. */
static gboolean has_zip_end(const GByteArray *tail)
{
    for (guint i = 0; i + ZIP_END_SIZE <= tail->len; i++)
        if (memcmp(tail->data + i, "PK\5\6", 4) == 0)
            return TRUE;
    return FALSE;
}

/* gzip's check comes last, after the end of a tar archive. */
static gboolean check_end(Unpacker *unpacker, GError **error)
{
    int status = next_file(unpacker);
    if (status == ARCHIVE_OK)
        return fail(error, "%s: holds several files; unpack an archive, or save a workbook as CSV",
                    unpacker->name);
    const void *block = NULL;
    la_ssize_t count = status >= ARCHIVE_WARN ? 1 : -1;
    for (int i = 0; count > 0 && i < MOST_TRAILING_BLOCKS; i++)
        count = read_block(unpacker->archive, unpacker, &block);
    if (count == 0 && unpacker->tail != NULL && !has_zip_end(unpacker->tail)) {
        archive_set_error(unpacker->archive, EIO, "it ends too soon");
        count = -1;
    }
    return count >= 0 || unreadable(unpacker, error);
}

static gboolean check_expansion(const Unpacker *unpacker, GError **error)
{
    gint64 packed = unpacker->given > UNPACKED_FREELY ? packed_bytes(unpacker) : -1;
    int most = archive_filter_count(unpacker->archive) > 1 ? MOST_OTHER_EXPANSION : MOST_DEFLATE_EXPANSION;
    return packed < 0 || unpacker->given / most <= packed ||
           fail(error,
                "%s: unpacks to more than %d times its size, as real records do not; if it is the right "
                "file, unpack it first",
                unpacker->name, most);
}

gssize unpacker_read(Unpacker *unpacker, char *to, gsize size, GError **error)
{
    if (unpacker->is_empty)
        return 0;
    la_ssize_t count = archive_read_data(unpacker->archive, to, size);
    unpacker->given += MAX(count, 0);
    gboolean ok = count < 0    ? unreadable(unpacker, error)
                  : count == 0 ? check_end(unpacker, error)
                               : check_expansion(unpacker, error);
    return ok ? count : -1;
}

double unpacker_progress(const Unpacker *unpacker)
{
    return unpacker->file_size > 0 ? (double)packed_bytes(unpacker) / (double)unpacker->file_size : -1;
}
