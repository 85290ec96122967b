/* A replay with the tried jobs that goes only far enough to tell what becomes of one of them. */
#pragma once

#include "engine/tryout/refusals.h"

#include <gpusim/schedule.h>

enum {
    PASS_DELAY_S = 120 /* by then Slurm's main and backfill passes have both seen a job that fits */
};

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    const GpusimPolicy *policy;
    GpusimSimulateOptions options;
    guint job_count;       /* of a replay, with the tasks of tried arrays */
    gboolean *is_rejected; /* for each tried job; such a job takes no part */
} Prober;

/* The trace with all its tried jobs, of which that at `index` has `line` for its options. It is freed with
 * trace_extension_free(). */
GpusimTrace *extend_with_tried(const Prober *prober, guint index, const char *line, Tasks *tasks);

typedef struct {
    Refusal refusal;
    gint64 wait_s; /* NEVER if it has not started within the time allowed */
} Probe;

/* The caller frees the refusal's texts with refusal_clear(). */
gboolean probe_job(const Prober *prober, guint index, const char *line, gint64 longest_wait_s, Probe *probe,
                   GError **error);
