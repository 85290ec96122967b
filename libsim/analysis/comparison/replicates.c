/* Replaying scenarios several times each, on a pool of threads. */
#include "analysis/comparison/replicates.h"

#include "analysis/comparison/jitter.h"
#include "base/sized.h"
#include "config/load.h"

enum {
    /* Unless told, a scenario gets as many replays as make up this many jobs, within these bounds. */
    JOBS_TO_REPLAY = 100000,
    FEWEST_BY_DEFAULT = 3,
    MOST_BY_DEFAULT = 20,
    MOST_OF_OTHER_MODEL = 5,

    LONGEST_RUN_S = (1 << 27) - 1,
};

typedef struct {
    GpusimReplicateOptions options;
    GMutex lock; /* for reports of progress */
    double done;
    guint task_count;
} Work;

/* One replay. */
typedef struct {
    Work *work;
    GpusimScenario scenario;
    GpusimReplicates *replicates;
    guint number;
    double done;
    GError *error;
} Task;

static void report_progress(double done, gpointer data)
{
    Task *task = data;
    Work *work = task->work;
    if (work->options.progress == NULL || (done < task->done + 0.01 && done < 1))
        return;
    g_mutex_lock(&work->lock);
    work->done += (done - task->done) / work->task_count;
    task->done = done;
    work->options.progress(MIN(1, work->done), work->options.progress_data);
    g_mutex_unlock(&work->lock);
}

static Outcome *outcomes_of(const GpusimSchedule *schedule)
{
    const GpusimTrace *trace = schedule->trace;
    Outcome *outcomes = g_new0(Outcome, trace->jobs->len + 1);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Run *run = &schedule->runs[i];
        gboolean is_measured = job_is_measured(schedule, i);
        if (!is_measured && !(run_started(run) && job_wants_to_run(trace_job(trace, i))))
            continue;
        Service service = service_of(schedule, i, UNTIL_START);
        double wait_in_window_s = service_of(schedule, i, UNTIL_WINDOW_END).wait_s;
        outcomes[i] = (Outcome){.wait_s = (guint32)MIN(service.wait_s, G_MAXUINT32),
                                .wait_in_window_s = (guint32)MIN(wait_in_window_s, G_MAXUINT32),
                                .run_s = (guint32)MIN(service.run_s, LONGEST_RUN_S),
                                .state = run->state,
                                .takes_part = TRUE,
                                .is_measured = is_measured != FALSE};
    }
    return outcomes;
}

static gboolean is_past_deadline(gpointer data)
{
    const GpusimReplicateOptions *options = data;
    return options->deadline != 0 && g_get_monotonic_time() > options->deadline;
}

static void run_task(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    Task *task = data;
    GpusimReplicateOptions *options = &task->work->options;
    if (is_past_deadline(options))
        return;
    gboolean is_plain = task->number == 0;
    GpusimSimulateOptions how = {.size = sizeof how,
                                 .progress = report_progress,
                                 .progress_data = task,
                                 .census = is_plain && task->replicates->own_cluster == NULL,
                                 .is_cancelled = is_past_deadline,
                                 .cancel_data = options,
                                 .seed = is_plain ? options->seed : derive_seed(options->seed, task->number)};
    g_auto(JitteredTrace) jittered = {0};
    if (!is_plain)
        jittered_trace_init(&jittered, task->scenario.trace, how.seed);

    g_autoptr(GpusimSchedule) schedule =
        gpusim_simulate(task->scenario.cluster, is_plain ? task->scenario.trace : &jittered,
                        task->scenario.policy, &how, &task->error);
    if (g_error_matches(task->error, GPUSIM_ERROR, GPUSIM_ERROR_CANCELLED))
        g_clear_error(&task->error);
    if (schedule == NULL)
        return;
    task->replicates->each[task->number] =
        (Replicate){outcomes_of(schedule), summarize_further(schedule), find_whole_gpu_jobs(schedule)};
    if (is_plain)
        task->replicates->schedule = g_steal_pointer(&schedule);
    report_progress(1, task);
}

