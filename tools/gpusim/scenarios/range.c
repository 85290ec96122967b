#include "scenarios/range.h"

#include "report/comparison.h"
#include "report/json.h"
#include "report/range.h"

#include <math.h>

enum {
    /* The search for the break-even takes eight steps, so each gets fewer replays. */
    REPLAYS_PER_STEP_REPLAY = 4,
    MOST_STEP_REPLAYS = 5,
};

/* Jobs that time out or do not run are left out of the turnaround, which then says little if they are many.
 */
static const double most_lost_share = 0.01;

typedef struct {
    const Options *options;
    const Scenario *baseline;
    GpusimReplicateOptions how;
    gboolean baseline_shares;
} Trial;

static gboolean depends_on_speed(const GpusimComparison *comparison)
{
    return gpusim_comparison_get(comparison, "sharing.speed") > 0 &&
           gpusim_comparison_get(comparison, "sharing.stated") == 0;
}

/* The scenario replayed once more, with a SharingSpeed= line unless `speed` is NULL. */
static Scenario *replay_at(const Trial *trial, const Scenario *scenario, const char *speed, GError **error)
{
    g_autofree char *line = speed != NULL ? g_strconcat("SharingSpeed=", speed, NULL) : NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char **own = scenario->lines; *own != NULL; own++)
        g_ptr_array_add(lines, *own);
    g_ptr_array_add(lines, line);
    g_ptr_array_add(lines, NULL);
    Recipe recipe = {scenario->name, gpusim_policy_get_spec(scenario->policy),
                     (const char *const *)scenario->paths, (const char *const *)lines->pdata, NULL};
    g_autoptr(Scenario) again = scenario_new(trial->options, scenario->trace, &recipe, error);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, again);
    return again != NULL && scenarios_replay(alone, &trial->how, error) ? g_steal_pointer(&again) : NULL;
}

/* A baseline that shares GPUs too gets the same speed. */
static GpusimComparison *compare_at(const Trial *trial, const Scenario *scenario, const char *speed,
                                    GError **error)
{
    g_autoptr(Scenario) before =
        trial->baseline_shares ? replay_at(trial, trial->baseline, speed, error) : NULL;
    if (trial->baseline_shares && before == NULL)
        return NULL;
    g_autoptr(Scenario) after =
        replay_at(trial, scenario,
                  gpusim_comparison_get(scenario->comparison, "sharing.stated") > 0 ? NULL : speed, error);
    return after != NULL ? gpusim_compare((before != NULL ? before : trial->baseline)->replicates,
                                          after->replicates, error)
                         : NULL;
}

static json_t *case_json(const GpusimComparison *comparison)
{
    json_t *object = json_object();
    add_metric_json(object, "speed", gpusim_comparison_get(comparison, "sharing.speed"));
    add_comparison_json(object, comparison);
    json_object_del(object, "group_changes");
    return object;
}

static gboolean add_cases(const Trial *trial, const Scenario *scenario, json_t *range, GError **error)
{
    /* A policy that shares GPUs has a speed of its own; what-ifs have the typical ones. */
    gboolean is_typical = gpusim_comparison_get(scenario->comparison, "sharing.by_policy") == 0 &&
                          gpusim_comparison_get(trial->baseline->comparison, "sharing.by_policy") == 0;
    for (const char *const *speeds = sharing_speeds; *speeds != NULL; speeds++) {
        gboolean is_known = is_typical && g_str_equal(*speeds, "typical");
        g_autoptr(GpusimComparison) comparison =
            is_known ? NULL : compare_at(trial, scenario, *speeds, error);
        if (!is_known && comparison == NULL)
            return FALSE;
        json_object_set_new(range, *speeds, case_json(is_known ? scenario->comparison : comparison));
    }
    return TRUE;
}

/* Breaking even is enough, except at full speed, where there must be something to gain. */
static gboolean pays_off(const GpusimComparison *comparison, int percent)
{
    GpusimChange change = {.size = sizeof change};
    gpusim_comparison_find_change(comparison, "turnaround.mean", &change);
    double lost = (double)change.dropped + gpusim_comparison_get(comparison, "newly.timed_out");
    return lost <= most_lost_share * (double)(change.jobs + change.dropped) &&
           (percent < 100 ? change.mean_after <= change.mean_before : change.mean_after < change.mean_before);
}

/* The least whole percentage of their speed that jobs must keep, by bisection; 0 if even all is not enough.
 */
static gboolean find_break_even(Trial trial, const Scenario *scenario, int *enough, GError **error)
{
    guint replays =
        (guint)gpusim_comparison_get(scenario->comparison, "replicates") / REPLAYS_PER_STEP_REPLAY;
    trial.how.replicates = CLAMP(replays, 1, MOST_STEP_REPLAYS);
    g_autoptr(Scenario) baseline = replay_at(&trial, trial.baseline, NULL, error);
    if (baseline == NULL)
        return FALSE;
    trial.baseline = baseline;
    *enough = 0;
    for (int too_slow = 0, percent = 100; percent > too_slow; percent = (too_slow + *enough) / 2) {
        g_autofree char *speed = g_strdup_printf("%d%%", percent);
        g_autoptr(GpusimComparison) comparison = compare_at(&trial, scenario, speed, error);
        if (comparison == NULL)
            return FALSE;
        *(pays_off(comparison, percent) ? enough : &too_slow) = percent;
    }
    return TRUE;
}

static gboolean find_range(const Trial *trial, Scenario *scenario, GError **error)
{
    scenario->range = json_object();
    GpusimChange whole = {.size = sizeof whole};
    if (gpusim_comparison_find_change(scenario->comparison, "wait.whole_gpu_mean", &whole))
        json_object_set_new(
            scenario->range, "whole_gpu_jobs",
            json_pack("{sI sI}", "compared", (json_int_t)whole.jobs, "dropped", (json_int_t)whole.dropped));
    if (!add_cases(trial, scenario, scenario->range, error))
        return FALSE;
    if (trial->baseline_shares)
        return TRUE;
    int percent = 0;
    if (!find_break_even(*trial, scenario, &percent, error))
        return FALSE;
    add_metric_json(scenario->range, "break_even", percent > 0 ? percent / 100.0 : NAN);
    return TRUE;
}

gboolean scenarios_find_ranges(const Options *options, const Scenario *baseline, const GPtrArray *scenarios,
                               const GpusimReplicateOptions *how, GError **error)
{
    Trial trial = {options, baseline, *how, depends_on_speed(baseline->comparison)};
    for (guint i = 0; i < scenarios->len; i++) {
        Scenario *scenario = scenarios->pdata[i];
        if (scenario != baseline && (trial.baseline_shares || depends_on_speed(scenario->comparison)) &&
            !find_range(&trial, scenario, error))
            return FALSE;
    }
    return TRUE;
}
