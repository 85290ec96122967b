#include "study/store.h"

#include "command.h"
#include "console/guard.h"
#include "console/output.h"
#include "report/json.h"
#include "report/metrics.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define OWNER "the study"

enum {
    FORMAT_VERSION = 1,
    LARGEST_RECORD = 32 << 20,
    /* Numbers get all their digits, so that they are read back as they were. */
    EXACTLY = JSON_COMPACT | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(17),
};

char *default_folder(const char *study_file)
{
    gboolean has_ending = g_str_has_suffix(study_file, ".yaml") || g_str_has_suffix(study_file, ".yml");
    int length = (int)(has_ending ? (gsize)(strrchr(study_file, '.') - study_file) : strlen(study_file));
    return g_strdup_printf("%.*s.results", length, study_file);
}

static int add_to_checksum(const char *bytes, size_t count, void *checksum)
{
    g_checksum_update(checksum, (const guchar *)bytes, (gssize)count);
    return 0;
}

char *digest_json(const json_t *value)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    json_dump_callback(value, add_to_checksum, checksum, EXACTLY | JSON_ENCODE_ANY);
    return g_strdup(g_checksum_get_string(checksum));
}

gboolean store_write(const char *path, const char *kind, json_t *body, GError **error)
{
    anonymize_json(body);
    g_autofree char *checksum = digest_json(body);
    json_auto_t *record = json_pack("{si ss ss sO}", "version", FORMAT_VERSION, "kind", kind, "checksum",
                                    checksum, "body", body);
    if (json_dumpb(record, NULL, 0, EXACTLY) >= LARGEST_RECORD)
        return usage_error(error, "a %s would take more than %d MiB; use more shards, or less of --by", kind,
                           LARGEST_RECORD >> 20);
    g_auto(Output) output = {0};
    if (!guard_reserve(OWNER, path, error) || !output_open(&output, path, error))
        return FALSE;
    write_json(record, output.stream, EXACTLY);
    output_write(&output, "\n", 1);
    return output_finish(&output, error);
}

static json_t *unreadable(GError **error, const char *path, const char *cause)
{
    g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "%s: %s", path, cause);
    return NULL;
}

json_t *store_read(const char *path, GError **error)
{
    GStatBuf file;
    if (!guard_reserve(OWNER, path, error))
        return NULL;
    if (g_stat(path, &file) != 0)
        return unreadable(error, path, g_strerror(errno));
    if (!S_ISREG(file.st_mode) || file.st_size > LARGEST_RECORD)
        return unreadable(error, path, "it is not a plain file of at most 32 MiB");
    json_auto_t *record = json_load_file(path, 0, NULL);
    json_t *body = json_object_get(record, "body");
    if (number_at(record, "version") > FORMAT_VERSION) {
        usage_error(error, "%s: it has version %.0f, which needs a newer gpusim", path,
                    number_at(record, "version"));
        return NULL;
    }
    g_autofree char *checksum = json_is_object(body) ? digest_json(body) : NULL;
    if (g_strcmp0(checksum, text_at(record, "checksum")) != 0)
        return unreadable(error, path, "it is damaged, or is not from a study");
    json_object_set_new(body, "kind", json_string(text_at(record, "kind")));
    return json_incref(body);
}

gboolean store_may_replace(const char *path, GError **error)
{
    GStatBuf file;
    if (!guard_reserve(OWNER, path, error) || !guard_may_replace(path, error))
        return FALSE;
    if (g_stat(path, &file) != 0 || file.st_size == 0)
        return TRUE;
    g_autoptr(GError) cause = NULL;
    json_auto_t *body = store_read(path, &cause);
    return body != NULL ||
           usage_error(error, "%s; remove it, or name another folder with --results", cause->message);
}

char *result_path(const char *folder, const json_t *entry)
{
    g_autofree char *label = g_strndup(text_at(entry, "name"), 60);
    g_strcanon(label, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autofree char *name = g_strdup_printf("%s-%.16s.json", label, text_at(entry, "id"));
    return g_build_filename(folder, name, NULL);
}
