#include "analysis/advice/aim.h"

#include "base/diagnostics.h"
#include "base/words.h"

#include <math.h>

/* A gain is worth having if it reaches all three. */
#define LEAST_SHARE_OF_FIGURE 0.03
#define LEAST_SHARE_OF_RUN 0.01
#define LEAST_S 5.0

#define LEAST_SLOWDOWN 0.05

static gboolean is_minimized(const char *metric)
{
    return g_regex_match_simple(
        "^((wait|turnaround|bounded_slowdown)\\.(mean|p50|p90|p99|max)|wait\\.user_mean)$", metric,
        G_REGEX_RAW, 0);
}

gboolean aim_parse(Aim *aim, const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    g_autofree char *selector = g_strndup(text, colon != NULL ? (gsize)(colon - text) : 0);
    g_auto(GStrv) parts = g_strsplit(selector, "=", 2);
    g_autofree char *metric = g_strstrip(g_ascii_strdown(colon != NULL ? colon + 1 : text, -1));
    gboolean is_bare = is_one_of(metric, "wait|turnaround|bounded_slowdown");
    aim->metric = g_strconcat(metric, is_bare ? ".mean" : "", NULL);
    if (!is_minimized(aim->metric) || (colon != NULL && g_strv_length(parts) != 2))
        return fail(
            error,
            "cannot minimize \"%.80s\" (expected wait, turnaround or bounded_slowdown with .mean, .p50, "
            ".p90, .p99 or .max; wait.user_mean; or a group's mean wait, as in "
            "\"partition=gpu: wait.mean\")",
            text);
    const char *key = colon != NULL ? gpusim_find_group_key(g_strstrip(parts[0]), error) : "";
    if (key == NULL)
        return FALSE;
    aim->key = g_strdup(key);
    aim->group = g_strdup(colon != NULL ? g_strstrip(parts[1]) : "");
    return colon == NULL ||
           (same_word(aim->metric, "wait.mean") &&
            is_one_of(key, "user|account|partition|qos|gpu-type|size")) ||
           fail(error,
                "cannot minimize \"%.80s\": of a group, only wait.mean is compared, by user, account, "
                "partition, qos, gpu-type or size",
                text);
}

void aim_clear(Aim *aim)
{
    g_free(aim->key);
    g_free(aim->group);
    g_free(aim->metric);
}

/* Of the aim's jobs; NULL if there are none. The caller frees it. */
static GpusimSummary *summarize_jobs(const Aim *aim, const GpusimSchedule *schedule)
{
    if (*aim->key == '\0')
        return gpusim_summarize(schedule);
    g_autoptr(GPtrArray) groups = gpusim_summarize_by(schedule, aim->key, NULL);
    for (guint i = 0; i < groups->len; i++)
        if (strcmp(gpusim_summary_get_name(groups->pdata[i]), aim->group) == 0)
            return g_steal_pointer(&groups->pdata[i]);
    return NULL;
}

gboolean aim_calibrate(Aim *aim, const GpusimSchedule *today, GError **error)
{
    g_autoptr(GpusimSummary) summary = summarize_jobs(aim, today);
    if (summary == NULL)
        return fail(error, "no job has the %s \"%.80s\"; gpusim run --by %s lists the groups", aim->key,
                    aim->group, aim->key);
    double run_s = gpusim_summary_get(summary, "turnaround.mean") - gpusim_summary_get(summary, "wait.mean");
    aim->least_gain = g_str_has_prefix(aim->metric, "bounded_slowdown")
                          ? LEAST_SLOWDOWN
                          : fmax(LEAST_S, LEAST_SHARE_OF_RUN * run_s);
    return TRUE;
}

/* Whatever the metric, only waits can shrink, and no figure by more than the longest of them. */
gboolean aim_has_jobs(const Aim *aim, const GpusimSchedule *today)
{
    g_autoptr(GpusimSummary) summary = summarize_jobs(aim, today);
    return gpusim_summary_get(summary, "jobs.measured") > 0;
}

gboolean aim_is_met(const Aim *aim, const GpusimSchedule *today)
{
    g_autoptr(GpusimSummary) summary = summarize_jobs(aim, today);
    return !(gpusim_summary_get(summary, "wait.max") >= LEAST_S) ||
           gpusim_summary_get(summary, aim->metric) < aim->least_gain;
}

GpusimChange aim_measure(const Aim *aim, const GpusimComparison *comparison)
{
    GpusimChange change = {.size = sizeof change};
    for (gsize i = 0; comparison != NULL && gpusim_comparison_get_change(comparison, i, &change); i++)
        if (strcmp(change.metric, aim->metric) == 0 && strcmp(change.key, aim->key) == 0 &&
            strcmp(change.group, aim->group) == 0)
            return change;
    return (GpusimChange){.size = sizeof change, .mean_before = NAN, .mean_after = NAN, .verdict = "unclear"};
}

double aim_change(const Aim *aim, const GpusimComparison *comparison)
{
    GpusimChange change = aim_measure(aim, comparison);
    return change.before > 0 ? change.delta / change.before : NAN;
}

gboolean aim_is_mean_wait(const Aim *aim)
{
    return *aim->key == '\0' && strcmp(aim->metric, "wait.mean") == 0;
}

gboolean aim_gains(const Aim *aim, const GpusimComparison *comparison)
{
    GpusimChange change = aim_measure(aim, comparison);
    return change.mean_before - change.mean_after >=
           fmax(aim->least_gain, LEAST_SHARE_OF_FIGURE * change.mean_before);
}

gboolean aim_surely_gains(const Aim *aim, const GpusimComparison *comparison)
{
    return aim_gains(aim, comparison) && strcmp(aim_measure(aim, comparison).verdict, "better") == 0;
}
