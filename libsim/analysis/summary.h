/* Summing up a set of runs. */
#pragma once

#include "model/schedule.h"

#include <gpusim/summary.h>

typedef struct {
    double mean, p50, p90, p99, max;
} Distribution;

/* Reorders the values. Of none, every figure is NAN. */
Distribution distribution_of(double *values, gsize count);

/* Summarises the runs with these indices, or with NULL the first `count`. Utilisation is a part of
 * `whole`'s, which is NULL for the summary of all runs. */
GpusimSummary *summarize_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                              const char *name, const GpusimSummary *whole);
