#include "analysis/validation.h"

#include "analysis/groups.h"
#include "base/duration.h"
#include "base/sized.h"

#include <math.h>
#include <string.h>

static const gint64 margins_s[MARGINS] = {5, 30, 300, HOUR_S};

#define AT(member) offsetof(GpusimValidation, member)

static const struct {
    const char *name;
    gsize offset;
} metrics[] = {
    {"jobs.compared", AT(compared)},
    {"jobs.missed", AT(missed)},
    {"jobs.queued", AT(queued)},
    {"recorded.mean", AT(recorded.mean)},
    {"recorded.p50", AT(recorded.p50)},
    {"recorded.p90", AT(recorded.p90)},
    {"recorded.p99", AT(recorded.p99)},
    {"recorded.max", AT(recorded.max)},
    {"simulated.mean", AT(simulated.mean)},
    {"simulated.p50", AT(simulated.p50)},
    {"simulated.p90", AT(simulated.p90)},
    {"simulated.p99", AT(simulated.p99)},
    {"simulated.max", AT(simulated.max)},
    {"gap.mean", AT(gap.mean)},
    {"gap.p50", AT(gap.p50)},
    {"gap.p90", AT(gap.p90)},
    {"gap.p99", AT(gap.p99)},
    {"gap.max", AT(gap.max)},
    {"within.5s", AT(within[WITHIN_5_S])},
    {"within.30s", AT(within[WITHIN_30_S])},
    {"within.5m", AT(within[WITHIN_5_MIN])},
    {"within.1h", AT(within[WITHIN_1_H])},
    {"error.replay", AT(error)},
    {"error.noise", AT(noise)},
    {"error.naive", AT(naive_error)},
    {"error.restarted", AT(restarted_error)},
    {"error.window", AT(window_s)},
    {"error.floor", AT(floor_s)},
    {"error.restart_every", AT(restart_s)},
};

/* Compares the runs with these indices, or with NULL the first `count`, and adds them to the course. */
static GpusimValidation *compare_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                                      const char *name, Course *course)
{
    const GpusimTrace *trace = schedule->trace;
    GpusimValidation *validation = g_new0(GpusimValidation, 1);
    g_autofree double *recorded = g_new(double, 3 * count + 1);
    double *simulated = recorded + count;
    double *gaps = simulated + count;
    gsize compared = 0;
    for (gsize i = 0; i < count; i++) {
        const Run *run = &schedule->runs[indices != NULL ? indices[i] : i];
        const Job *job = trace_job(trace, indices != NULL ? indices[i] : i);
        course_add(course, job, schedule, run);
        validation->missed += job_ended(job) && job->submit >= trace->window_start &&
                              (run->state == RUN_REJECTED || run->state == RUN_NEVER_STARTED);
        if (!run_is_compared(trace, run, job))
            continue;
        gint64 gap = ABS(run->start - job->start);
        recorded[compared] = (double)MAX(0, job->start - job->eligible);
        simulated[compared] = replayed_wait_s(schedule, run);
        validation->queued += recorded[compared] > QUEUED_S;
        gaps[compared++] = (double)gap;
        for (gsize margin = 0; margin < MARGINS; margin++)
            validation->within[margin] += gap <= margins_s[margin];
    }
    validation->name = g_strdup(name);
    validation->compared = (double)compared;
    validation->recorded = distribution_of(recorded, compared);
    validation->simulated = distribution_of(simulated, compared);
    validation->gap = distribution_of(gaps, compared);
    for (gsize margin = 0; margin < MARGINS; margin++)
        validation->within[margin] = compared > 0 ? validation->within[margin] / (double)compared : NAN;
    validation->noise = validation->naive_error = validation->restarted_error = validation->restart_s = NAN;
    validation->window_s = (double)(course->period_s * MIN(course->count, PERIODS_PER_WINDOW));
    validation->floor_s = course->floor_s;
    return validation;
}

