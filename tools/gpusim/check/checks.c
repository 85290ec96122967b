#include "check/checks.h"

#include "check/baseline.h"
#include "console/anonymize.h"
#include "report/json.h"
#include "report/metrics.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* The chance that noise alone fails any metric; and again, any group. */
static const double risk = 0.025;

typedef struct {
    const char *kind, *name, *status, *message, *metric;
    double before, after, noise;
} Check;

static void add_check(json_t *checks, Check check)
{
    g_autofree char *name = g_utf8_make_valid(check.name, -1);
    g_autofree char *message = g_utf8_make_valid(check.message, -1);
    json_array_append_new(checks, json_pack("{ss ss ss ss so so so ss}", "kind", check.kind, "name", name,
                                            "status", check.status, "metric", check.metric, "before",
                                            number_json(check.before), "after", number_json(check.after),
                                            "noise", number_json(check.noise), "message", message));
}

/* How the entries of two baselines are judged. */
typedef struct {
    double replicates_before, replicates_after;
    double tolerance, risk;
} Judge;

/* The rise in the mean that noise would exceed only at the judge's risk, by Welch's t-test. */
static double noise_of(const Judge *judge, const json_t *before, const json_t *after)
{
    double first = number_at(before, "noise") * number_at(before, "noise") / judge->replicates_before;
    double second = number_at(after, "noise") * number_at(after, "noise") / judge->replicates_after;
    if (!(first + second > 0))
        return 0;
    double share = first / (first + second);
    double freedom = 1 / (share * share / (judge->replicates_before - 1) +
                          (1 - share) * (1 - share) / (judge->replicates_after - 1));
    return gsl_cdf_tdist_Qinv(judge->risk, freedom) * sqrt(first + second);
}

static void judge_entry(json_t *checks, const Judge *judge, Check check, int worse, const json_t *before,
                        const json_t *after)
{
    g_autoptr(Page) page = page_new(FALSE); /* for its figures in words */
    check.before = number_at(before, "mean");
    check.after = number_at(after, "mean");
    if (isnan(check.before) || isnan(check.after))
        return; /* jobs that no longer run are counted as such */
    /* The clock goes by seconds, so less than one is noise too. */
    check.noise = MAX(noise_of(judge, before, after), is_duration(check.metric) ? 1 : 0);
    double harm = worse * (check.after - check.before);
    gboolean is_tolerated = harm <= judge->tolerance * check.before;
    json_auto_t *change = json_pack("{sf sf}", "before", check.before, "delta", check.after - check.before);
    check.status = is_tolerated || harm <= check.noise ? "passed" : "failed";
    check.message = page_text(
        page, "%s goes from %s to %s, %s: %s", check.metric, page_metric(page, check.metric, check.before),
        page_metric(page, check.metric, check.after), page_change(page, check.metric, change),
        harm <= 0             ? "no worse"
        : is_tolerated        ? "within the tolerance"
        : harm <= check.noise ? "within the noise"
                              : "worse beyond tolerance and noise");
    add_check(checks, check);
}

void check_metrics(json_t *checks, const json_t *before, const json_t *after, double tolerance)
{
    const json_t *metrics = json_object_get(before, "metrics");
    json_t *groups = json_object_get(before, "groups");
    Judge judge = {number_at(before, "replicates"), number_at(after, "replicates"), tolerance,
                   risk / (double)MAX(1, json_object_size(metrics))};
    for (const CheckedMetric *metric = checked_metrics; metric->name != NULL; metric++)
        if (metric->worse != 0)
            judge_entry(checks, &judge,
                        (Check){.kind = "metric", .name = metric->name, .metric = metric->name},
                        metric->worse, json_object_get(metrics, metric->name),
                        json_object_get(json_object_get(after, "metrics"), metric->name));

    judge.risk = risk / (double)MAX(1, json_object_size(groups));
    g_autoptr(Page) page = page_new(FALSE);
    const char *key = NULL;
    json_t *group = NULL;
    json_object_foreach(groups, key, group)
    {
        g_auto(GStrv) parts = g_strsplit(key, "=", 2);
        if (parts[0] != NULL && parts[1] != NULL)
            judge_entry(
                checks, &judge,
                (Check){.kind = "group", .name = page_group(page, parts[0], parts[1]), .metric = "wait.mean"},
                1, group, json_object_get(json_object_get(after, "groups"), key));
    }
}

void check_schedule(json_t *checks, const json_t *before, const json_t *after)
{
    gboolean is_same = strcmp(text_at(before, "digests.schedule"), text_at(after, "digests.schedule")) == 0;
    add_check(checks,
              (Check){"schedule", "--exact", is_same ? "passed" : "failed",
                      is_same
                          ? "the schedule is the same"
                          : "the schedule has changed; diff two outputs of gpusim run --jobs to see where",
                      "", NAN, NAN, NAN});
}

gboolean check_requirement(json_t *checks, const char *text, const GpusimSchedule *schedule, GError **error)
{
    g_autofree char *shown = anonymized(text);
    g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(shown, error);
    GpusimFinding finding = {.size = sizeof finding};
    if (requirement == NULL || !gpusim_requirement_test(requirement, schedule, &finding, error))
        return FALSE;
    g_autofree char *group = finding.group;
    g_autoptr(Page) page = page_new(FALSE);
    const char *message = page_text(page, "%s is %s%s%s", finding.metric,
                                    isnan(finding.value) ? "unknown, since no job ran"
                                                         : page_metric(page, finding.metric, finding.value),
                                    *group != '\0' ? " for " : "", group);
    add_check(checks, (Check){"requirement", shown, finding.holds ? "passed" : "failed", message,
                              finding.metric, NAN, finding.value, NAN});
    return TRUE;
}

void add_error_check(json_t *checks, const char *message)
{
    add_check(checks, (Check){"input", "inputs", "error", message, "", NAN, NAN, NAN});
}

gsize count_checks(const json_t *checks, const char *status)
{
    gsize count = 0;
    for (gsize i = 0; i < json_array_size(checks); i++)
        count += strcmp(text_at(json_array_get(checks, i), "status"), status) == 0;
    return count;
}
