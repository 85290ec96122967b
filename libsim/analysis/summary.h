/* Summing up a set of runs. */
#pragma once

#include "analysis/waits.h"

#include <gpusim/summary.h>

typedef struct {
    double mean, p50, p90, p99, max;
} Distribution;

/* Reorders the values. Of none, every figure is NAN. */
Distribution distribution_of(double *values, gsize count);

/* A job that an outage has killed counts only as that. */
static inline gboolean run_was_preempted(const Run *run)
{
    return !run->lost_node && (run->state == RUN_PREEMPTED || run->earlier != 0);
}

/* Of those jobs, one that preemption or a stop has ended for good or left with none of its work. */
static inline gboolean run_lost_all(const Run *run)
{
    return !run->lost_node && (run->state == RUN_PREEMPTED || run->lost_all);
}

/* Jain's index of the share of their jobs' turnaround that each user spends running: 1 if it is the same for
 * all, and 1/n if only one of n is served. Users without jobs do not count, and of none it is NAN. */
double fairness_of(const Service *users, gsize count);

/* As gpusim_summary_get(), but means include the waiting after the end of the window. Rules go by these, or a
 * short window would keep any rule on a mean. */
double summary_get_with_whole_waits(const GpusimSummary *summary, const char *metric);

/* How many of its jobs are shut out. */
gsize summary_count_shut_out(const GpusimSummary *summary);

/* Summarises the runs with these indices, or with NULL the first `count`. Utilisation is a part of
 * `whole`'s, which is NULL for the summary of all runs. */
GpusimSummary *summarize_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                              const char *name, const GpusimSummary *whole);

/* The metrics of a whole schedule that only comparisons and rules need, until NULL. */
extern const char *const further_metrics[];

/* As gpusim_summarize(), with those too. */
GpusimSummary *summarize_further(const GpusimSchedule *schedule);
