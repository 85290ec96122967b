/* Further replays to set beside a validation's error: the model against itself, and restarts from the record.
 */
#include "analysis/comparison/jitter.h"
#include "analysis/validation.h"
#include "base/sized.h"

#include <gpusim/simulation.h>

enum {
    /* A restart knows the usage of so many days before it: four of fair-share's default half-lives. The whole
     * past would make the cost grow with the square of the trace's length. */
    STEPS_OF_HISTORY = 28,
    FEWEST_STEPS = 4,
    MOST_STEPS = 4000,
};

/* The course of a replicate whose arrivals are a little later, with the plain replay in the record's place.
 */
static Course *replay_jittered(const GpusimScenario *scenario, const GpusimSchedule *plain,
                               const Course *plain_course, GpusimSimulateOptions how, GError **error)
{
    how.seed = derive_seed(how.seed, 1);
    g_auto(JitteredTrace) jittered;
    jittered_trace_init(&jittered, scenario->trace, how.seed);
    g_autoptr(GpusimSchedule) schedule =
        gpusim_simulate(scenario->cluster, &jittered, scenario->policy, &how, error);
    if (schedule == NULL)
        return NULL;
    Course *course = course_new(plain->trace);
    for (guint i = 0; i < plain->trace->jobs->len; i++)
        course_add(course, trace_job(plain->trace, i), schedule, &schedule->runs[i]);
    for (guint i = 0; i < course->count; i++) {
        course->periods[i].recorded_s = plain_course->periods[i].replayed_s;
        course->periods[i].lost_s = 0;
    }
    return course;
}

/* One step of a trace, such as a day, with the state that the record shows at its start. */
typedef struct {
    GpusimTrace trace;
    GArray *indices; /* of guint32: the places of its jobs in the whole trace */
    guint submitted; /* how many jobs of the whole trace it has met */
} Step;

static void step_init(Step *step, const GpusimTrace *whole)
{
    *step = (Step){.trace = *whole, .indices = g_array_new(FALSE, FALSE, sizeof(guint32))};
    step->trace.jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    step->trace.later = g_array_new(FALSE, FALSE, sizeof(Job));
    step->trace.history = g_array_new(FALSE, FALSE, sizeof(Job));
    g_array_append_vals(step->trace.history, whole->history->data, whole->history->len);
    step->trace.window_end = G_MAXINT64;
    step->trace.by_submit = g_new(guint32, whole->jobs->len + 1);
    for (guint i = 0; i < whole->jobs->len; i++)
        step->trace.by_submit[i] = i;
}

