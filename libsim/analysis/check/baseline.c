/* Making a baseline from the replays of a set-up. */
#include "analysis/check/baseline.h"

#include "analysis/check/settings.h"
#include "base/sized.h"
#include "base/words.h"

#include <gpusim/digest.h>
#include <math.h>

/* Use of the cluster is only recorded, since it falls when hardware is added. */
const CheckedMetric checked_metrics[] = {
    {"wait.mean", 1},       {"wait.p50", 1},        {"wait.p90", 1},
    {"wait.p99", 1},        {"turnaround.mean", 1}, {"bounded_slowdown.mean", 1},
    {"fairness", -1},       {"jobs.rejected", 1},   {"jobs.never_started", 1},
    {"jobs.timed_out", 1},  {"jobs.preempted", 1},  {"hours.gpu_lost", 1},
    {"utilization.gpu", 0}, {"utilization.cpu", 0}, {0},
};

double member_number(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

/* As it will be after being written and read. */
static json_t *rounded_json(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isfinite(number))
        return json_null();
    if (number != floor(number))
        number = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", number), NULL);
    return number == floor(number) && fabs(number) < 1e15 ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

static json_t *entry_json(const GpusimChange *change)
{
    return json_pack("{so so so}", "value", rounded_json(change->after), "mean",
                     rounded_json(change->mean_after), "noise", rounded_json(change->deviation));
}

json_t *measure_figures(const GpusimReplicates *replicates)
{
    g_autoptr(GpusimComparison) comparison = compare_replicates(replicates, replicates, FALSE);
    json_t *metrics = json_object();
    json_t *groups = json_object();
    GpusimChange change = {.size = sizeof change};
    for (const CheckedMetric *metric = checked_metrics; metric->name != NULL; metric++)
        if (gpusim_comparison_find_change(comparison, metric->name, &change))
            json_object_set_new(metrics, metric->name, entry_json(&change));
    for (gsize i = 0; gpusim_comparison_get_change(comparison, i, &change); i++) {
        g_autofree char *name = g_strconcat(change.key, "=", change.group, NULL);
        /* A group of all jobs repeats wait.mean, but a user or account must be seen to have jobs that run. */
        gboolean is_part = (double)change.jobs < gpusim_comparison_get(comparison, "jobs.compared");
        if (*change.key != '\0' && (is_part || is_one_of(change.key, "user|account")))
            json_object_set_new(groups, name, entry_json(&change));
    }
    return json_pack("{sI so so}", "replicates", (json_int_t)replicates->count, "metrics", metrics, "groups",
                     groups);
}

char *baseline_checksum(const json_t *document)
{
    json_auto_t *rest = json_copy((json_t *)document);
    json_object_del(rest, "checksum");
    char *text = json_dumps(rest, JSON_SORT_KEYS | JSON_REAL_PRECISION(6));
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    free(text);
    return checksum;
}

char *digest_with_window(const GpusimTrace *trace)
{
    if (trace->window_end == G_MAXINT64)
        return gpusim_trace_digest(trace);
    g_autoptr(LongerTrace) longer = trace_with_later_arrivals(trace);
    g_autofree char *jobs = gpusim_trace_digest(longer != NULL ? longer : trace);
    g_autofree char *both = g_strdup_printf("%s until %" G_GINT64_FORMAT, jobs, trace->window_end);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

char *shown_policy(const GpusimScenario *scenario)
{
    g_autofree char *spec = g_utf8_make_valid(gpusim_policy_get_spec(scenario->policy), -1);
    GpusimAliases *aliases = scenario->trace->aliases;
    return aliases != NULL ? gpusim_aliases_apply(aliases, spec) : g_steal_pointer(&spec);
}

GpusimBaseline *gpusim_baseline_new(const GpusimScenario *scenario, const GpusimReplicates *replicates)
{
    g_autofree char *trace = digest_with_window(scenario->trace);
    g_autofree char *cluster = gpusim_cluster_digest(scenario->cluster);
    g_autofree char *schedule = gpusim_schedule_digest(replicates->schedule);
    g_autofree char *policy = shown_policy(scenario);
    json_t *document = json_pack("{ss si ss ss sI sI sb s{ss ss ss}}", "format", BASELINE_FORMAT, "version",
                                 BASELINE_VERSION, "written_by", gpusim_version(), "policy", policy, "seed",
                                 (json_int_t)replicates->seed, "replicates", (json_int_t)replicates->count,
                                 "anonymized", scenario->trace->aliases != NULL, "digests", "trace", trace,
                                 "cluster", cluster, "schedule", schedule);
    json_auto_t *figures = measure_figures(replicates);
    json_object_update(document, figures);
    record_settings(document, replicates->schedule);
    if (replicates->schedule->presumed_extensions > 0)
        json_object_set_new(document, "extended", json_integer(replicates->schedule->presumed_extensions));
    g_autofree char *checksum = baseline_checksum(document);
    json_object_set_new(document, "checksum", json_string(checksum));

    GpusimBaseline *baseline = g_new(GpusimBaseline, 1);
    baseline->document = document;
    return baseline;
}

void gpusim_baseline_free(GpusimBaseline *baseline)
{
    if (baseline != NULL)
        json_decref(baseline->document);
    g_free(baseline);
}

void gpusim_baseline_get_info(const GpusimBaseline *baseline, GpusimBaselineInfo *info)
{
    const json_t *document = baseline->document;
    GpusimBaselineInfo whole = {.size = sizeof whole,
                                .written_by = member_text(document, "written_by"),
                                .policy = member_text(document, "policy"),
                                .seed = (guint32)member_number(document, "seed"),
                                .replicates = (guint)member_number(document, "replicates"),
                                .anonymized = json_is_true(json_object_get(document, "anonymized")),
                                .is_outdated = member_number(document, "version") < BASELINE_VERSION};
    sized_copy(info, &whole);
}

gboolean baseline_has_digest(const GpusimBaseline *baseline, const char *of, const char *digest)
{
    return strcmp(member_text(json_object_get(baseline->document, "digests"), of), digest) == 0;
}
