/* A baseline as a file, with a line for each figure and setting so that a diff shows what a change does. */
#include "analysis/check/baseline.h"
#include "base/lines.h"

#include <errno.h>

enum {
    LARGEST_FILE = 32 << 20,
    TELLING_LENGTH = 4096,
};

/* Returns NULL with errno set if it cannot be read. */
static GString *read_up_to(const char *path, gsize limit)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return NULL;
    GString *text = g_string_set_size(g_string_new(NULL), limit);
    g_string_truncate(text, fread(text->str, 1, limit, file));
    int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    errno = cause;
    return cause == 0 ? text : (GString *)g_string_free(text, TRUE);
}

/* It begins as JSON or a merge conflict does, and has one of the lines that only a baseline has. */
gboolean gpusim_file_is_baseline(const char *path)
{
    static const char pattern[] = "\\A(" BYTE_ORDER_MARK ")?\\s*(?=[{\"]|<{7})[\\s\\S]*?"
                                  "(\"format\"\\s*:\\s*\"" BASELINE_FORMAT "\"|"
                                  "\"wait\\.mean\": \\{\"value\": [^,]+, \"mean\": [^,]+, \"noise\")";
    g_autoptr(GString) text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_up_to(path, TELLING_LENGTH) : NULL;
    return text != NULL && g_regex_match_simple(pattern, text->str, G_REGEX_RAW, 0);
}

static gboolean is_sound(const json_t *document, const char *path, const json_error_t *problem,
                         GError **error)
{
    static const char way_out[] = "restore it from version control, or write it anew with --update";
    if (document == NULL)
        return fail(error, "%s:%d: the baseline is damaged (%s); %s", path, MAX(1, problem->line),
                    problem->text, way_out);
    if (strcmp(member_text(document, "format"), BASELINE_FORMAT) != 0)
        return fail(error, "%s: not a baseline, or a damaged one; gpusim check --update writes one", path);
    double version = member_number(document, "version");
    if (version > BASELINE_VERSION)
        return fail(error,
                    "%s: the baseline is of version %.0f, and this gpusim reads up to %d; use a newer "
                    "gpusim, or write it anew with --update",
                    path, version, BASELINE_VERSION);
    g_autofree char *checksum = baseline_checksum(document);
    double seed = member_number(document, "seed");
    double replicates = member_number(document, "replicates");
    return (strcmp(checksum, member_text(document, "checksum")) == 0 && version >= 1 && seed >= 0 &&
            seed <= G_MAXUINT32 && replicates >= 2 && replicates <= MAX_REPLICATES) ||
           fail(error, "%s: the baseline is damaged or was edited (its checksum does not match); %s", path,
                way_out);
}

GpusimBaseline *gpusim_baseline_load(const char *path, GError **error)
{
    g_autoptr(GString) text = read_up_to(path, LARGEST_FILE);
    if (text == NULL) {
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "cannot read the baseline %s: %s%s", path,
                    g_strerror(errno), errno == ENOENT ? "; --update writes it" : "");
        return NULL;
    }
    if (text->len == LARGEST_FILE) {
        set_input_error(error, "%s: larger than 32 MiB, so not a baseline; gpusim check --update writes one",
                        path);
        return NULL;
    }
    gsize mark = g_str_has_prefix(text->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t problem;
    g_autoptr(GpusimBaseline) baseline = g_new(GpusimBaseline, 1);
    baseline->document = json_loadb(text->str + mark, text->len - mark, JSON_REJECT_DUPLICATES, &problem);
    return is_sound(baseline->document, path, &problem, error) ? g_steal_pointer(&baseline) : NULL;
}

static int append_output(const char *bytes, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)count);
    return 0;
}

static void append_on_one_line(GString *text, const json_t *value)
{
    json_dump_callback(value, append_output, text,
                       JSON_ENCODE_ANY | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(6));
}

/* Jansson would give every number a line of its own, away from the name that it belongs to. */
/* NOLINTNEXTLINE(misc-no-recursion): two levels. */
static void append_value(GString *text, const json_t *value, int depth)
{
    if (depth == 2 || json_object_size(value) + json_array_size(value) == 0) {
        append_on_one_line(text, value);
        return;
    }
    g_string_append_c(text, json_is_array(value) ? '[' : '{');
    for (gsize i = 0; i < json_array_size(value); i++) {
        g_string_append_printf(text, "\n%*s", 2 * depth + 2, "");
        append_on_one_line(text, json_array_get(value, i));
        g_string_append_c(text, ',');
    }
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)value, key, member)
    {
        json_auto_t *name = json_string(key);
        g_string_append_printf(text, "\n%*s", 2 * depth + 2, "");
        append_on_one_line(text, name);
        append_value(g_string_append(text, ": "), member, depth + 1);
        g_string_append_c(text, ',');
    }
    g_string_append_printf(g_string_truncate(text, text->len - 1), "\n%*s%c", 2 * depth, "",
                           json_is_array(value) ? ']' : '}');
}

char *gpusim_baseline_to_json(const GpusimBaseline *baseline)
{
    GString *text = g_string_new(NULL);
    append_value(text, baseline->document, 0);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
