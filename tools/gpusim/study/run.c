/* Running the scenarios of a study that have no result yet. */
#include "study/study.h"

#include "report/comparison.h"
#include "report/html/document.h"
#include "report/metrics.h"
#include "scenarios/inputs.h"
#include "study/join.h"
#include "study/plan.h"
#include "study/sbatch.h"
#include "study/show.h"
#include "study/store.h"

#include <errno.h>
#include <string.h>

typedef struct {
    guint32 index, count; /* from 1; a whole study is 1/1 */
} Shard;

typedef struct {
    StudySetup setup;
    const json_t *plan;
    const char *folder;
    const GpusimGoal *goal; /* may be NULL */
    GMutex lock;            /* for what follows */
    ProgressBar bar;
    double done;
    guint task_count;
    GError *error;
} Work;

typedef struct {
    Work *work;
    gsize index; /* in the plan */
    double done;
} Task;

static gboolean read_shard(const char *text, Shard *shard, GError **error)
{
    *shard = (Shard){1, 1};
    g_auto(GStrv) parts = g_strsplit(text != NULL ? text : "1/1", "/", -1);
    if (g_strv_length(parts) == 2 && check_number("", parts[1], 1, 1000000, &shard->count, NULL) &&
        check_number("", parts[0], 1, shard->count, &shard->index, NULL))
        return TRUE;
    return usage_error(error, "--shard: cannot read \"%s\" (expected I/N, such as 2/8, with I from 1 to N)",
                       text);
}

/* Scenarios are dealt out in turn, since neighbours take about as long. Every shard has the baseline. */
static gboolean is_in_shard(Shard shard, gsize index)
{
    return index == 0 || (index - 1) % shard.count == shard.index - 1;
}

static const json_t *entry_at(const Work *work, gsize index)
{
    return json_array_get(json_object_get(work->plan, "scenarios"), index);
}

static void report_progress(double done, gpointer data)
{
    Task *task = data;
    Work *work = task->work;
    g_mutex_lock(&work->lock);
    work->done += MAX(0, done - task->done) / work->task_count;
    task->done = MAX(done, task->done);
    progress_bar_update(work->done, &work->bar);
    g_mutex_unlock(&work->lock);
}

/* Replays one scenario, compares it with the baseline and keeps the result. */
static gboolean produce(Task *task, Scenario *scenario, guint threads, GError **error)
{
    const Work *work = task->work;
    const StudySetup *setup = &work->setup;
    GpusimReplicateOptions how = setup->how;
    how.threads = threads;
    how.progress = report_progress;
    how.progress_data = task;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, scenario);
    gboolean is_replayed = scenarios_date_stops(alone, &how, error) && scenarios_replay(alone, &how, error);
    if (is_replayed && scenario == setup->baseline)
        scenario_find_fit(scenario, setup->options);
    if (!is_replayed || !scenarios_compare(setup->baseline, alone, 1, error) ||
        !scenarios_find_ranges(setup->baseline, alone, &how, error)) {
        g_prefix_error(error, "%s: ", scenario->name);
        return FALSE;
    }
    const json_t *entry = entry_at(work, task->index);
    json_auto_t *body = json_pack("{ss so so so}", "id", text_at(entry, "id"), "inputs",
                                  json_deep_copy(json_object_get(work->plan, "inputs")), "scenario",
                                  scenario_json(scenario, setup->baseline, setup->options->by), "scorecard",
                                  scorecard_json(work->goal, scenario));
    g_autofree char *path = result_path(work->folder, entry);
    return store_write(path, "result", body, error);
}

static void run_task(gpointer data, gpointer threads)
{
    Task *task = data;
    Work *work = task->work;
    g_autoptr(GError) error = NULL;
    if (g_atomic_pointer_get(&work->error) != NULL)
        return;
    g_autoptr(Scenario) scenario =
        load_point(&work->setup, task->index, text_at(entry_at(work, task->index), "name"), &error);
    if (scenario != NULL && produce(task, scenario, GPOINTER_TO_UINT(threads), &error))
        return;
    if (g_atomic_pointer_compare_and_exchange(&work->error, NULL, error))
        error = NULL;
}

