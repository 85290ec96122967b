#include "base/lines.h"

#include "tests/support/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* Each line followed by "/", then the error if there is one. */
static const char *read_all(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Lines) lines = lines_open(path, NULL, &error);
    GString *all = g_string_new(NULL);
    gsize length = 0;
    for (const char *line = NULL; lines != NULL && (line = lines_next(lines, &length, &error)) != NULL;)
        g_string_append_printf(all, "%s/", line);
    g_string_append(all, error != NULL ? error->message : "");
    return keep(g_string_free(all, FALSE), g_free);
}

/* Writes `copies` files of two lines each. */
static const char *packed(int format, int filter, int copies)
{
    static const char text[] = "one\ntwo\n";
    const char *path = temp_path("packed");
    struct archive *archive = archive_write_new();
    cr_assert_eq(archive_write_set_format(archive, format), ARCHIVE_OK);
    cr_assert_geq(archive_write_add_filter(archive, filter), ARCHIVE_WARN);
    cr_assert_eq(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (int i = 0; i < copies; i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, text_of("%d.csv", i));
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, sizeof text - 1);
        archive_write_header(archive, entry);
        archive_write_data(archive, text, sizeof text - 1);
        archive_entry_free(entry);
    }
    cr_assert_eq(archive_write_free(archive), ARCHIVE_OK);
    return path;
}

static const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ,
                              ARCHIVE_FILTER_ZSTD};

Test(lines, any_line_ending_will_do_and_the_last_may_be_missing)
{
    cr_assert_str_eq(read_all(temp_file("a", "a\n\nb")), "a//b/");
    cr_assert_str_eq(read_all(temp_file("a", "\xEF\xBB\xBFx\r\ny\r\n")), "x/y/");
    cr_assert_str_eq(read_all(temp_file("a", "a\rb\r")), "a/b/");
    cr_assert_str_eq(read_all(temp_file("a", "")), "");
}

Test(lines, a_line_may_be_longer_than_a_block)
{
    g_autofree char *line = g_strnfill(200000, 'x');
    cr_assert(strcmp(read_all(temp_file("a", text_of("a\n%s\nb\n", line))), text_of("a/%s/b/", line)) == 0);
}

Test(lines, compression_is_told_from_the_content)
{
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++)
        cr_assert_str_eq(read_all(packed(ARCHIVE_FORMAT_RAW, filters[i], 1)), "one/two/");
}

/* With fewer bytes left than its signature has, it cannot be told from text. */
static void expect_refusal_at_every_length(const char *path)
{
    GStatBuf status;
    cr_assert_eq(g_stat(path, &status), 0);
    for (off_t length = status.st_size - 1; length >= 14; length--) {
        cr_assert_eq(truncate(path, length), 0);
        const char *text = read_all(path);
        cr_expect(contains(text, "damaged"), "%d of %d bytes: %s", (int)length, (int)status.st_size, text);
    }
}

Test(lines, an_archive_that_is_cut_off_anywhere_is_an_error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++) {
        expect_refusal_at_every_length(packed(ARCHIVE_FORMAT_RAW, filters[i], 1));
        expect_refusal_at_every_length(packed(ARCHIVE_FORMAT_TAR, filters[i], 1));
    }
    expect_refusal_at_every_length(packed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, 1));
}

Test(lines, an_archive_may_hold_one_file_only)
{
    cr_assert_str_eq(read_all(packed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, 1)), "one/two/");
    cr_assert_str_eq(read_all(packed(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP, 1)), "one/two/");
    assert_contains(read_all(packed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, 2)), "several files");
}

static const char *bytes_file(const char *bytes, gsize length)
{
    cr_assert(g_file_set_contents(temp_path("bytes"), bytes, (gssize)length, NULL));
    return temp_path("bytes");
}

Test(lines, utf16_is_read_in_either_byte_order_and_across_blocks)
{
    cr_assert_str_eq(read_all(bytes_file("\xFE\xFF\0x\0\r\0\n\0\xE5", 10)), "x/\xC3\xA5/");
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++)
        g_string_append_unichar(text, 0x1F600); /* two units each, so one lies across a block's end */
    gsize length = 0;
    g_autofree char *wide = g_convert(text->str, -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    cr_assert(strcmp(read_all(bytes_file(wide, length)), text_of("%s/", text->str)) == 0);
    assert_contains(read_all(bytes_file(wide, length - 1)), "damaged");
}

