/* What is kept of the replays of one scenario: the whole of the plain one, and 12 bytes a job of each. */
#pragma once

#include "analysis/summary.h"

#include <gpusim/compare.h>

enum {
    MAX_REPLICATES = 1000
};

/* All zero for a job that takes no part. */
typedef struct {
    guint32 wait_s;
    guint32 wait_in_window_s;
    guint32 run_s : 27;
    guint8 state : 3;      /* a RunState */
    guint8 takes_part : 1; /* it is measured, or would be had it not started before the window */
    guint8 is_measured : 1;
} Outcome;

typedef struct {
    Outcome *outcomes; /* one for each job */
    GpusimSummary *summary;
    Bitset *whole_gpu_jobs;
} Replicate;

/* The jobs that keep whole GPUs where others get slices or shares. The caller frees the set. */
Bitset *find_whole_gpu_jobs(const GpusimSchedule *schedule);

struct GpusimReplicates {
    guint count;
    guint32 seed;
    char *policy; /* its spec */
    GpusimSchedule *schedule;
    Replicate *each;
    GPtrArray *other_models; /* of GpusimReplicates: the scenario under each alternative of its fitted file */
    GpusimCluster *own_cluster; /* in those; else NULL */
};

/* gpusim_compare() of replicates that match. Without `resamples`, verdicts cover these very jobs only. */
GpusimComparison *compare_replicates(const GpusimReplicates *baseline, const GpusimReplicates *changed,
                                     gboolean resamples);