/* The baseline comes first, on all threads. Then each scenario gets a thread, or several if there are few. */
static gboolean run_tasks(Work *work, GArray *tasks, GError **error)
{
    guint threads = work->setup.how.threads > 0 ? work->setup.how.threads : g_get_num_processors();
    gboolean has_baseline = work->setup.baseline->replicates != NULL;
    work->done = 0;
    work->task_count = tasks->len + !has_baseline;
    if (!has_baseline && !produce(&(Task){work, 0, 0}, work->setup.baseline, threads, error))
        return FALSE;
    guint at_once = CLAMP(tasks->len, 1, threads);
    GThreadPool *pool =
        g_thread_pool_new(run_task, GUINT_TO_POINTER(threads / at_once), (gint)at_once, FALSE, NULL);
    for (guint i = 0; i < tasks->len; i++)
        g_thread_pool_push(pool, &g_array_index(tasks, Task, i), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    if (work->error != NULL)
        g_propagate_error(error, work->error);
    return work->error == NULL;
}

/* Adds the shard's results that are in the folder. One that is damaged is left to be made again. */
static gboolean gather(const Work *work, Shard shard, Joined *joined, GError **error)
{
    for (gsize i = 0; entry_at(work, i) != NULL; i++) {
        g_autofree char *path = result_path(work->folder, entry_at(work, i));
        if (is_in_shard(shard, i) && !joined_has(joined, entry_at(work, i)) &&
            g_file_test(path, G_FILE_TEST_EXISTS) && !joined_read(joined, path, error))
            return FALSE;
    }
    return TRUE;
}

/* Takes the shard's part of the wanted scenarios, but for those that were tried before: their results were
 * not kept. Returns whether there is any work, which may be the baseline alone. */
static gboolean take_tasks(Work *work, Shard shard, const GArray *wanted, gboolean *is_tried, Joined *joined,
                           GArray *tasks)
{
    gboolean has_work = FALSE;
    for (guint i = 0; i < wanted->len; i++) {
        gsize index = g_array_index(wanted, gsize, i);
        if (!is_in_shard(shard, index) || is_tried[index])
            continue;
        has_work = is_tried[index] = TRUE;
        json_object_del(joined->results, text_at(entry_at(work, index), "id"));
        if (index > 0)
            g_array_append_vals(tasks, &(Task){work, index, 0}, 1);
    }
    return has_work;
}

static void tell_what_is_kept(const Work *work, Shard shard, const Joined *joined)
{
    guint kept = 0;
    guint all = 0;
    for (gsize i = 1; entry_at(work, i) != NULL; i++) {
        kept += joined_has(joined, entry_at(work, i));
        all += is_in_shard(shard, i);
    }
    if (kept > 0)
        say_that("resuming", "%u of %u results are already in %s.", kept, all, work->folder);
}

/* Bisection takes several rounds. A shard does not see the others' results, so it replays all its scenarios.
 */
static gboolean run_rounds(Work *work, Shard shard, Joined *joined, GError **error)
{
    g_autofree gboolean *is_tried =
        g_new0(gboolean, json_array_size(json_object_get(work->plan, "scenarios")));
    for (guint round = 0;; round++) {
        g_autoptr(GArray) wanted = joined_find_wanted(joined, shard.count == 1, error);
        g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
        if (wanted == NULL)
            return FALSE;
        gboolean has_work = take_tasks(work, shard, wanted, is_tried, joined, tasks);
        if (round == 0)
            tell_what_is_kept(work, shard, joined);
        if (!has_work)
            return TRUE;
        if (!run_tasks(work, tasks, error) || !gather(work, shard, joined, error))
            return FALSE;
    }
}

static gboolean fill_folder(Work *work, Shard shard, Joined *joined, GError **error)
{
    g_autofree char *plan_path = g_build_filename(work->folder, PLAN_FILE, NULL);
    if (g_mkdir_with_parents(work->folder, 0777) != 0)
        return usage_error(error, "cannot make the folder %s: %s; --results names another", work->folder,
                           g_strerror(errno));
    if (!store_may_replace(plan_path, error) || !gather(work, shard, joined, error) ||
        !store_write(plan_path, "plan", (json_t *)work->plan, error))
        return FALSE;
    g_mutex_init(&work->lock);
    gboolean ok = run_rounds(work, shard, joined, error);
    g_mutex_clear(&work->lock);
    progress_bar_clear(&work->bar);
    return ok;
}

/* As JSON, its results can go to gpusim merge by other ways than a shared folder. */
static gboolean show_shard(const Work *work, Shard shard, const Joined *joined, GError **error)
{
    if (work->setup.options->format == FORMAT_JSON) {
        json_auto_t *body = json_pack("{sO sO}", "plan", work->plan, "results", joined->results);
        return store_write("-", "shard", body, error);
    }
    g_autofree char *folder = printable(work->folder);
    printf("Shard %u of %u is done: %zu of the study's %zu scenarios are in %s, for gpusim merge.\n",
           shard.index, shard.count, json_object_size(joined->results) - 1,
           json_array_size(json_object_get(work->plan, "scenarios")) - 1, folder);
    return TRUE;
}

static gboolean check_options(const Options *options, const StudyOptions *study, GError **error)
{
    if (study->script != NULL && study->shard != NULL)
        return usage_error(error, "--sbatch gives each task its --shard; --tasks sets their number");
    if (study->script == NULL && study->tasks != NULL)
        return usage_error(error, "--tasks belongs with --sbatch");
    if ((study->script != NULL || study->shard != NULL) && options->report_file != NULL)
        return usage_error(error, "--report needs the whole study; give it to gpusim merge");
    if (strcmp(study->file, "-") == 0 && study->folder == NULL)
        return usage_error(error, "a study from standard input needs --results DIR");
    return TRUE;
}

gboolean run_study(const Options *options, const StudyOptions *given, const GoalOptions *goal,
                   const char *replicates, GError **error)
{
    g_autofree char *folder = given->folder != NULL ? g_strdup(given->folder) : default_folder(given->file);
    Work work = {.setup = {.options = options, .goal = goal},
                 .folder = folder,
                 .bar = {.label = "Replaying", .logs = TRUE}};
    Shard shard;
    if (!check_options(options, given, error) || !read_shard(given->shard, &shard, error) ||
        !replicate_options_init(&work.setup.how, options, replicates, NULL, error))
        return FALSE;
    g_autoptr(GpusimStudy) study = gpusim_study_load(given->file, error);
    g_auto(Output) report = {0};
    g_auto(Inputs) inputs = {0};
    if (study == NULL || (given->script != NULL && !can_be_sent(options, given, error)) ||
        !report_open(&report, options, error) || !inputs_load(&inputs, options, error))
        return FALSE;

    g_autoptr(Scenario) baseline = scenario_new(
        inputs.cluster, inputs.trace, &(Recipe){.name = "baseline", .policy = options->policy}, error);
    work.setup.study = study;
    work.setup.baseline = baseline;
    json_auto_t *plan = baseline != NULL ? plan_new(&work.setup, error) : NULL;
    g_auto(Joined) joined = joined_new(plan);
    if ((work.plan = plan) == NULL || !joined_set_goal(&joined, json_object_get(plan, "goal"), error))
        return FALSE;
    if (given->script != NULL)
        return write_job_array(options, given, folder,
                               json_array_size(json_object_get(plan, "scenarios")) - 1, error);

    work.goal = joined.goal;
    if (!fill_folder(&work, shard, &joined, error))
        return FALSE;
    return given->shard != NULL ? show_shard(&work, shard, &joined, error)
                                : show_study(&joined, options, &report, error);
}
