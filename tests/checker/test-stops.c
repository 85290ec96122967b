/* Stopping, resuming and moving jobs on random models. Each run is taken as a job of its own, so that the
 * checks of capacity and placement apply. A job's runs are then gone through second by second. */
#include "checks.h"
#include "load.h"
#include "stopper.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    ON_STOP = 0
};

typedef struct {
    int interval_s; /* ON_STOP, or NONE for no checkpoints */
    int save_s, restore_s;
} Checkpoints;

typedef struct {
    Checkpoints checkpoints;
    Model runs; /* a job for each run */
    Outcome outcome;
    int job_of[MAX_JOBS];
    gboolean is_stopped[MAX_JOBS];
    double stops, wasted_gpu_s, mean_wait_s; /* as the summary has them */
} Record;

/* What the check has found in a job's runs. */
typedef struct {
    int stops, resumed, moved, wasted_gpu_s, waited_s, measured;
} Sums;

/* NULL without checkpoints. The caller frees it. */
static char *write_what_if(Checkpoints checkpoints)
{
    g_autofree char *interval = g_strdup_printf("%ds", checkpoints.interval_s);
    return checkpoints.interval_s == NONE
               ? NULL
               : g_strdup_printf("Jobs=ALL Checkpoint=%s SaveTime=%ds RestoreTime=%ds",
                                 checkpoints.interval_s == ON_STOP ? "OnStop" : interval, checkpoints.save_s,
                                 checkpoints.restore_s);
}

static void read_runs(const Model *model, const GpusimSchedule *schedule, Record *record)
{
    record->runs = *model;
    record->runs.job_count = (int)gpusim_schedule_count_runs(schedule);
    cr_assert_leq(record->runs.job_count, MAX_JOBS);
    GpusimRun run = {.size = sizeof run};
    for (gsize i = 0; gpusim_schedule_get_run(schedule, i, &run); i++) {
        int job = record->job_of[i] = (int)g_ascii_strtoll(run.job_id, NULL, 10);
        record->runs.jobs[i] = model->jobs[job];
        record->outcome.results[i] = read_result(schedule, i, &run);
        record->is_stopped[i] = g_str_equal(run.state, "preempted");
        if (record->is_stopped[i])
            record->outcome.results[i].ending = model->jobs[job].cancel != NONE ? CANCELLED : COMPLETED;
    }
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    record->stops = gpusim_summary_get(summary, "stops.count");
    record->wasted_gpu_s = 3600 * gpusim_summary_get(summary, "stops.gpu_hours");
    record->mean_wait_s = gpusim_summary_get(summary, "wait.mean");
}

static void replay(const Model *model, Checkpoints checkpoints, int jobs_per_gpu, Record *record)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *jobs = model_write_trace(model);
    g_autofree char *conf = model_write_conf(model);
    g_autofree char *what_if = write_what_if(checkpoints);
    g_autofree char *option = g_strdup_printf("jobs-per-gpu=%d", jobs_per_gpu);
    g_autoptr(GpusimTrace) trace = load_trace(jobs);
    g_autoptr(GpusimCluster) cluster = load_conf(conf, what_if);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_new(&stopper_policy, option, NULL);
    GpusimSimulateOptions options = {.size = sizeof options, .seed = model->seed};
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, &options, &error);
    cr_assert_not_null(schedule, "seed %u: %s", model->seed, error->message);
    *record =
        (Record){.checkpoints = checkpoints,
                 .outcome = {.model = &record->runs, .rules = {.jobs_per_gpu = jobs_per_gpu, .busy = 1}}};
    read_runs(model, schedule, record);
}

/* A job at work. */
typedef struct {
    int done_s, saved_s;
    int restoring_s, saving_s; /* still to go */
} Worker;

static void spend_second(Worker *worker, Checkpoints checkpoints, int work_s)
{
    if (worker->restoring_s > 0) {
        worker->restoring_s--;
        return;
    }
    if (worker->saving_s > 0)
        worker->saving_s--;
    else if (++worker->done_s < work_s && worker->done_s - worker->saved_s == checkpoints.interval_s)
        worker->saving_s = checkpoints.save_s;
    if (worker->saving_s == 0 && worker->done_s - worker->saved_s == checkpoints.interval_s)
        worker->saved_s = worker->done_s;
}

/* Lets the job work from the start of a run until a time, or until it is done. Returns when it left off. */
static int work_until(const Record *record, int run, int until, Worker *worker)
{
    int work_s = work_of(&record->runs, &record->runs.jobs[run]);
    int time = record->outcome.results[run].start;
    *worker = (Worker){worker->saved_s, worker->saved_s,
                       worker->saved_s > 0 ? record->checkpoints.restore_s : 0, 0};
    for (double owed_s = 0; time < until && worker->done_s < work_s; time++) {
        owed_s += work_in_second(&record->outcome, run, time);
        if (owed_s < 1 - CRUMB_S)
            continue;
        owed_s--;
        spend_second(worker, record->checkpoints, work_s);
    }
    return time;
}

/* A job that saves when it is stopped spends the end of the run on that, unless it had not begun to work. */
static const char *fault_in_stopped_run(const Record *record, int run, Worker *worker)
{
    const Result *result = &record->outcome.results[run];
    Checkpoints checkpoints = record->checkpoints;
    int began = result->start + (worker->saved_s > 0 ? checkpoints.restore_s : 0);
    gboolean saves = checkpoints.interval_s == ON_STOP && result->end > began;
    int until = result->end - (saves ? checkpoints.save_s : 0);
    if (saves && until <= began)
        return "leaves before it has saved its work";
    work_until(record, run, until, worker);
    worker->saved_s = saves ? worker->done_s : worker->saved_s;
    return worker->done_s == work_of(&record->runs, &record->runs.jobs[run]) ? "is stopped when it is done"
                                                                             : NULL;
}