static void step_clear(Step *step)
{
    g_array_unref(step->indices);
    g_array_unref(step->trace.jobs);
    g_array_unref(step->trace.later);
    g_array_unref(step->trace.history);
    g_free(step->trace.by_submit);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

static void forget_jobs_before(GArray *history, gint64 time)
{
    guint kept = 0;
    for (guint i = 0; i < history->len; i++)
        if (job_last_time(&g_array_index(history, Job, i)) >= time)
            g_array_index(history, Job, kept++) = g_array_index(history, Job, i);
    g_array_set_size(history, kept);
}

static void step_move(Step *step, const GpusimTrace *whole, TimeRange range)
{
    while (step->submitted < whole->jobs->len &&
           trace_job(whole, whole->by_submit[step->submitted])->submit < range.to)
        g_array_append_val(step->indices, whole->by_submit[step->submitted++]);

    step->trace.window_start = range.from;
    g_array_set_size(step->trace.jobs, 0);
    for (guint i = 0; i < step->indices->len; i++) {
        guint32 index = g_array_index(step->indices, guint32, i);
        const Job *job = trace_job(whole, index);
        gboolean has_left =
            job->fate != FATE_RUNNING && job->fate != FATE_PENDING && job_last_time(job) < range.from;
        if (!has_left)
            g_array_index(step->indices, guint32, step->trace.jobs->len) = index;
        g_array_append_vals(has_left ? step->trace.history : step->trace.jobs, job, 1);
    }
    g_array_set_size(step->indices, step->trace.jobs->len);
    forget_jobs_before(step->trace.history, range.from - STEPS_OF_HISTORY * (range.to - range.from));
}

/* Replays the step and no further, and adds the time that each job waits inside it. */
static gboolean replay_step(const GpusimScenario *scenario, const Step *step, TimeRange range, guint32 seed,
                            gint64 *waits_s, GError **error)
{
    GpusimSimulateOptions how = {.size = sizeof how, .seed = seed};
    g_autoptr(GpusimSimulation) simulation =
        gpusim_simulation_new(scenario->cluster, &step->trace, scenario->policy, &how, error);
    if (simulation == NULL)
        return FALSE;
    gpusim_simulation_wake_at(simulation, range.to);
    while (gpusim_simulation_step(simulation, NULL) && gpusim_simulation_get_time(simulation) < range.to)
        if (!gpusim_simulation_run_policy(simulation, error))
            return FALSE;

    for (guint i = 0; i < step->indices->len; i++) {
        GpusimJobInfo job = {.size = sizeof job};
        gboolean was_running = trace_job(&step->trace, i)->start < range.from;
        if (!was_running && gpusim_simulation_get_job(simulation, i, &job) && job.eligible != GPUSIM_NO_TIME)
            waits_s[g_array_index(step->indices, guint32, i)] +=
                (gint64)overlap_s(range, job.eligible, job.start != GPUSIM_NO_TIME ? job.start : range.to);
    }
    return TRUE;
}

static gint64 find_last_start(const GpusimTrace *trace)
{
    gint64 last = GPUSIM_NO_TIME;
    for (guint i = 0; i < trace->jobs->len; i++)
        last = MAX(last, trace_job(trace, i)->start);
    return last;
}

/* Each job's waiting, summed over replays of one step each. The caller frees the result. */
static gint64 *replay_in_steps(const GpusimScenario *scenario, TimeRange span, gint64 step_s,
                               GpusimSimulateOptions how, GError **error)
{
    const GpusimTrace *whole = scenario->trace;
    g_autofree gint64 *waits_s = g_new0(gint64, whole->jobs->len);
    g_auto(Step) step;
    step_init(&step, whole);
    for (gint64 from = span.from; from <= span.to; from += step_s) {
        TimeRange range = {from, from + step_s};
        step_move(&step, whole, range);
        if (step.indices->len > 0 && !replay_step(scenario, &step, range, how.seed, waits_s, error))
            return NULL;
        if (how.progress != NULL)
            how.progress((double)(from - span.from) / (double)(span.to - span.from + 1), how.progress_data);
    }
    return g_steal_pointer(&waits_s);
}

/* A job that the plain replay loses stays lost. */
static Course *course_of_waits(const GpusimSchedule *plain, const gint64 *waits_s)
{
    Course *course = course_new(plain->trace);
    for (guint i = 0; i < plain->trace->jobs->len; i++) {
        Run run = {.eligible = 0, .start = waits_s[i], .state = RUN_COMPLETED};
        course_add(course, trace_job(plain->trace, i), plain,
                   run_started(&plain->runs[i]) ? &run : &plain->runs[i]);
    }
    return course;
}

/* A day, unless the record is so short that it would have hardly any restarts, or so long that they would be
 * too many. */
static gint64 choose_step_s(TimeRange span)
{
    gint64 length_s = span.to - span.from;
    return MAX(round_period_s(length_s / FEWEST_STEPS), length_s / MOST_STEPS);
}

GpusimValidation *gpusim_validate_in_full(const GpusimScenario *scenario, const GpusimSchedule *replay,
                                          const GpusimSimulateOptions *options, GError **error)
{
    GpusimSimulateOptions given = {.size = sizeof given};
    sized_copy(&given, options);
    GpusimSimulateOptions how = {.size = sizeof how,
                                 .seed = given.seed,
                                 .progress = given.progress,
                                 .progress_data = given.progress_data};
    g_autoptr(GpusimValidation) validation = gpusim_validate(replay, error);
    if (validation == NULL)
        return NULL;
    g_autofree Course *jittered = replay_jittered(scenario, replay, validation->course, how, error);
    if (jittered == NULL)
        return NULL;
    validation->noise = course_error(jittered, NULL);

    TimeRange span = {replay_start(scenario->trace), find_last_start(scenario->trace)};
    gint64 step_s = choose_step_s(span);
    g_autofree gint64 *waits_s = replay_in_steps(scenario, span, step_s, how, error);
    if (waits_s == NULL)
        return NULL;
    validation->restart_s = (double)step_s;
    validation->restarted = course_of_waits(replay, waits_s);
    validation->restarted_error = course_error(validation->restarted, NULL);
    return g_steal_pointer(&validation);
}
