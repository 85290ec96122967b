/* Summing up a set of runs. */
#pragma once

#include "model/schedule.h"

#include <gpusim/summary.h>

typedef struct {
    double mean, p50, p90, p99, max;
} Distribution;

/* Reorders the values. Of none, every figure is NAN. */
Distribution distribution_of(double *values, gsize count);

/* The time that a job, or several, spent running, and waiting or running. */
typedef struct {
    double run_s, turnaround_s;
} Service;

/* Of a run that started, together with those that were requeued before it. */
static inline Service service_of(const GpusimSchedule *schedule, const Run *run)
{
    Service service = {0};
    for (; run != NULL; run = schedule_earlier_run(schedule, run)) {
        service.run_s += (double)(run->end - run->start);
        service.turnaround_s += (double)(run->end - MIN(run->start, run->eligible));
    }
    return service;
}

static inline void service_add(Service *sum, Service service)
{
    sum->run_s += service.run_s;
    sum->turnaround_s += service.turnaround_s;
}

/* Against the time that the job takes alone, so that running slowly counts against it, and at least 10 s. */
static inline double slowdown_of(const Job *job, double turnaround_s)
{
    return MAX(1, turnaround_s / (double)MAX(job->run_s, 10));
}

static inline gboolean run_was_preempted(const Run *run)
{
    return run->state == RUN_PREEMPTED || run->earlier != 0;
}

/* Jain's index of the share of their jobs' turnaround that each user spends running: 1 if it is the same for
 * all, and 1/n if only one of n is served. Users without jobs do not count, and of none it is NAN. */
double fairness_of(const Service *users, gsize count);

/* Summarises the runs with these indices, or with NULL the first `count`. Utilisation is a part of
 * `whole`'s, which is NULL for the summary of all runs. */
GpusimSummary *summarize_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                              const char *name, const GpusimSummary *whole);