static GpusimValidation *validate_whole(const GpusimSchedule *schedule)
{
    Course *course = course_new(schedule->trace);
    GpusimValidation *validation = compare_runs(schedule, NULL, schedule->trace->jobs->len, "", course);
    validation->course = course;
    validation->error = course_error(course, NULL);
    validation->naive_error = course_naive_error(course);
    return validation;
}

/* A group is judged on the periods in which it has jobs. `course` is room to work in. */
static GpusimValidation *validate_group(const GpusimSchedule *schedule, const Group *group, Course *course)
{
    memset(course->periods, 0, course->count * sizeof(Period));
    GpusimValidation *validation =
        compare_runs(schedule, (const guint32 *)group->runs->data, group->runs->len, group->name, course);
    g_autofree gboolean *has_jobs = g_new(gboolean, course->count);
    for (guint i = 0; i < course->count; i++)
        has_jobs[i] = course->periods[i].jobs > 0;
    validation->error = course_error(course, has_jobs);
    return validation;
}

gboolean check_recorded_starts(const GpusimTrace *trace, GError **error)
{
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->start != GPUSIM_NO_TIME)
            return TRUE;
    return fail(
        error,
        "the trace has no recorded starts to compare with; make one with: "
        "sacct -a -X -D -P -S now-30days -o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,"
        "Elapsed,Timelimit,State,ReqTRES,AllocTRES,NodeList,Constraints,SubmitLine");
}

GpusimValidation *gpusim_validate(const GpusimSchedule *schedule, GError **error)
{
    return check_recorded_starts(schedule->trace, error) ? validate_whole(schedule) : NULL;
}

GPtrArray *gpusim_validate_by(const GpusimSchedule *schedule, const char *key, GError **error)
{
    g_autoptr(GArray) groups = group_runs(schedule, key, error);
    if (groups == NULL)
        return NULL;
    GPtrArray *validations = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_validation_free);
    g_autofree Course *course = course_new(schedule->trace);
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_add(validations, validate_group(schedule, &g_array_index(groups, Group, i), course));
    return validations;
}

void gpusim_validation_free(GpusimValidation *validation)
{
    if (validation == NULL)
        return;
    g_free(validation->name);
    g_free(validation->course);
    g_free(validation->restarted);
    g_free(validation);
}

const char *gpusim_validation_get_name(const GpusimValidation *validation)
{
    return validation->name;
}

const char *gpusim_validation_metric_name(guint index)
{
    return index < G_N_ELEMENTS(metrics) ? metrics[index].name : NULL;
}

double gpusim_validation_get(const GpusimValidation *validation, const char *metric)
{
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        if (strcmp(metrics[i].name, metric) == 0)
            return G_STRUCT_MEMBER(double, validation, metrics[i].offset);
    return NAN;
}

static double mean_of(double sum_s, double jobs)
{
    return jobs > 0 ? sum_s / jobs : NAN;
}

gboolean gpusim_validation_get_period(const GpusimValidation *validation, gsize index, GpusimPeriod *period)
{
    const Course *course = validation->course;
    if (course == NULL || index >= course->count)
        return FALSE;
    Period own = course->periods[index];
    Period window = course_window_around(course, (guint)index);
    Period restarted = validation->restarted != NULL
                           ? course_window_around(validation->restarted, (guint)index)
                           : (Period){0};
    GpusimPeriod whole = {
        .size = sizeof whole,
        .from = course->from + (gint64)index * course->period_s,
        .to = course->from + (gint64)(index + 1) * course->period_s,
        .jobs = (gint64)own.jobs,
        .is_warm_up = index < course->warm_up,
        .recorded_s = mean_of(own.recorded_s, own.jobs),
        .simulated_s = mean_of(own.replayed_s, own.jobs),
        .moving_recorded_s = mean_of(window.recorded_s, window.jobs),
        .moving_simulated_s = mean_of(window.replayed_s, window.jobs),
        .moving_restarted_s = mean_of(restarted.replayed_s, restarted.jobs),
    };
    sized_copy(period, &whole);
    return TRUE;
}
