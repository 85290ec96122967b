/* Preemption: choosing the victims, and ending or suspending them.
 *
 * Both of Slurm's schedulers preempt. Backfill does so on nodes that no earlier plan needs, and the job
 * starts in a later pass. A job that a limit would stop preempts nobody. After evicting, a job evicts nobody
 * more for KillWait + MessageTimeout, even if another job takes the room. A grace time ends at the next check
 * of time limits. A suspended job's cores go only to jobs that may suspend it. */
#pragma once

#include "engine/jobs/replay.h"

/* As gpusim_pass_preempt(), for the nodes and the time of the search. `lag_s` is as for start_waiting_job().
 * `cleared` is set to the nodes of the victims that end at once. */
gboolean preempt_for(Replay *replay, const QueueEntry *entry, const Search *search, gint32 lag_s,
                     Bitset *cleared);
