#include "analysis/calibration/calibration.h"

#include "analysis/calibration/alternatives.h"
#include "analysis/calibration/misfit.h"
#include "analysis/causes/cause.h"
#include "base/duration.h"
#include "base/sized.h"
#include "config/load.h"

#include <math.h>

/* With more of its waiting unexplained beside a half-idle machine, a trace is not fitted: whatever fitted
 * would only copy it. */
#define MOST_UNEXPLAINED 0.6

/* Shares of the misfit without a model, under which the model must come. */
#define SOME_GAIN 0.95
#define CLEAR_GAIN 0.7
#define GAIN_BEYOND_CHANCE 0.3

#define NOTABLE_SHARE 0.05
#define MOST_ERROR_IF_UNCLEAR 0.15

static void add_note(GpusimCalibration *calibration, char *sentence)
{
    g_ptr_array_insert(calibration->notes, (gint)calibration->notes->len - 1, sentence);
}

static void add_notes(GpusimCalibration *calibration, const GPtrArray *causes, const char *opening)
{
    for (guint i = 0; i < causes->len; i++) {
        const GpusimCause *cause = causes->pdata[i];
        add_note(calibration, g_strconcat(opening, cause->finding, *cause->command != '\0' ? " See: " : "",
                                          cause->command, NULL));
    }
}

/* The file then holds for any window of the trace, in which other nodes might be inferred. */
static void add_inferred_nodes(GpusimCalibration *calibration, const Inquiry *inquiry)
{
    g_auto(GStrv) lines = gpusim_cluster_describe(inquiry->schedule->cluster);
    causes_add(calibration->entries, "nodes",
               g_strdup(inquiry->record->is_whole
                            ? "Each node has the most that it was seen to give at once."
                            : "The trace names no nodes, so these are enough for its peak use."),
               g_strjoinv("; ", lines), "scontrol show node");
}

/* Backfill leaves no evidence of its own, so its share is the waiting that the replay gains or loses by it.
 */
static void weigh_backfill(ModelSearch *search, const Trial *best)
{
    for (guint i = 0; i < best->entries->len; i++) {
        GpusimCause *entry = best->entries->pdata[i];
        if (strcmp(entry->kind, "backfill") != 0)
            continue;
        Model model = best->model;
        model.options[CHOICE_WINDOW] = model.options[CHOICE_DEPTH] = 0;
        const Trial *without = model_search_try(search, &model);
        if (without->is_replayed)
            entry->share = fmin(1, fabs(best->match.mean_wait_s - without->match.mean_wait_s) /
                                       fmax(1, best->match.recorded_mean_wait_s));
    }
}

static void adopt(GpusimCalibration *calibration, ModelSearch *search, const Trial *best)
{
    weigh_backfill(search, best);
    for (guint i = 0; i < best->entries->len; i++)
        causes_add_copy(calibration->entries, best->entries->pdata[i]);
    calibration->after = best->match;
    if (!best->is_replayed) {
        calibration->summary = g_strdup("The budget ran out before any model was replayed, so the entries "
                                        "are untested. Give a larger --budget.");
        return;
    }
    find_other_models(search, best, calibration->alternatives);
    calibration->summary =
        g_strdup_printf("The error over time %s from %.0f%% to %.0f%%, and the match is %s.%s",
                        best->match.error < calibration->before.error ? "falls" : "goes",
                        100 * calibration->before.error, 100 * best->match.error, best->match.verdict,
                        strcmp(best->match.verdict, "poor") == 0 ? " Do not rely on its waits yet." : "");
}

static gboolean is_off(const GpusimMatch *match)
{
    return strcmp(match->verdict, "poor") == 0 || strcmp(match->verdict, "rough") == 0 ||
           match->error > MOST_ERROR_IF_UNCLEAR;
}

/* Beside a replay that is close already, a small finding may improve the fit by chance. */
static gboolean is_worth_it(const Trial *best, double misfit_without, gboolean is_close)
{
    double share = 0;
    for (guint i = 0; i < best->entries->len; i++)
        share += ((GpusimCause *)best->entries->pdata[i])->share;
    if (best->entries->len == 0 || !best->is_replayed)
        return best->entries->len > 0 && !is_close;
    return best->whole_misfit < misfit_without * (!is_close                ? SOME_GAIN
                                                  : share >= NOTABLE_SHARE ? CLEAR_GAIN
                                                                           : GAIN_BEYOND_CHANCE);
}

static gboolean fit(GpusimCalibration *calibration, ModelSearch *search, const Inquiry *inquiry,
                    GError **error)
{
    g_autoptr(Choices) choices =
        choices_new(inquiry, g_str_has_prefix(gpusim_policy_get_spec(search->policy), "slurm"));
    search->choices = choices;
    const Trial *best = model_search_run(search);
    if (best->error != NULL)
        return fail(error, "the fitted lines cannot be replayed: %s", best->error->message);
    gboolean is_close = !is_off(&calibration->before);
    if (is_worth_it(best, find_misfit(inquiry->schedule, TRUE), is_close))
        adopt(calibration, search, best);
    else
        calibration->summary =
            g_strconcat(!is_close ? "Nothing that the record shows brings the replay closer to it"
                        : strcmp(calibration->before.verdict, "close") == 0
                            ? "The replay matches the record already"
                            : "Too few jobs waited for the record to show anything",
                        ", so nothing is changed.", NULL);
    calibration->tried = search->visited->len;
    calibration->budget_hit = search->budget_hit;
    if (!choices->fits_priority) {
        g_autoptr(GPtrArray) order = causes_new();
        find_queue_order(inquiry, order);
        add_notes(calibration, order, "The site's files state the priority, so it is not fitted. ");
    }
    return TRUE;
}

