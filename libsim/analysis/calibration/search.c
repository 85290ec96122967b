/* Threads replay the next few changes ahead of time, but the changes are judged in a fixed order. So the
 * number of threads changes only how long the search takes. */
#include "analysis/calibration/search.h"

#include "analysis/calibration/misfit.h"
#include "config/load.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_ROUNDS = 5
};

/* A change is kept if it lowers the cost by this share. */
#define LEAST_GAIN 0.01
/* A replay that is this near the record cannot be bettered in any way that matters. */
#define NEGLIGIBLE_MISFIT 0.01
/* What is left of the budget for the last steps and for writing. */
#define SHARE_KEPT 0.02

typedef struct {
    Choice choice;
    guint8 option;
} Step;

static double share_spent(const ModelSearch *search)
{
    return (double)(g_get_monotonic_time() - search->options.began) / search->budget_us;
}

static gboolean is_over(gpointer search)
{
    return share_spent(search) > 1 - SHARE_KEPT;
}

GpusimSchedule *model_search_replay(const ModelSearch *search, const GpusimCluster *cluster, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GpusimSimulateOptions how = {.size = sizeof how,
                                 .seed = search->options.seed,
                                 .is_cancelled = is_over,
                                 .cancel_data = (gpointer)search};
    GpusimSchedule *schedule = gpusim_simulate(cluster, search->trace, search->policy, &how, &cause);
    if (cause != NULL && !g_error_matches(cause, GPUSIM_ERROR, GPUSIM_ERROR_CANCELLED))
        g_propagate_error(error, g_steal_pointer(&cause));
    return schedule;
}

static void replay_trial(gpointer data, gpointer search_data)
{
    Trial *trial = data;
    const ModelSearch *search = search_data;
    g_autoptr(GpusimCluster) cluster =
        cluster_refit(search->site, (const char *const *)trial->lines, search->trace, &trial->error);
    g_autoptr(GpusimSchedule) schedule =
        cluster != NULL ? model_search_replay(search, cluster, &trial->error) : NULL;
    if (schedule == NULL)
        return;
    trial->is_replayed = TRUE;
    trial->match = find_match(schedule);
    trial->misfit = find_misfit(schedule);
    trial->cost = trial->misfit * (1 + model_complexity(&trial->model, trial->entries));
}

static void trial_free(gpointer data)
{
    Trial *trial = data;
    g_ptr_array_unref(trial->entries);
    g_strfreev(trial->lines);
    g_clear_error(&trial->error);
    g_free(trial);
}

/* Models with the same lines share a trial. */
static Trial *find_trial(ModelSearch *search, const Model *model)
{
    if (search->trials == NULL) {
        search->trials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trial_free);
        search->visited = g_ptr_array_new();
    }
    Trial *trial = g_new(Trial, 1);
    *trial =
        (Trial){*model, model_list_entries(search->choices, model), .misfit = INFINITY, .cost = INFINITY};
    trial->lines = g_new0(char *, trial->entries->len + 1);
    for (guint i = 0; i < trial->entries->len; i++)
        trial->lines[i] = g_strdup(((GpusimCause *)trial->entries->pdata[i])->change);
    g_autofree char *key = g_strjoinv("\n", trial->lines);
    Trial *known = g_hash_table_lookup(search->trials, key);
    if (known == NULL)
        g_hash_table_insert(search->trials, g_steal_pointer(&key), trial);
    else
        trial_free(trial);
    return known != NULL ? known : trial;
}

static gboolean is_due(const Trial *trial)
{
    return !trial->is_replayed && trial->error == NULL;
}

static void replay_all(ModelSearch *search, const GPtrArray *batch)
{
    GThreadPool *pool = g_thread_pool_new(replay_trial, search, (gint)batch->len, FALSE, NULL);
    for (guint i = 0; i < batch->len; i++)
        g_thread_pool_push(pool, batch->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

/* Returns the trial of a model. If that must be replayed, so are those after the next steps from `from`. */
static Trial *visit(ModelSearch *search, const Model *model, const Model *from, const GArray *steps,
                    guint next)
{
    Trial *trial = find_trial(search, model);
    if (is_due(trial) && !is_over(search)) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        g_ptr_array_add(batch, trial);
        for (guint i = 0; steps != NULL && i < steps->len && batch->len < search->options.threads; i++) {
            Step step = g_array_index(steps, Step, (next + i) % steps->len);
            Model other = *from;
            other.options[step.choice] = step.option;
            Trial *ahead = find_trial(search, &other);
            if (is_due(ahead) && !g_ptr_array_find(batch, ahead, NULL))
                g_ptr_array_add(batch, ahead);
        }
        replay_all(search, batch);
    }
    search->budget_hit |= is_due(trial);
    if (trial->is_replayed && !g_ptr_array_find(search->visited, trial, NULL))
        g_ptr_array_add(search->visited, trial);
    return trial;
}

Trial *model_search_try(ModelSearch *search, const Model *model)
{
    return visit(search, model, model, NULL, 0);
}

/* Each choice's likeliest option comes before any choice's second, for when the budget is short. Doing
 * without something that the record shows is the least likely. */
static GArray *list_steps(const Choices *choices)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint option = 1; option < G_MAXUINT8; option++)
        for (Choice choice = 0; choice < CHOICE_COUNT; choice++)
            if (option < choices->option_counts[choice])
                g_array_append_vals(steps, &(Step){choice, (guint8)option}, 1);
    for (Choice choice = 0; choice < CHOICE_COUNT; choice++)
        g_array_append_vals(steps, &(Step){choice, 0}, 1);
    return steps;
}

Trial *model_search_run(ModelSearch *search)
{
    g_autoptr(GArray) steps = list_steps(search->choices);
    Model model = search->choices->first_guess;
    Trial *best = visit(search, &model, &model, steps, 0);
    for (guint done = 0, in_vain = 0; in_vain < steps->len && done < MOST_ROUNDS * steps->len;
         done++, in_vain++) {
        if (search->budget_hit || best->misfit < NEGLIGIBLE_MISFIT)
            break;
        Step step = g_array_index(steps, Step, done % steps->len);
        Model changed = model;
        changed.options[step.choice] = step.option;
        Trial *trial = visit(search, &changed, &model, steps, done + 1);
        if (g_getenv("CAL_DEBUG") && trial != best)
            fprintf(stderr, "%.1fs c%d=%d cost %.3f (best %.3f) err %.3f ch %.3f ho %.3f mean %.0f n=%u %s\n",
                    (g_get_monotonic_time() - search->options.began) / 1e6, step.choice, step.option,
                    trial->cost, best->cost, trial->match.error, trial->match.chosen_error,
                    trial->match.held_out_error, trial->match.mean_wait_s, trial->entries->len,
                    trial->error ? trial->error->message : "");
        if (trial->cost < (1 - LEAST_GAIN) * best->cost) {
            best = trial;
            model = changed;
            in_vain = 0;
        }
        if (search->options.progress != NULL)
            search->options.progress(
                fmin(1, fmax(share_spent(search), (double)done / (MOST_ROUNDS * steps->len))),
                search->options.progress_data);
    }
    best->model = model;
    return best;
}

void model_search_clear(ModelSearch *search)
{
    g_clear_pointer(&search->trials, g_hash_table_unref);
    g_clear_pointer(&search->visited, g_ptr_array_unref);
}
