#include "analysis/check/figures.h"

#include "analysis/check/baseline.h"
#include "base/words.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* The chance that noise alone fails any metric; and again, any group. */
static const double risk = 0.025;

/* How the entries of two baselines are judged. */
typedef struct {
    Checkup *checkup;
    double replicates_before, replicates_after;
    double tolerance, risk;
    gboolean is_same_setup;
} Judge;

/* The rise in the mean that noise would exceed only at the judge's risk, by Welch's t-test. */
static double noise_of(const Judge *judge, const json_t *before, const json_t *after)
{
    double first = member_number(before, "noise") * member_number(before, "noise") / judge->replicates_before;
    double second = member_number(after, "noise") * member_number(after, "noise") / judge->replicates_after;
    if (!(first + second > 0 && isfinite(first + second)))
        return 0;
    double share = first / (first + second);
    double freedom = 1 / (share * share / (judge->replicates_before - 1) +
                          (1 - share) * (1 - share) / (judge->replicates_after - 1));
    return gsl_cdf_tdist_Qinv(judge->risk, freedom) * sqrt(first + second);
}

static void judge_entry(const Judge *judge, GpusimCheck check, int worse, const json_t *before,
                        const json_t *after)
{
    check.before = member_number(before, "mean");
    check.after = member_number(after, "mean");
    if (isnan(check.before) || isnan(check.after))
        return; /* jobs that no longer run are counted as such */
    /* The clock goes by seconds, so less than one is noise too. */
    gboolean is_time =
        g_str_has_prefix(check.metric, "wait.") || g_str_has_prefix(check.metric, "turnaround.");
    check.noise = MAX(noise_of(judge, before, after), is_time ? 1 : 0);
    double harm = worse * (check.after - check.before);
    const char *excuse = harm <= 0                                 ? "no worse"
                         : harm <= judge->tolerance * check.before ? "within the tolerance"
                         : harm <= check.noise                     ? "within the noise"
                         : judge->is_same_setup
                             ? "the set-up is unchanged, and this gpusim reads or replays it differently"
                             : NULL;
    check.passed = excuse != NULL;
    check.message = excuse != NULL ? excuse : "worse beyond tolerance and noise";
    checkup_add(judge->checkup, check);
}

/* Among many rejected jobs, the few of one user would be within the tolerance. */
static gboolean is_locked_out(const char *key, const json_t *before, const json_t *after)
{
    return is_one_of(key, "user|account") && !isnan(member_number(before, "mean")) &&
           isnan(member_number(after, "mean"));
}

static void judge_groups(const Judge *judge, json_t *before, const json_t *after)
{
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(before, name, entry)
    {
        g_auto(GStrv) parts = g_strsplit(name, "=", 2);
        const json_t *now = json_object_get(after, name);
        if (g_strv_length(parts) < 2)
            continue;
        GpusimCheck check = {
            "group", FALSE, "none of its jobs can run any more", parts[1], parts[0], NULL, NAN, NAN, NAN};
        if (is_locked_out(parts[0], entry, now) && !judge->is_same_setup)
            checkup_add(judge->checkup, check);
        check.metric = "wait.mean";
        judge_entry(judge, check, 1, entry, now);
    }
}

void check_figures(Checkup *checkup, const json_t *before, const json_t *after, double tolerance,
                   gboolean is_same_setup)
{
    const json_t *metrics = json_object_get(before, "metrics");
    json_t *groups = json_object_get(before, "groups");
    Judge judge = {checkup,
                   member_number(before, "replicates"),
                   member_number(after, "replicates"),
                   tolerance,
                   risk / (double)MAX(1, json_object_size(metrics)),
                   is_same_setup};
    for (const CheckedMetric *metric = checked_metrics; metric->name != NULL; metric++)
        if (metric->worse != 0)
            judge_entry(&judge, (GpusimCheck){.kind = "metric", .name = metric->name, .metric = metric->name},
                        metric->worse, json_object_get(metrics, metric->name),
                        json_object_get(json_object_get(after, "metrics"), metric->name));
    judge.risk = risk / (double)MAX(1, json_object_size(groups));
    judge_groups(&judge, groups, json_object_get(after, "groups"));
}