static void say_what_is_missing(GpusimCalibration *calibration, const Inquiry *inquiry)
{
    const GpusimMatch *match = &calibration->after;
    if (match->size == 0 || !is_off(match))
        return;
    double unexplained = find_unexplained_share(inquiry, 0.75);
    if (unexplained >= 0.05 && calibration->tried > 0)
        add_note(
            calibration,
            g_strdup_printf(
                "%.0f%% of the recorded waiting ended beside idle nodes for no reason that the record shows. "
                "Holds and dependencies do that: sacct's Eligible field takes them out.",
                100 * unexplained));
    g_autoptr(GPtrArray) missing = causes_new();
    find_missing_data(inquiry, missing);
    add_notes(calibration, missing, "");
}

static GpusimCalibration *calibrate(ModelSearch *search, const GpusimSchedule *as_it_is, GError **error)
{
    g_autoptr(GpusimCalibration) calibration = g_new(GpusimCalibration, 1);
    *calibration =
        (GpusimCalibration){causes_new(), causes_new(), .notes = g_ptr_array_new_with_free_func(g_free),
                            .before = find_match(as_it_is)};
    calibration->after = calibration->before;
    g_ptr_array_add(calibration->notes, NULL);
    g_autoptr(Inquiry) inquiry = inquiry_new(as_it_is);
    if (as_it_is->cluster->inferred)
        add_inferred_nodes(calibration, inquiry);
    double unexplained = find_unexplained_share(inquiry, 0.5);
    if (unexplained > MOST_UNEXPLAINED && strcmp(calibration->before.verdict, "poor") == 0)
        calibration->summary =
            g_strdup_printf("This trace cannot be matched, so no rule is fitted. %.0f%% of its waiting ended "
                            "with over half of the nodes idle, and no stop or limit "
                            "accounts for that. Most likely it is a sample, or lacks jobs that used the same "
                            "nodes: export all jobs of all users.",
                            100 * unexplained);
    else if (!fit(calibration, search, inquiry, error))
        return NULL;
    add_notes(calibration, inquiry->contradictions, "");
    g_autoptr(GPtrArray) former_nodes = causes_new();
    find_former_nodes(inquiry, former_nodes);
    add_notes(calibration, former_nodes, "");
    say_what_is_missing(calibration, inquiry);
    return g_steal_pointer(&calibration);
}

GpusimCalibration *gpusim_calibrate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                    const GpusimPolicy *policy, const GpusimCalibrateOptions *options,
                                    GError **error)
{
    g_auto(ModelSearch) search = {cluster, trace, policy, .options.size = sizeof search.options};
    sized_copy(&search.options, options);
    if (!check_recorded_starts(trace, error) ||
        !parse_budget(search.options.budget, &search.budget_us, error))
        return NULL;
    search.options.began = search.options.began != 0 ? search.options.began : g_get_monotonic_time();
    search.options.threads = search.options.threads != 0 ? search.options.threads : g_get_num_processors();

    g_autoptr(GpusimCluster) unfitted = cluster_refit(cluster, NULL, trace, error);
    g_autoptr(GpusimSchedule) as_it_is =
        unfitted != NULL ? model_search_replay(&search, unfitted, error) : NULL;
    if (as_it_is == NULL) {
        set_input_error(error, "one replay of this trace takes longer than the budget; raise --budget, or "
                               "take a part with --from and --to");
        return NULL;
    }
    return calibrate(&search, as_it_is, error);
}

void gpusim_calibration_free(GpusimCalibration *calibration)
{
    if (calibration == NULL)
        return;
    g_ptr_array_unref(calibration->entries);
    g_ptr_array_unref(calibration->alternatives);
    g_ptr_array_unref(calibration->notes);
    g_free(calibration->summary);
    g_free(calibration);
}

const GPtrArray *gpusim_calibration_get_entries(const GpusimCalibration *calibration)
{
    return calibration->entries;
}

const GPtrArray *gpusim_calibration_get_alternatives(const GpusimCalibration *calibration)
{
    return calibration->alternatives;
}

const char *gpusim_calibration_get_summary(const GpusimCalibration *calibration)
{
    return calibration->summary;
}

const char *const *gpusim_calibration_get_notes(const GpusimCalibration *calibration)
{
    return (const char *const *)calibration->notes->pdata;
}

gboolean gpusim_calibration_get_match(const GpusimCalibration *calibration, gboolean is_fitted,
                                      GpusimMatch *match)
{
    const GpusimMatch *own = is_fitted ? &calibration->after : &calibration->before;
    sized_copy(match, own);
    return own->size > 0;
}

guint gpusim_calibration_count_tried(const GpusimCalibration *calibration, gboolean *budget_hit)
{
    *budget_hit = calibration->budget_hit;
    return calibration->tried;
}
