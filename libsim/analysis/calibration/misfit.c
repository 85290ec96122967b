#include "analysis/calibration/misfit.h"

#include "analysis/course.h"
#include "analysis/validation.h"

#include <math.h>

enum {
    PERIODS_PER_WEEK = PERIODS_PER_WINDOW / 2,
    HELD_OUT_ONE_IN = 4
};

/* The course of the waits alone can be matched for the wrong reasons, so the misfit adds who waited, and
 * when. */
#define WEIGHT_OF_PERIODS 0.3
#define WEIGHT_OF_JOBS 0.3
#define WEIGHT_OF_USERS 0.15

static gboolean is_held_out(guint period)
{
    return period / PERIODS_PER_WEEK % HELD_OUT_ONE_IN == HELD_OUT_ONE_IN - 2;
}

static double error_on(const Course *course, gboolean held_out)
{
    g_autofree gboolean *chosen = g_new(gboolean, course->count);
    for (guint i = 0; i < course->count; i++)
        chosen[i] = i >= course->warm_up && is_held_out(i) == held_out;
    return course_error(course, chosen);
}

/* Sums of absolute differences, each as a share of the sum of what was recorded. */
typedef struct {
    double of_periods, of_jobs, of_users;
} Gaps;

static Gaps find_gaps(const GpusimSchedule *schedule, const Course *course, gboolean on_all_weeks)
{
    const GpusimTrace *trace = schedule->trace;
    g_autofree double *by_user = g_new0(double, names_count(trace->names) + 1);
    Gaps gaps = {0};
    double recorded_s = course->floor_s;
    double magnitudes = 1;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        const Run *run = &schedule->runs[i];
        if (!run_is_compared(trace, run, job) ||
            (!on_all_weeks && is_held_out(course_period_at(course, job->submit))))
            continue;
        double real_s = (double)MAX(0, job->start - job->eligible);
        double replayed_s = (double)MAX(0, run->start - run->eligible);
        recorded_s += real_s;
        by_user[job->user] += replayed_s - real_s;
        magnitudes += log1p(real_s / course->floor_s);
        gaps.of_jobs += fabs(log1p(replayed_s / course->floor_s) - log1p(real_s / course->floor_s));
    }
    for (guint i = 0; i < course->count; i++)
        if (on_all_weeks || !is_held_out(i))
            gaps.of_periods += fabs(course->periods[i].replayed_s - course->periods[i].recorded_s) +
                               course->periods[i].lost_s;
    for (Name user = 0; user <= names_count(trace->names); user++)
        gaps.of_users += fabs(by_user[user]);
    return (Gaps){gaps.of_periods / recorded_s, gaps.of_jobs / magnitudes, gaps.of_users / recorded_s};
}

double find_misfit(const GpusimSchedule *schedule, gboolean on_all_weeks)
{
    g_autofree Course *course = course_of(schedule);
    Gaps gaps = find_gaps(schedule, course, on_all_weeks);
    for (guint i = 0; i < course->count && !on_all_weeks; i++)
        if (is_held_out(i)) /* so that a window joins no weeks that lie apart, whose errors might cancel */
            course->periods[i] = (Period){0};
    return fmax(0, course_error(course, NULL)) + WEIGHT_OF_PERIODS * gaps.of_periods +
           WEIGHT_OF_JOBS * gaps.of_jobs + WEIGHT_OF_USERS * gaps.of_users;
}

GpusimMatch find_match(const GpusimSchedule *schedule)
{
    g_autofree Course *course = course_of(schedule);
    g_autoptr(GpusimValidation) validation = gpusim_validate(schedule, NULL);
    return (GpusimMatch){
        .size = sizeof(GpusimMatch),
        .verdict = gpusim_validation_get_verdict(validation),
        .error = course_error(course, NULL),
        .chosen_error = error_on(course, FALSE),
        .held_out_error = error_on(course, TRUE),
        .mean_wait_s = gpusim_validation_get(validation, "simulated.mean"),
        .recorded_mean_wait_s = gpusim_validation_get(validation, "recorded.mean"),
    };
}
