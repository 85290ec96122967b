/* Threads replay the next few changes ahead of time, but the changes are judged in a fixed order. So the
 * number of threads changes only how long the search takes. */
#include "analysis/calibration/search.h"

#include "analysis/calibration/misfit.h"
#include "base/words.h"
#include "config/load.h"

#include <math.h>

enum {
    MOST_TRIALS = 250,
    PAIRED_STEPS = 12,
    LOOK_AHEAD = CHOICE_COUNT, /* there are at least so many steps */
};

/* A change is kept if it lowers the cost by this share. */
#define LEAST_GAIN 0.02
/* One that raises it to no more than so many times is tried together with others. */
#define HARMLESS 1.25
/* A replay that is this near the record cannot be bettered in any way that matters. */
#define NEGLIGIBLE_MISFIT 0.01
#define NEARLY_EXACT 0.1
/* What is left of the budget for the last steps and for writing. */
#define SHARE_KEPT 0.02

typedef struct {
    Choice choice;
    guint8 option;
    double cost; /* of the model that it leads to */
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
    trial->milder = model_without_harsh_limits(search->choices, &trial->model, schedule);
    trial->match = find_match(schedule);
    trial->misfit = find_misfit(schedule, FALSE);
    trial->whole_misfit = find_misfit(schedule, TRUE);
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
    *trial = (Trial){*model,
                     *model,
                     model_list_entries(search->choices, model),
                     .misfit = INFINITY,
                     .whole_misfit = INFINITY,
                     .cost = INFINITY};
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

/* Returns the trial of a model. If that must be replayed, so are the first of the `later` models. */
static Trial *visit(ModelSearch *search, const Model *model, const Model *later, guint later_count)
{
    Trial *trial = find_trial(search, model);
    if (is_due(trial) && !is_over(search)) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        g_ptr_array_add(batch, trial);
        for (guint i = 0; i < later_count && batch->len < search->options.threads; i++) {
            Trial *ahead = find_trial(search, &later[i]);
            if (is_due(ahead) && !g_ptr_array_find(batch, ahead, NULL))
                g_ptr_array_add(batch, ahead);
        }
        replay_all(search, batch);
        if (search->options.progress != NULL)
            search->options.progress(
                fmin(1, fmax(share_spent(search), search->visited->len / (double)MOST_TRIALS)),
                search->options.progress_data);
    }
    search->budget_hit |= is_due(trial);
    if (trial->is_replayed && !g_ptr_array_find(search->visited, trial, NULL)) {
        /* Another model with the same lines may have been replayed ahead of time, and must leave no trace. */
        trial->model = *model;
        trial->cost = trial->misfit * (1 + model_complexity(model, trial->entries));
        g_ptr_array_add(search->visited, trial);
    }
    return trial;
}

Trial *model_search_try(ModelSearch *search, const Model *model)
{
    return visit(search, model, NULL, 0);
}

/* Each choice's likeliest option comes before any choice's second, for when the budget is short. Doing
 * without something that the record shows is the least likely. */
static GArray *list_steps(const Choices *choices)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint option = 1; option < G_MAXUINT8; option++)
        for (Choice choice = 0; choice < CHOICE_COUNT; choice++)
            if (option < choices->option_counts[choice])
                g_array_append_vals(steps, &(Step){choice, .option = (guint8)option}, 1);
    for (Choice choice = 0; choice < CHOICE_COUNT; choice++)
        g_array_append_vals(steps, &(Step){.choice = choice}, 1);
    return steps;
}

static Model after_step(Model model, const Step *step)
{
    model.options[step->choice] = step->option;
    return model;
}

/* Goes through an array of Model, and returns the place of the first that is better than `*best`, which it
 * then becomes; or the array's length. */