Test(lines, what_is_not_text_is_refused_with_the_way_out)
{
    assert_contains(read_all(bytes_file("x\0y\0", 4)), "CSV UTF-8");
    assert_contains(read_all(bytes_file((char[4096]){0}, 4096)), "only zero bytes");
}

Test(lines, gzip_with_a_wrong_checksum_is_an_error)
{
    const int formats[] = {ARCHIVE_FORMAT_RAW, ARCHIVE_FORMAT_TAR};
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *bytes = NULL;
        gsize length = 0;
        cr_assert(g_file_get_contents(packed(formats[i], ARCHIVE_FILTER_GZIP, 1), &bytes, &length, NULL));
        bytes[length - 8] ^= 1;
        assert_contains(read_all(bytes_file(bytes, length)), "damaged or cut off");
    }
}

/* The bytes of one packed file, then of either another or of some text. */
static const char *followed(int format, int filter, const char *text, gsize text_length)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    cr_assert(g_file_get_contents(packed(format, filter, 1), &bytes, &length, NULL));
    g_autoptr(GString) both = g_string_new_len(bytes, (gssize)length);
    g_string_append_len(both, text != NULL ? text : bytes, (gssize)(text != NULL ? text_length : length));
    return read_all(bytes_file(both->str, both->len));
}

Test(lines, every_member_of_a_compressed_file_is_read)
{
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++)
        cr_expect_str_eq(followed(ARCHIVE_FORMAT_RAW, filters[i], NULL, 0), "one/two/one/two/");
}

Test(lines, what_follows_packed_data_is_never_dropped)
{
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++) {
        assert_contains(followed(ARCHIVE_FORMAT_RAW, filters[i], "three\n", 6), "damaged");
        assert_contains(followed(ARCHIVE_FORMAT_TAR, filters[i], "three\n", 6), "damaged");
        assert_contains(followed(ARCHIVE_FORMAT_TAR, filters[i], NULL, 0), "several files");
    }
    assert_contains(followed(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_NONE, "three\n", 6), "damaged");
    assert_contains(followed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "three\n", 6), "other data follows");
    assert_contains(followed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, NULL, 0), "other data follows");
}

Test(lines, zeros_may_pad_packed_data)
{
    cr_expect_str_eq(followed(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, (char[512]){0}, 512), "one/two/");
    cr_expect_str_eq(followed(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_BZIP2, (char[512]){0}, 512), "one/two/");
    cr_expect_str_eq(followed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, (char[512]){0}, 512), "one/two/");
}

Test(lines, a_binary_table_is_refused_by_the_name_of_its_format)
{
    assert_contains(read_all(bytes_file("PAR1\x15\0", 6)), "pandas.read_parquet");
    assert_contains(read_all(bytes_file("SQLite format 3\0", 16)), "an SQLite database");
    cr_assert_str_eq(read_all(temp_file("a", "ARROW1\n")), "ARROW1/");
}

Test(lines, a_small_file_that_unpacks_to_a_huge_one_is_refused)
{
    g_autofree char *block = g_strnfill(1 << 20, '\n');
    gzFile file = gzopen(temp_path("huge.gz"), "wb");
    for (int i = 0; i < 18; i++)
        gzputs(file, block);
    gzclose(file);
    g_autoptr(GError) error = NULL;
    g_autoptr(Lines) lines = lines_open(temp_path("huge.gz"), NULL, NULL);
    cr_assert_null(lines_peek(lines, G_MAXINT, &(gsize){0}, &error));
    assert_contains(error->message, "more than 250 times its size");
}

static const char *in_zstd(const GString *text)
{
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_write_set_format_raw(archive);
    archive_write_add_filter_zstd(archive);
    archive_write_open_filename(archive, temp_path("packed"));
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(archive, entry);
    archive_write_data(archive, text->str, text->len);
    archive_entry_free(entry);
    cr_assert_eq(archive_write_free(archive), ARCHIVE_OK);
    return temp_path("packed");
}

Test(lines, records_that_pack_a_thousandfold_are_read)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *same = g_strnfill(8000, ' ');
    for (guint i = 0; i < 2200; i++)
        g_string_append_printf(text, "%s%u\n", same, i * 2654435761U);
    gsize length = 0;
    g_autoptr(Lines) lines = lines_open(in_zstd(text), NULL, NULL);
    cr_assert_not_null(lines_peek(lines, G_MAXINT, &length, NULL));
    cr_assert_eq(length, text->len);
}

Test(lines, a_missing_file_is_named)
{
    assert_contains(read_all(temp_path("absent.csv")), "absent.csv: No such file");
}
