#include "analysis/goal/entrant.h"

#include "analysis/goal/scorecard.h"

#include <math.h>
#include <string.h>

const char MEETS[] = "meets", MISSES[] = "misses", CANNOT_TELL[] = "cannot-tell", LOSES_JOBS[] = "loses-jobs",
           BY_CHANCE[] = "by-chance", WANTED[] = "wanted", SKIPPED[] = "skipped";

/* A scenario that shuts jobs out is further from the goal than any that only waits too long. */
static const double gap_of_shut_out = 1e6;

static gint64 count_shut_out(const GpusimRequirement *term, const json_t *figure)
{
    return requirement_bounds_waits(term) ? json_integer_value(json_object_get(figure, "shut_out")) : 0;
}

static guint count_values(const json_t *figure)
{
    return (guint)json_array_size(json_object_get(figure, "values"));
}

/* The plain replay stands for a replicate that is not known. */
static double value_in(const json_t *figure, guint replicate)
{
    return scorecard_number(
        json_array_get(json_object_get(figure, "values"), replicate < count_values(figure) ? replicate : 0));
}

/* Among the groups that the term names, the figure of the one that does worst in a replicate, or NULL. */
static const json_t *find_worst(const GpusimRequirement *term, gboolean is_rule, json_t *by_group,
                                guint replicate, const char **name)
{
    *name = term->key != NULL ? term->group : "";
    if (strcmp(*name, "*") != 0)
        return json_object_get(by_group, *name);
    const json_t *worst = NULL;
    double most = NAN;
    const char *group = NULL;
    json_t *figure = NULL;
    json_object_foreach(by_group, group, figure)
    {
        double excess = is_rule && count_shut_out(term, figure) > 0
                            ? INFINITY
                            : requirement_excess(term, value_in(figure, replicate));
        if (isnan(most) || excess > most) {
            most = excess;
            worst = figure;
            *name = group;
        }
    }
    return worst;
}

static gboolean allows(const GpusimRequirement *rule, double value)
{
    return requirement_allows(rule, requirement_excess(rule, value));
}

/* Also writes its value in each replicate. `by_group` is NULL for the cost. */
static GpusimReading *read_term(const Entrant *entrant, const GpusimRequirement *term, gboolean is_rule,
                                json_t *by_group, double *values)
{
    const char *group = "";
    const json_t *figure = NULL;
    GpusimReading *reading = g_new(GpusimReading, 1);
    *reading = (GpusimReading){.least = NAN, .most = NAN};
    for (guint replicate = entrant->standing.replays; replicate-- > 0;) {
        figure = find_worst(term, is_rule, by_group, replicate, &group);
        values[replicate] = term->metric == COST ? entrant->cost : value_in(figure, replicate);
        reading->least = fmin(reading->least, values[replicate]);
        reading->most = fmax(reading->most, values[replicate]);
    }
    const char *verdict = json_string_value(json_object_get(figure, "verdict"));
    reading->group = g_strdup(figure != NULL ? group : "");
    reading->value = values[0];
    reading->low = scorecard_number(json_object_get(figure, "low"));
    reading->high = scorecard_number(json_object_get(figure, "high"));
    reading->shut_out = is_rule ? count_shut_out(term, figure) : 0;
    reading->holds = is_rule && reading->shut_out == 0 && allows(term, reading->value);
    reading->verdict = g_strdup(verdict != NULL ? verdict : "");
    return reading;
}

static void reading_free(gpointer data)
{
    GpusimReading *reading = data;
    g_free(reading->group);
    g_free(reading->verdict);
    g_free(reading);
}

static double gap_of(const GpusimRequirement *rule, const GpusimReading *reading)
{
    double gap = requirement_excess(rule, reading->value) / (rule->bound != 0 ? fabs(rule->bound) : 1);
    return isnan(gap) ? INFINITY : gap + gap_of_shut_out * (double)reading->shut_out;
}

/* A cost is exact, and counts of jobs and hours are of this trace, so neither has an interval. */
static gboolean holds_throughout(const GpusimRequirement *rule, const GpusimReading *reading)
{
    return rule->metric == COST || g_str_has_prefix(rule->metric, "jobs.") ||
           g_str_has_prefix(rule->metric, "hours.") ||
           (allows(rule, reading->low) && allows(rule, reading->high));
}

