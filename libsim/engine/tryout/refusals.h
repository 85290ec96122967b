/* Whether Slurm takes a job. A replay takes that on trust for recorded jobs, and does not tell a job that
 * Slurm refuses from one that it leaves pending for ever. */
#pragma once

#include "engine/jobs/replay.h"

/* Where a tried job is among the jobs of a replay. */
typedef struct {
    guint first, count;
} Tasks;

typedef struct {
    char *reason;         /* NULL if the job is accepted and can run */
    gboolean is_rejected; /* at submission; otherwise it pends for ever */
    const char *note;     /* what would make it the other, or NULL */
} Refusal;

static inline void refusal_clear(Refusal *refusal)
{
    g_clear_pointer(&refusal->reason, g_free);
}

/* Before the replay's first instant. `line` has the job's options. */
Refusal judge_request(Replay *replay, Tasks tasks, const char *line);

/* Once the job has arrived: whether it is over a limit on submitted jobs. */
Refusal judge_submission(const Replay *replay, guint job);

/* Whether Slurm needs --partition here. */
gboolean lacks_default_partition(const GpusimCluster *cluster);

/* A value such as gpu:v100:2 with its types of GPU as the cluster spells them. The caller frees it. */
char *respell_gpu_types(const GpusimCluster *cluster, const char *value);
