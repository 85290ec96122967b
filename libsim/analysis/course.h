/* The course of the waits: recorded and replayed waiting by period of submission, and the error over time. */
#pragma once

#include "model/schedule.h"

enum {
    PERIODS_PER_WINDOW = 14
};

/* The jobs that were submitted in one period and really ran. The times are sums over them. */
typedef struct {
    double jobs;
    double recorded_s;
    double replayed_s; /* a job that the replay refuses or never starts is given its recorded wait here */
    double lost_s;     /* and is charged here with that wait, or with the course's `loss_s` if that is more */
} Period;

/* A trace of eight weeks or more has periods of a day, and so a window of two weeks. A shorter trace has
 * shorter periods, so that a window is about a quarter of it, or holds about a hundred jobs if that is more.
 * All but the sums depends on the trace alone. */
typedef struct {
    gint64 from, period_s;
    gint64 window_start; /* the trace's */
    guint count;
    guint warm_up;  /* how many periods are not scored, while a long replay builds up its queue and usage */
    double floor_s; /* a mean wait below this is too short to matter */
    double loss_s;  /* the least that a lost job is charged: the mean recorded wait, or the floor */
    Period periods[];
} Course;

/* With all sums zero. The caller frees a course with g_free(). */
Course *course_new(const GpusimTrace *trace);

/* Counts a job that was submitted inside the trace's window and really ran, with the run that a replay gave
 * it. Other jobs are passed over. */
void course_add(Course *course, const Job *job, const GpusimSchedule *schedule, const Run *run);

/* The wait of a run that started, to set beside a recorded one. A requeued job's record is of its last run,
 * but no record shows a policy's stops, so the waits between those add up. */
double replayed_wait_s(const GpusimSchedule *schedule, const Run *run);

/* With all the jobs of a replay added. */
Course *course_of(const GpusimSchedule *schedule);

/* Times outside the course belong to its first or last period. */
guint course_period_at(const Course *course, gint64 time);

/* The sum of the periods in the window that has this one in its middle, as far as the course has them. */
Period course_window_around(const Course *course, guint period);

/* The longest round length, from a second to a day, that is no longer than this. */
gint64 round_period_s(gint64 most_s);

/* The mean absolute percentage error of the moving mean wait, as a fraction; NAN without jobs. A window's
 * error is taken against the floor if its recorded mean is below that.
 *
 * `chosen` has a flag for each period, and windows then run over the chosen periods alone, as if those
 * followed each other. NULL chooses all periods after the warm-up. */
double course_error(const Course *course, const gboolean *chosen);

/* The same error of a guess that needs no model: each window has the recorded mean wait of the one before. */
double course_naive_error(const Course *course);
