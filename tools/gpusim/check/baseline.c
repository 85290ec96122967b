#include "check/baseline.h"

#include "console/anonymize.h"
#include "console/output.h"
#include "report/json.h"
#include "report/metrics.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define FORMAT "gpusim baseline"
#define ON_ONE_LINE (JSON_ENCODE_ANY | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(6))

enum {
    VERSION = 1,
    LARGEST_FILE = 32 << 20,
};

/* Use of the cluster is only recorded, since it falls when hardware is added. */
const CheckedMetric checked_metrics[] = {
    {"wait.mean", 1},       {"wait.p50", 1},        {"wait.p90", 1},
    {"wait.p99", 1},        {"turnaround.mean", 1}, {"bounded_slowdown.mean", 1},
    {"fairness", -1},       {"jobs.rejected", 1},   {"jobs.never_started", 1},
    {"jobs.timed_out", 1},  {"jobs.preempted", 1},  {"hours.gpu_lost", 1},
    {"utilization.gpu", 0}, {"utilization.cpu", 0}, {0},
};

/* As it will be after being written and read. */
static json_t *rounded_json(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return number_json(number == floor(number)
                           ? number
                           : g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", number), NULL));
}

static json_t *entry_json(const GpusimChange *change)
{
    return json_pack("{so so so}", "value", rounded_json(change->after), "mean",
                     rounded_json(change->mean_after), "noise", rounded_json(change->deviation));
}

static char *checksum_of(const json_t *baseline)
{
    json_auto_t *rest = json_copy((json_t *)baseline);
    json_object_del(rest, "checksum");
    char *text = json_dumps(rest, JSON_SORT_KEYS | JSON_REAL_PRECISION(6));
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    free(text);
    return checksum;
}

json_t *baseline_new(const Scenario *scenario, const Options *options, const char *trace_digest)
{
    json_t *metrics = json_object();
    json_t *groups = json_object();
    GpusimChange change = {.size = sizeof change};
    for (const CheckedMetric *metric = checked_metrics; metric->name != NULL; metric++)
        if (gpusim_comparison_find_change(scenario->comparison, metric->name, &change))
            json_object_set_new(metrics, metric->name, entry_json(&change));
    for (gsize i = 0; gpusim_comparison_get_change(scenario->comparison, i, &change); i++) {
        g_autofree char *name = g_strconcat(change.key, "=", change.group, NULL);
        if (*change.key != '\0' &&
            (double)change.jobs < gpusim_comparison_get(scenario->comparison, "jobs.compared"))
            json_object_set_new(groups, name, entry_json(&change));
    }

    g_autofree char *cluster = gpusim_cluster_digest(scenario->cluster);
    g_autofree char *schedule = gpusim_schedule_digest(scenario->schedule);
    g_autofree char *spec = g_utf8_make_valid(gpusim_policy_get_spec(scenario->policy), -1);
    g_autofree char *policy = anonymized(spec);
    json_t *baseline =
        json_pack("{ss si ss ss sI so sb s{ss ss ss} so so}", "format", FORMAT, "version", VERSION,
                  "written_by", gpusim_version(), "policy", policy, "seed", (json_int_t)options->seed,
                  "replicates", number_json(gpusim_comparison_get(scenario->comparison, "replicates")),
                  "anonymized", options->anonymize, "digests", "trace", trace_digest, "cluster", cluster,
                  "schedule", schedule, "metrics", metrics, "groups", groups);
    g_autofree char *checksum = checksum_of(baseline);
    json_object_set_new(baseline, "checksum", json_string(checksum));
    return baseline;
}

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

gboolean looks_like_baseline(const char *path)
{
    g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_up_to(path, 4096) : NULL;
    return text != NULL && strstr(text->str, "\"" FORMAT "\"") != NULL;
}

static gboolean is_sound(const json_t *baseline, const char *path, const json_error_t *problem,
                         GError **error)
{
    static const char way_out[] = "restore it from version control, or write it anew with --update";
    if (baseline == NULL)
        return usage_error(error, "%s:%d: the baseline is damaged (%s); %s", path, MAX(1, problem->line),
                           problem->text, way_out);
    if (strcmp(text_at(baseline, "format"), FORMAT) != 0)
        return usage_error(error, "%s: not a baseline, or a damaged one; gpusim check --update writes one",
                           path);
    if (number_at(baseline, "version") > VERSION)
        return usage_error(error,
                           "%s: the baseline is of version %.0f, and this gpusim reads up to %d; use a newer "
                           "gpusim, or write it anew with --update",
                           path, number_at(baseline, "version"), VERSION);
    g_autofree char *checksum = checksum_of(baseline);
    double seed = number_at(baseline, "seed");
    double replicates = number_at(baseline, "replicates");
    return (strcmp(checksum, text_at(baseline, "checksum")) == 0 && seed >= 0 && seed <= G_MAXUINT32 &&
            replicates >= 2 && replicates <= 1000) ||
           usage_error(error, "%s: the baseline is damaged or was edited (its checksum does not match); %s",
                       path, way_out);
}

json_t *baseline_read(const char *path, GError **error)
{
    g_autoptr(GString) text = read_up_to(path, LARGEST_FILE);
    if (text == NULL) {
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_IO, "cannot read the baseline %s: %s%s", path,
                    g_strerror(errno), errno == ENOENT ? "; --update writes it" : "");
        return NULL;
    }
    if (text->len == LARGEST_FILE) {
        usage_error(error, "%s: larger than 32 MiB, so not a baseline; gpusim check --update writes one",
                    path);
        return NULL;
    }
    gsize mark = g_str_has_prefix(text->str, "\xEF\xBB\xBF") ? 3 : 0;
    json_error_t problem;
    json_auto_t *baseline = json_loadb(text->str + mark, text->len - mark, JSON_REJECT_DUPLICATES, &problem);
    return is_sound(baseline, path, &problem, error) ? json_incref(baseline) : NULL;
}

/* Jansson would give every number a line of its own, away from the name that it belongs to. */
/* NOLINTNEXTLINE(misc-no-recursion): two levels. */
static void write_object(FILE *stream, const json_t *object, int depth)
{
    const char *key = NULL;
    json_t *value = NULL;
    const char *separator = "";
    (void)fputc('{', stream);
    json_object_foreach((json_t *)object, key, value)
    {
        json_auto_t *name = json_string(key);
        (void)fprintf(stream, "%s\n%*s", separator, 2 * depth, "");
        json_dumpf(name, stream, ON_ONE_LINE);
        (void)fputs(": ", stream);
        if (depth == 1 && json_is_object(value))
            write_object(stream, value, depth + 1);
        else
            json_dumpf(value, stream, ON_ONE_LINE);
        separator = ",";
    }
    (void)fprintf(stream, "\n%*s}", 2 * depth - 2, "");
}

gboolean baseline_write(const json_t *baseline, const char *path, GError **error)
{
    g_auto(Output) output = {0};
    if (!output_open(&output, path, error))
        return FALSE;
    write_object(output.stream, baseline, 1);
    output_write(&output, "\n", 1);
    return output_finish(&output, error);
}