static const char *fault_in_run(const Record *record, int run, Worker *worker, Sums *sums)
{
    const ModelJob *job = &record->runs.jobs[run];
    const Result *result = &record->outcome.results[run];
    const Result *before = run > 0 && record->job_of[run - 1] == record->job_of[run] ? result - 1 : NULL;
    gboolean goes_on = run + 1 < record->runs.job_count && record->job_of[run + 1] == record->job_of[run];
    *worker = before != NULL ? *worker : (Worker){0};
    if (goes_on != record->is_stopped[run])
        return goes_on ? "runs again though it was not stopped" : "is lost after a stop";
    if (result->start == NONE)
        return NULL;
    if (before != NULL && result->start < before->end)
        return "runs twice at a time";

    int saved_s = worker->saved_s;
    const char *fault = NULL;
    if (goes_on)
        fault = fault_in_stopped_run(record, run, worker);
    else if (work_until(record, run, job->cancel != NONE ? job->cancel : G_MAXINT, worker) != result->end)
        fault = "does not end when its work is done";
    sums->stops += goes_on;
    sums->resumed += saved_s > 0;
    sums->moved += before != NULL && before->nodes != result->nodes;
    sums->wasted_gpu_s += result->gpus * (result->end - result->start -
                                          ((goes_on ? worker->saved_s : worker->done_s) - saved_s));
    sums->waited_s +=
        job->cancel != NONE ? 0 : result->start - (before != NULL ? before->end : job->eligible);
    sums->measured += job->cancel == NONE && !goes_on;
    return fault;
}

/* Where GPUs are shared, the summary tells a run's waste from its slowness, which the sums here do not. */
static const char *fault_in_summary(const Record *record, Sums sums)
{
    if (record->stops != sums.stops)
        return "the summary has the wrong number of stops";
    if (record->outcome.rules.jobs_per_gpu == 1 && fabs(record->wasted_gpu_s - sums.wasted_gpu_s) > 1e-3)
        return "the summary has the wrong cost of stops";
    return fabs(record->mean_wait_s * sums.measured - sums.waited_s) > 1e-3 ? "the waits do not add up"
                                                                            : NULL;
}

static char *check_record(const Record *record, Sums *sums)
{
    char *breach = check_jobs(&record->outcome, &(Evidence){0});
    breach = breach != NULL ? breach : check_capacity(&record->outcome);
    Worker worker = {0};
    for (int run = 0; run < record->runs.job_count && breach == NULL; run++) {
        const char *fault = fault_in_run(record, run, &worker, sums);
        if (fault != NULL)
            breach = g_strdup_printf("job %d %s, in run %d", record->job_of[run], fault, run);
    }
    return breach != NULL ? breach : g_strdup(fault_in_summary(record, *sums));
}

static Sums check_seeds(Checkpoints checkpoints, int jobs_per_gpu)
{
    static const Traits variants[] = {WITH_ODD_LENGTHS, WITH_SPLITS, WITH_TOPOLOGY,
                                      WITH_SPLITS | WITH_ODD_LENGTHS | WITH_SHARED_CORES};
    const char *range = g_getenv("GPUSIM_SEEDS");
    char *dash = NULL;
    guint64 seed = g_ascii_strtoull(range != NULL ? range : "1-24", &dash, 10);
    Sums all = {0};
    for (guint64 last = g_ascii_strtoull(dash + (*dash != '\0'), NULL, 10); seed <= last; seed++) {
        Model model;
        Record record;
        Sums sums = {0};
        model_draw(&model, (guint32)seed, variants[seed % G_N_ELEMENTS(variants)]);
        replay(&model, checkpoints, jobs_per_gpu, &record);
        g_autofree char *breach = check_record(&record, &sums);
        cr_assert_null(breach, "seed %u: %s", model.seed, breach);
        all.resumed += sums.resumed;
        all.moved += sums.moved;
    }
    cr_expect_gt(all.moved, 10);
    return all;
}

Test(stops, without_checkpoints_jobs_start_from_nothing)
{
    cr_expect_eq(check_seeds((Checkpoints){NONE, 0, 0}, 1).resumed, 0);
}

Test(stops, jobs_that_save_when_stopped_do_their_work_once)
{
    cr_expect_gt(check_seeds((Checkpoints){ON_STOP, 3, 2}, 1).resumed, 50);
    cr_expect_gt(check_seeds((Checkpoints){ON_STOP, 0, 0}, 1).resumed, 50);
}

Test(stops, jobs_with_an_interval_lose_what_they_have_not_saved)
{
    cr_expect_gt(check_seeds((Checkpoints){6, 1, 2}, 1).resumed, 50);
}

Test(stops, checkpoints_follow_the_speed_on_shared_gpus)
{
    cr_expect_gt(check_seeds((Checkpoints){6, 1, 2}, 2).resumed, 50);
}

Test(stops, wrong_work_is_noticed)
{
    Model model;
    Record record;
    model_draw(&model, 1, 0);
    replay(&model, (Checkpoints){6, 1, 2}, 1, &record);
    const Checkpoints others[] = {{7, 1, 2}, {6, 0, 2}, {6, 1, 3}, {NONE, 0, 0}};
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
        record.checkpoints = others[i];
        g_autofree char *breach = check_record(&record, &(Sums){0});
        cr_expect(breach != NULL && g_str_has_prefix(breach, "job "), "%zu", i);
    }
}
