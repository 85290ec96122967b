#include "analysis/course.h"

#include "base/duration.h"

#include <math.h>

enum {
    FEWEST_WINDOWS = 4,
    FEWEST_JOBS_IN_WINDOW = 100, /* on average: the mean wait of fewer is mostly chance */
    MOST_PERIODS = 10000,
    /* The first of so many parts of the jobs may be stragglers, submitted long before the trace begins. */
    STRAGGLERS_ONE_IN = 200,
    WARM_UP_S = 28 * DAY_S,
    SHORTEST_WITH_WARM_UP_S = 4 * WARM_UP_S,
    /* The floor is a hundredth of the span of the submissions, within these bounds. */
    LEAST_FLOOR_S = MINUTE_S,
    MOST_FLOOR_S = 5 * MINUTE_S,
};

gint64 round_period_s(gint64 most_s)
{
    static const gint64 lengths_s[] = {DAY_S, 43200, 28800, 21600, 14400, 10800, 7200, HOUR_S, 1800,
                                       1200,  900,   600,   300,   180,   120,   60,   30,     20,
                                       15,    10,    7,     5,     4,     3,     2};
    for (gsize i = 0; i < G_N_ELEMENTS(lengths_s); i++)
        if (lengths_s[i] <= most_s)
            return lengths_s[i];
    return 1;
}

static TimeRange find_submissions(const GpusimTrace *trace)
{
    guint count = trace->jobs->len;
    if (count == 0)
        return (TimeRange){0, 0};
    gint64 from =
        MAX(trace->window_start, trace_job(trace, trace->by_submit[count / STRAGGLERS_ONE_IN])->submit);
    return (TimeRange){from, MAX(from, trace_job(trace, trace->by_submit[count - 1])->submit)};
}

static gboolean has_recorded_wait(const Job *job)
{
    return job_ended(job) && job->start != GPUSIM_NO_TIME && job->eligible != GPUSIM_NO_TIME;
}

static double recorded_wait_s(const Job *job)
{
    return (double)MAX(0, job->start - job->eligible);
}

static double find_mean_recorded_s(const GpusimTrace *trace)
{
    double sum_s = 0;
    guint count = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        if (has_recorded_wait(trace_job(trace, i))) {
            sum_s += recorded_wait_s(trace_job(trace, i));
            count++;
        }
    }
    return sum_s / MAX(1, count);
}

static gint64 choose_period_s(gint64 span_s, guint jobs)
{
    gint64 window_s =
        MAX(span_s / FEWEST_WINDOWS, span_s * FEWEST_JOBS_IN_WINDOW / MAX(FEWEST_JOBS_IN_WINDOW, jobs));
    return MAX(round_period_s(window_s / PERIODS_PER_WINDOW), span_s / MOST_PERIODS + 1);
}

Course *course_new(const GpusimTrace *trace)
{
    TimeRange submissions = find_submissions(trace);
    gint64 span_s = submissions.to - submissions.from;
    gint64 period_s = choose_period_s(span_s, trace->jobs->len);
    guint count = (guint)(span_s / period_s) + 1;
    Course *course = g_malloc0(sizeof(Course) + count * sizeof(Period));
    course->from = submissions.from;
    course->period_s = period_s;
    course->count = count;
    course->floor_s = CLAMP((double)span_s / 100, LEAST_FLOOR_S, MOST_FLOOR_S);
    course->loss_s = MAX(course->floor_s, find_mean_recorded_s(trace));
    course->window_start = trace->window_start;
    /* A late straggler must not make a warm-up of a short trace. */
    if (span_s >= SHORTEST_WITH_WARM_UP_S &&
        trace_job(trace, trace->by_submit[(gsize)trace->jobs->len / 4 * 3])->submit >=
            submissions.from + WARM_UP_S)
        course->warm_up = (guint)(WARM_UP_S / period_s);
    return course;
}

guint course_period_at(const Course *course, gint64 time)
{
    return time <= course->from ? 0 : (guint)MIN((time - course->from) / course->period_s, course->count - 1);
}

double replayed_wait_s(const GpusimSchedule *schedule, const Run *run)
{
    const Attained *before = attained_before(schedule, run);
    return (double)(MAX(0, run->start - run->eligible) + (before->by_policy ? before->waited_s : 0));
}

void course_add(Course *course, const Job *job, const GpusimSchedule *schedule, const Run *run)
{
    gboolean is_lost = run->state == RUN_REJECTED || run->state == RUN_NEVER_STARTED;
    if (job->submit < course->window_start || !has_recorded_wait(job) || !(is_lost || run_started(run)))
        return;
    Period *period = &course->periods[course_period_at(course, job->submit)];
    period->jobs++;
    period->recorded_s += recorded_wait_s(job);
    period->replayed_s += is_lost ? recorded_wait_s(job) : replayed_wait_s(schedule, run);
    period->lost_s += is_lost ? MAX(recorded_wait_s(job), course->loss_s) : 0;
}

Course *course_of(const GpusimSchedule *schedule)
{
    const GpusimTrace *trace = schedule->trace;
    Course *course = course_new(trace);
    for (guint i = 0; i < trace->jobs->len; i++)
        course_add(course, trace_job(trace, i), schedule, &schedule->runs[i]);
    return course;
}

static Period add_up(const Period *periods, guint count)
{
    Period sum = {0};
    for (guint i = 0; i < count; i++) {
        sum.jobs += periods[i].jobs;
        sum.recorded_s += periods[i].recorded_s;
        sum.replayed_s += periods[i].replayed_s;
        sum.lost_s += periods[i].lost_s;
    }
    return sum;
}

Period course_window_around(const Course *course, guint period)
{
    guint first = MAX(period, PERIODS_PER_WINDOW / 2) - PERIODS_PER_WINDOW / 2;
    return add_up(course->periods + first, MIN(course->count, period + PERIODS_PER_WINDOW / 2) - first);
}

static double error_of(const Course *course, Period window)
{
    return (fabs(window.replayed_s - window.recorded_s) + window.lost_s) /
           MAX(window.recorded_s, course->floor_s * window.jobs);
}

double course_error(const Course *course, const gboolean *chosen)
{
    g_autofree Period *periods = g_new(Period, course->count);
    guint count = 0;
    for (guint i = 0; i < course->count; i++)
        if (chosen != NULL ? chosen[i] : i >= course->warm_up)
            periods[count++] = course->periods[i];

    guint width = MIN(count, PERIODS_PER_WINDOW);
    double sum = 0;
    guint windows = 0;
    for (guint first = 0; first + width <= count; first++) {
        Period window = add_up(periods + first, width);
        if (window.jobs == 0)
            continue;
        sum += error_of(course, window);
        windows++;
    }
    return windows > 0 ? sum / windows : NAN;
}

double course_naive_error(const Course *course)
{
    double sum = 0;
    guint windows = 0;
    for (guint first = MAX(course->warm_up, PERIODS_PER_WINDOW); first + PERIODS_PER_WINDOW <= course->count;
         first++) {
        Period before = add_up(course->periods + first - PERIODS_PER_WINDOW, PERIODS_PER_WINDOW);
        Period window = add_up(course->periods + first, PERIODS_PER_WINDOW);
        if (window.jobs == 0 || before.jobs == 0)
            continue;
        window.replayed_s = window.jobs * before.recorded_s / before.jobs;
        window.lost_s = 0;
        sum += error_of(course, window);
        windows++;
    }
    return windows > 0 ? sum / windows : NAN;
}
