/* What checkpoints cost a run, and how much of its work they keep. */
#pragma once

#include "engine/jobs/running.h"

/* Whether any job of the replay may have checkpoints. */
static inline gboolean checkpoints_may_exist(const Replay *replay)
{
    return replay->trace->paces != NULL || replay->setup->checkpoint.kind != CHECKPOINT_UNSTATED;
}

/* Lengthens a run that begins by the time to restore its work, and by its saves. */
void checkpoints_add_costs(Replay *replay, RunningJob *running);

/* How long the job would take to save its work if it were told to stop now; 0 if it would not save. */
gint64 checkpoints_time_to_save_s(const Replay *replay, const RunningJob *running);

/* For a run that has been stopped and ends now: sets how much of it was wasted, and returns the work that it
 * has saved, in seconds of the trace's run time. */
double checkpoints_settle(const Replay *replay, const RunningJob *running);