static guint find_better(ModelSearch *search, const GArray *models, Trial **best)
{
    const Model *all = (const Model *)models->data;
    for (guint i = 0; i < models->len && !search->budget_hit && search->visited->len < MOST_TRIALS; i++) {
        Trial *trial = visit(search, &all[i], &all[i + 1], models->len - i - 1);
        if (trial->cost < (1 - LEAST_GAIN) * (*best)->cost) {
            *best = trial;
            trial->model = all[i];
            return i;
        }
    }
    return models->len;
}

/* Tries without harsh limits, and then each step once, from `*next` on, until one helps. */
static gboolean take_one_step(ModelSearch *search, const GArray *steps, guint *next, Trial **best)
{
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(Model));
    Model milder = (*best)->model;
    for (Choice choice = CHOICE_FIRST_LIMIT; choice < CHOICE_COUNT; choice++)
        milder.options[choice] = (*best)->milder.options[choice];
    g_array_append_val(models, milder);
    for (guint i = 0; i < steps->len; i++)
        g_array_append_vals(
            models,
            (Model[]){after_step((*best)->model, &g_array_index(steps, Step, (*next + i) % steps->len))}, 1);
    guint taken = find_better(search, models, best);
    *next += taken;
    return taken < models->len;
}

static int compare_steps(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Step *)a)->cost, ((const Step *)b)->cost);
}

/* Two parts may help together although neither does alone, as when one adds waiting and the other moves it.
 */
static gboolean take_two_steps(ModelSearch *search, const GArray *steps, Trial **best)
{
    g_autoptr(GArray) harmless = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < steps->len && !search->budget_hit && search->visited->len < MOST_TRIALS; i++) {
        Step step = g_array_index(steps, Step, i);
        const Trial *trial = find_trial(search, (Model[]){after_step((*best)->model, &step)});
        step.cost = trial->cost;
        if (trial->misfit != (*best)->misfit && trial->cost < HARMLESS * (*best)->cost)
            g_array_append_val(harmless, step);
    }
    g_array_sort(harmless, compare_steps);
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(Model));
    for (const Step *first = (Step *)harmless->data, *second = first;
         second < first + MIN(harmless->len, PAIRED_STEPS); second++)
        for (const Step *other = first; other < second; other++)
            if (other->choice != second->choice)
                g_array_append_vals(models, (Model[]){after_step(after_step((*best)->model, other), second)},
                                    1);
    return find_better(search, models, best) < models->len;
}

/* The record supplies events on all weeks, so they are judged on all. In a rougher replay, what one event
 * changes is lost in the noise. */
static Trial *drop_needless_events(ModelSearch *search, Trial *best)
{
    double needed = best->whole_misfit * (1 + LEAST_GAIN) + NEGLIGIBLE_MISFIT / 10;
    for (guint event = DROPPABLE_EVENTS;
         event-- > 0 && best->whole_misfit < NEARLY_EXACT && !search->budget_hit;) {
        Model model = best->model;
        model.dropped_events |= G_GUINT64_CONSTANT(1) << event;
        Trial *trial = model_search_try(search, &model);
        if (trial->whole_misfit <= needed && trial != best) {
            best = trial;
            best->model = model;
            needed = MIN(needed, best->whole_misfit * (1 + LEAST_GAIN) + NEGLIGIBLE_MISFIT / 10);
        }
    }
    return best;
}

Trial *model_search_run(ModelSearch *search)
{
    g_autoptr(GArray) steps = list_steps(search->choices);
    const Model *guess = &search->choices->first_guess;
    Model later[LOOK_AHEAD];
    for (guint i = 0; i < LOOK_AHEAD; i++)
        later[i] = after_step(*guess, &g_array_index(steps, Step, i));
    Trial *best = visit(search, guess, later, LOOK_AHEAD);
    guint next = 0;
    while (best->misfit >= NEGLIGIBLE_MISFIT &&
           (take_one_step(search, steps, &next, &best) || take_two_steps(search, steps, &best)))
        continue;
    return drop_needless_events(search, best);
}

void model_search_clear(ModelSearch *search)
{
    g_clear_pointer(&search->trials, g_hash_table_unref);
    g_clear_pointer(&search->visited, g_ptr_array_unref);
}
