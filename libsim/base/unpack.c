/* libarchive unpacks the file, except that zlib undoes gzip, as libarchive does not check its CRC. Both
 * libarchive and zlib's gzread() pass over whatever follows the packed data, so that is looked for here. */
#include "base/unpack.h"

#include "base/diagnostics.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BLOCK = 1 << 16,

    /* Past its first bytes, a file may be only so many times as large as packed. What packs best is sacct's
     * JSON for an array: some 70 times with gzip, and 1000 times with xz. */
    UNPACKED_FREELY = 16 << 20,
    MOST_DEFLATE_EXPANSION = 250,
    MOST_OTHER_EXPANSION = 4000,

    ZIP_END_SIZE = 22,
    ZIP64_LOCATOR_SIZE = 20,
    ZIP_TAIL = ZIP64_LOCATOR_SIZE + ZIP_END_SIZE + G_MAXUINT16 /* a comment may follow the end record */
};

struct Unpacker {
    const char *name;
    FILE *file;
    z_stream gzip; /* its input is the file's, whether or not that is gzip */
    struct archive *archive;
    gint64 file_size, packed, given; /* bytes in the file, read from it, and given to the caller */
    gint64 supplied, supplied_data; /* bytes given to libarchive, and those up to the last that is not zero */
    gboolean is_gzip, in_member, is_empty;
    GByteArray *tail; /* the last bytes read, if the file may be a zip archive */
    guint8 input[BLOCK], inflated[BLOCK];
};

static const char ends_too_soon[] = "it ends too soon";
static const char has_more_data[] = "other data follows the packed data; give each file on its own";

/* FALSE at the end of the file. */
static gboolean has_input(Unpacker *unpacker)
{
    z_stream *stream = &unpacker->gzip;
    if (stream->avail_in == 0) {
        stream->next_in = unpacker->input;
        stream->avail_in = (uInt)fread(unpacker->input, 1, BLOCK, unpacker->file);
        unpacker->packed += stream->avail_in;
    }
    return stream->avail_in > 0;
}

