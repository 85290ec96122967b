#include "analysis/goal/scorecard.h"

#include "analysis/comparison/pairing.h"
#include "analysis/groups.h"
#include "base/words.h"

#include <math.h>

static char *name_of(const GpusimRequirement *term)
{
    return term->key != NULL ? g_strjoin(": ", term->key, term->metric, NULL) : g_strdup(term->metric);
}

json_t *scorecard_find(const json_t *scorecard, const GpusimRequirement *term)
{
    g_autofree char *name = name_of(term);
    return json_object_get(json_object_get(scorecard, "figures"), name);
}

double scorecard_number(const json_t *number)
{
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static json_t *number_json(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *figure_new(const GpusimSummary *plain, const char *metric)
{
    return json_pack("{s[o] sI}", "values", number_json(summary_get_with_whole_waits(plain, metric)),
                     "shut_out", (json_int_t)summary_count_shut_out(plain));
}

static void add_value(json_t *figure, double value)
{
    json_array_append_new(json_object_get(figure, "values"), number_json(value));
}

static void add_change_to(json_t *figure, const GpusimChange *change)
{
    json_object_set_new(figure, "low", number_json(change->after_low));
    json_object_set_new(figure, "high", number_json(change->after_high));
    json_object_set_new(figure, "verdict", json_string(change->verdict));
}

static void score_whole(json_t *figures, const char *metric, const GpusimReplicates *replicates,
                        const GpusimComparison *comparison)
{
    json_t *figure = figure_new(replicates->each[0].summary, metric);
    for (guint i = 1; i < replicates->count; i++)
        add_value(figure, summary_get_with_whole_waits(replicates->each[i].summary, metric));
    GpusimChange change = {.size = sizeof change};
    if (gpusim_comparison_find_change(comparison, metric, &change))
        add_change_to(figure, &change);
    json_object_set_new(figures, metric, json_pack("{so}", "", figure));
}

/* Replicates keep each job's wait, so a group's other metrics are known for the plain replay only. */
static void add_group_waits(json_t *figure, const char *statistic, const Group *group,
                            const GpusimReplicates *replicates)
{
    g_autofree double *waits = g_new(double, group->runs->len + 1);
    for (guint replicate = 1; replicate < replicates->count; replicate++) {
        gsize count = 0;
        for (guint i = 0; i < group->runs->len; i++) {
            Outcome outcome = replicates->each[replicate].outcomes[g_array_index(group->runs, guint32, i)];
            if (outcome.is_measured)
                waits[count++] = outcome.wait_s;
        }
        Distribution all = distribution_of(waits, count);
        double statistics[] = {all.mean, all.p50, all.p90, all.p99, all.max};
        add_value(figure, statistics[word_index("mean|p50|p90|p99|max", '|', statistic)]);
    }
}

/* A comparison takes a job's group from the baseline, so its change counts only where no job has moved. */
static void add_group_changes(json_t *by_group, const GpusimRequirement *term,
                              const GpusimComparison *comparison)
{
    GpusimChange change = {.size = sizeof change};
    for (gsize i = 0; gpusim_comparison_get_change(comparison, i, &change); i++) {
        json_t *figure = json_object_get(by_group, change.group);
        if (strcmp(change.key, term->key) == 0 && strcmp(change.metric, term->metric) == 0 &&
            scorecard_number(json_object_get(figure, "jobs")) == (double)change.jobs)
            add_change_to(figure, &change);
    }
}

static json_t *score_groups(const GpusimRequirement *term, const GpusimReplicates *replicates,
                            const GpusimComparison *comparison)
{
    g_autoptr(GArray) groups = group_runs(replicates->schedule, term->key, NULL);
    json_t *by_group = json_object();
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        g_autoptr(GpusimSummary) summary =
            summarize_runs(replicates->schedule, (const guint32 *)group->runs->data, group->runs->len, "",
                           replicates->each[0].summary);
        json_t *figure = figure_new(summary, term->metric);
        json_object_set_new(figure, "jobs", number_json(gpusim_summary_get(summary, "jobs.measured")));
        if (g_str_has_prefix(term->metric, "wait."))
            add_group_waits(figure, term->metric + strlen("wait."), group, replicates);
        json_object_set_new(by_group, group->name, figure);
    }
    add_group_changes(by_group, term, comparison);
    return by_group;
}

/* Where both scenarios lose jobs of a kind, chance decides which, so it takes the verdict's word that more
 * are lost. No chance decides which jobs are refused. */
static json_t *score_losses(const GpusimComparison *comparison)
{
    static const char *const kinds[] = {"rejected", "never_started", "timed_out", "node_failed", "preempted"};
    json_t *lost = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *metric = g_strconcat("jobs.", kinds[i], NULL);
        g_autofree char *figure = g_strconcat("newly.", kinds[i], NULL);
        double newly = gpusim_comparison_get(comparison, figure);
        GpusimChange count = {.size = sizeof count};
        gpusim_comparison_find_change(comparison, metric, &count);
        if (newly > 0 && (i == 0 || count.before == 0 || (comparison->verdict.loses_jobs && count.delta > 0)))
            json_object_set_new(lost, metric, number_json(newly));
    }
    return lost;
}

char *gpusim_goal_score(const GpusimGoal *goal, const GpusimReplicates *replicates,
                        const GpusimComparison *comparison)
{
    json_t *figures = json_object();
    for (guint i = 0; gpusim_metric_name(i) != NULL; i++)
        score_whole(figures, gpusim_metric_name(i), replicates, comparison);
    for (const char *const *metric = further_metrics; *metric != NULL; metric++)
        score_whole(figures, *metric, replicates, comparison);
    for (guint i = 0; goal != NULL && i < goal->terms->len; i++) {
        g_autofree char *name = name_of(goal_term(goal, i));
        if (goal_term(goal, i)->key != NULL && json_object_get(figures, name) == NULL)
            json_object_set_new(figures, name, score_groups(goal_term(goal, i), replicates, comparison));
    }
    gboolean cannot_tell =
        comparison->verdict.kind == VERDICT_CANNOT_TELL || comparison->verdict.has_poor_fit;
    json_auto_t *scorecard = json_pack("{sb so so}", "cannot_tell", cannot_tell, "lost",
                                       score_losses(comparison), "figures", figures);
    int flags = JSON_COMPACT | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(17);
    gsize length = json_dumpb(scorecard, NULL, 0, flags);
    char *text = g_malloc0(length + 1);
    json_dumpb(scorecard, text, length, flags);
    return text;
}