static void test_rules(Entrant *entrant, const GpusimGoal *goal, const json_t *scorecard)
{
    GpusimStanding *standing = &entrant->standing;
    g_autofree double *values = g_new(double, standing->replays);
    g_autofree gboolean *is_broken_in = g_new0(gboolean, standing->replays);
    standing->holds = entrant->is_safe = TRUE;
    entrant->gap = -INFINITY;
    for (guint i = FIRST_RULE; i < goal->terms->len; i++) {
        const GpusimRequirement *rule = goal_term(goal, i);
        GpusimReading *reading = read_term(entrant, rule, TRUE, scorecard_find(scorecard, rule), values);
        g_ptr_array_add(standing->readings, reading);
        for (guint replicate = 0; replicate < standing->replays; replicate++)
            is_broken_in[replicate] |= reading->shut_out > 0 || !allows(rule, values[replicate]);
        standing->holds &= reading->holds;
        entrant->is_safe &= holds_throughout(rule, reading);
        entrant->gap = fmax(entrant->gap, gap_of(rule, reading));
    }
    for (guint replicate = 0; replicate < standing->replays; replicate++)
        standing->held += !is_broken_in[replicate];
    entrant->is_safe &= standing->held == standing->replays;
}

/* Notes the first kind of loss that no rule has accepted. */
static gboolean loses_jobs(GpusimStanding *standing, const GpusimGoal *goal, const json_t *scorecard)
{
    for (guint i = 0; gpusim_metric_name(i) != NULL; i++) {
        const json_t *lost = json_object_get(json_object_get(scorecard, "lost"), gpusim_metric_name(i));
        if (lost == NULL || goal_bounds(goal, gpusim_metric_name(i)))
            continue;
        standing->loss = gpusim_metric_name(i);
        standing->newly_lost = scorecard_number(lost);
        return TRUE;
    }
    return FALSE;
}

/* 0 if the scorecard lacks a figure. */
static guint count_replays(const GpusimGoal *goal, const json_t *scorecard)
{
    for (guint i = 0; i < goal->terms->len; i++)
        if (goal_term(goal, i)->metric != COST && scorecard_find(scorecard, goal_term(goal, i)) == NULL)
            return 0;
    return count_values(
        json_object_get(scorecard_find(scorecard, &(GpusimRequirement){.metric = "wait.mean"}), ""));
}

Entrant *entrant_new(const GpusimGoal *goal, const GpusimCandidate *candidate, gsize index)
{
    json_auto_t *scorecard = candidate->scorecard != NULL ? json_loads(candidate->scorecard, 0, NULL) : NULL;
    Entrant *entrant = g_new(Entrant, 1);
    GpusimStanding *standing = &entrant->standing;
    *entrant =
        (Entrant){.standing = {.index = index, .status = SKIPPED, .replays = count_replays(goal, scorecard)},
                  .cost = candidate->cost,
                  .series = candidate->series};
    if (standing->replays == 0)
        return entrant;
    entrant->aims = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(double)), standing->replays);
    standing->readings = g_ptr_array_new_with_free_func(reading_free);
    const GpusimRequirement *aim = goal_term(goal, AIM);
    g_ptr_array_add(standing->readings, read_term(entrant, aim, FALSE, scorecard_find(scorecard, aim),
                                                  (double *)entrant->aims->data));
    test_rules(entrant, goal, scorecard);
    standing->status = json_is_true(json_object_get(scorecard, "cannot_tell"))           ? CANNOT_TELL
                       : !standing->holds || isnan(entrant_reading(entrant, AIM)->value) ? MISSES
                       : loses_jobs(standing, goal, scorecard)                           ? LOSES_JOBS
                                                                                         : MEETS;
    return entrant;
}

void entrant_free(Entrant *entrant)
{
    g_clear_pointer(&entrant->standing.readings, g_ptr_array_unref);
    g_clear_pointer(&entrant->aims, g_array_unref);
    g_free(entrant);
}