/* Inflates some more, and returns what is wrong or NULL. Zeros may pad a member, as on a tape. */
static const char *inflate_block(Unpacker *unpacker)
{
    z_stream *stream = &unpacker->gzip;
    stream->next_out = unpacker->inflated;
    stream->avail_out = BLOCK;
    while (stream->avail_out == BLOCK) {
        if (!has_input(unpacker))
            return unpacker->in_member ? ends_too_soon : NULL;
        if (!unpacker->in_member && *stream->next_in == 0) {
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        if (!unpacker->in_member && *stream->next_in != 0x1F)
            return has_more_data;
        int status = inflate(stream, Z_NO_FLUSH);
        unpacker->in_member = status != Z_STREAM_END;
        if ((unpacker->in_member ? status : inflateReset(stream)) != Z_OK)
            return "gzip's check fails";
    }
    return NULL;
}

static void note_supplied(Unpacker *unpacker, const guint8 *bytes, guint count)
{
    guint data = count;
    while (data > 0 && bytes[data - 1] == 0)
        data--;
    if (data > 0)
        unpacker->supplied_data = unpacker->supplied + data;
    unpacker->supplied += count;

    GByteArray *tail = unpacker->tail;
    if (tail != NULL && g_byte_array_append(tail, bytes, count)->len > ZIP_TAIL)
        g_byte_array_remove_range(tail, 0, tail->len - ZIP_TAIL);
}

static la_ssize_t read_block(struct archive *archive, void *data, const void **block)
{
    Unpacker *unpacker = data;
    z_stream *stream = &unpacker->gzip;
    const char *fault = NULL;
    guint count = 0;
    if (unpacker->is_gzip) {
        fault = inflate_block(unpacker);
        *block = unpacker->inflated;
        count = BLOCK - stream->avail_out;
    } else {
        count = has_input(unpacker) ? stream->avail_in : 0;
        *block = unpacker->input;
        stream->avail_in = 0;
    }
    if (fault != NULL || ferror(unpacker->file)) {
        archive_set_error(archive, EIO, "%s", ferror(unpacker->file) ? g_strerror(errno) : fault);
        return -1;
    }
    note_supplied(unpacker, *block, count);
    return count;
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
    unpacker->file = descriptor >= 0 ? fdopen(descriptor, "rb") : NULL;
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
    archive_read_set_options(unpacker->archive, "tar:read_concatenated_archives");
    unpacker->is_gzip = has_input(unpacker) && memcmp(unpacker->input, "\x1F\x8B", 2) == 0 &&
                        inflateInit2(&unpacker->gzip, 16 + MAX_WBITS) == Z_OK;
    if (archive_read_open(unpacker->archive, unpacker, NULL, read_block, NULL) != ARCHIVE_OK)
        return unreadable(unpacker, error);
    int status = next_file(unpacker);
    unpacker->is_empty = status == ARCHIVE_EOF;
    /* libarchive takes a file for empty if reading fails within its first bytes. */
    if (unpacker->is_empty && read_block(unpacker->archive, unpacker, &(const void *){NULL}) < 0)
        return unreadable(unpacker, error);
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
        (void)fclose(unpacker->file);
    if (unpacker->is_gzip)
        inflateEnd(&unpacker->gzip);
    g_clear_pointer(&unpacker->tail, g_byte_array_unref);
    g_free(unpacker);
}

static gint64 little_endian(const guint8 *bytes, int count)
{
    gint64 value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

/* Reading a zip archive as a stream, libarchive does not miss its end record, or see what follows that. The
 * record says where the directory before it ends, except in zip64, and how long a comment follows. */
static const char *find_zip_fault(const Unpacker *unpacker)
{
    const GByteArray *tail = unpacker->tail;
    for (gint64 at = (gint64)tail->len - ZIP_END_SIZE; at >= ZIP64_LOCATOR_SIZE; at--) {
        const guint8 *record = tail->data + at;
        gint64 place = unpacker->supplied - tail->len + at;
        if (memcmp(record, "PK\5\6", 4) != 0)
            continue;
        gboolean is_first = little_endian(record + 12, 4) + little_endian(record + 16, 4) == place ||
                            memcmp(record - ZIP64_LOCATOR_SIZE, "PK\6\7", 4) == 0;
        gboolean is_last = place + ZIP_END_SIZE + little_endian(record + 20, 2) >= unpacker->supplied_data;
        return is_first && is_last ? NULL : has_more_data;
    }
    return ends_too_soon;
}

/* Reads the rest of the file, which must hold nothing more. */
static gboolean check_end(Unpacker *unpacker, GError **error)
{
    int status = next_file(unpacker);
    if (status == ARCHIVE_OK)
        return fail(error, "%s: holds several files; unpack an archive, or save a workbook as CSV",
                    unpacker->name);
    const void *block = NULL;
    la_ssize_t count = status == ARCHIVE_EOF ? 1 : -1;
    for (gint64 most = unpacker->supplied + UNPACKED_FREELY; count > 0 && unpacker->supplied < most;)
        count = read_block(unpacker->archive, unpacker, &block);
    if (count < 0)
        return unreadable(unpacker, error);

    gboolean is_zip = archive_format(unpacker->archive) == ARCHIVE_FORMAT_ZIP;
    gboolean has_rest =
        count > 0 || (!is_zip && archive_filter_bytes(unpacker->archive, -1) < unpacker->supplied_data);
    const char *fault = has_rest ? has_more_data : unpacker->tail != NULL ? find_zip_fault(unpacker) : NULL;
    if (fault != NULL)
        archive_set_error(unpacker->archive, EIO, "%s", fault);
    return fault == NULL || unreadable(unpacker, error);
}

static gboolean check_expansion(const Unpacker *unpacker, GError **error)
{
    int most = archive_filter_count(unpacker->archive) > 1 ? MOST_OTHER_EXPANSION : MOST_DEFLATE_EXPANSION;
    return unpacker->given <= UNPACKED_FREELY || unpacker->given / most <= unpacker->packed ||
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
    return unpacker->file_size > 0 ? (double)unpacker->packed / (double)unpacker->file_size : -1;
}