static GpusimReplicates *add_tasks(GArray *tasks, Work *work, GpusimScenario scenario, guint count)
{
    Task task = {.work = work, .scenario = scenario, .replicates = g_new0(GpusimReplicates, 1)};
    *task.replicates = (GpusimReplicates){
        .count = count,
        .seed = work->options.seed,
        .policy = g_strdup(gpusim_policy_get_spec(scenario.policy)),
        .each = g_new0(Replicate, count),
        .other_models = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_replicates_free)};
    for (; task.number < count; task.number++)
        g_array_append_val(tasks, task);
    return task.replicates;
}

/* Adds the scenario's replicates to `results`, and the tasks that will fill them to `tasks`. */
static gboolean add_scenario(GPtrArray *results, GArray *tasks, Work *work, const GpusimScenario *given,
                             GError **error)
{
    GpusimScenario scenario = {.size = sizeof scenario};
    sized_copy(&scenario, given);
    guint count = work->options.replicates;
    if (count == 0)
        count = CLAMP(JOBS_TO_REPLAY / MAX(1, given->trace->jobs->len), FEWEST_BY_DEFAULT, MOST_BY_DEFAULT);
    GpusimReplicates *best = add_tasks(tasks, work, scenario, count);
    g_ptr_array_add(results, best);

    guint alternatives = work->options.best_model_only ? 0 : cluster_count_alternatives(given->cluster);
    for (guint i = 0; i < alternatives; i++) {
        GpusimCluster *cluster = cluster_load_alternative(given->cluster, i, given->trace, error);
        if (cluster == NULL)
            return FALSE;
        scenario.cluster = cluster;
        GpusimReplicates *other = add_tasks(tasks, work, scenario, MIN(count, MOST_OF_OTHER_MODEL));
        other->own_cluster = cluster;
        g_ptr_array_add(best->other_models, other);
    }
    return TRUE;
}

/* Plain replays take the longest, so they go first. */
static void run_tasks(GArray *tasks, guint threads)
{
    threads = MIN(threads > 0 ? threads : g_get_num_processors(), MAX(1, tasks->len));
    GThreadPool *pool = g_thread_pool_new(run_task, NULL, (gint)threads, FALSE, NULL);
    for (int plain = TRUE; plain >= FALSE; plain--)
        for (guint i = 0; i < tasks->len; i++)
            if ((g_array_index(tasks, Task, i).number == 0) == plain)
                g_thread_pool_push(pool, &g_array_index(tasks, Task, i), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

GPtrArray *gpusim_replicate(const GpusimScenario *const *scenarios, const GpusimReplicateOptions *options,
                            GError **error)
{
    Work work = {.options.size = sizeof work.options};
    sized_copy(&work.options, options);
    if (work.options.replicates > MAX_REPLICATES) {
        set_input_error(error, "%u replicates are too many; the most is %d", work.options.replicates,
                        MAX_REPLICATES);
        return NULL;
    }
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_replicates_free);
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    for (; *scenarios != NULL; scenarios++)
        if (!add_scenario(results, tasks, &work, *scenarios, error))
            return NULL;
    work.task_count = tasks->len;
    g_mutex_init(&work.lock);
    run_tasks(tasks, work.options.threads);
    g_mutex_clear(&work.lock);

    gboolean is_whole = TRUE;
    for (guint i = 0; i < tasks->len; i++) {
        Task *task = &g_array_index(tasks, Task, i);
        if (is_whole && task->error != NULL)
            g_propagate_error(error, g_steal_pointer(&task->error));
        g_clear_error(&task->error);
        is_whole &= task->replicates->each[task->number].outcomes != NULL;
    }
    return is_whole ? g_steal_pointer(&results) : NULL;
}

void gpusim_replicates_free(GpusimReplicates *replicates)
{
    if (replicates == NULL)
        return;
    for (guint i = 0; i < replicates->count; i++) {
        g_free(replicates->each[i].outcomes);
        g_free(replicates->each[i].whole_gpu_jobs);
        gpusim_summary_free(replicates->each[i].summary);
    }
    gpusim_schedule_free(replicates->schedule);
    gpusim_cluster_free(replicates->own_cluster);
    g_ptr_array_unref(replicates->other_models);
    g_free(replicates->each);
    g_free(replicates->policy);
    g_free(replicates);
}

const GpusimSchedule *gpusim_replicates_get_schedule(const GpusimReplicates *replicates)
{
    return replicates->schedule;
}
