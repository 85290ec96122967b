/* What becomes of a job whose run a policy, preemption or an outage has ended. */
#pragma once

#include "engine/jobs/running.h"

/* For such a job that has left its nodes. Returns whether it goes back into the queue. */
gboolean requeue_job(Replay *replay, const RunningJob *running);

/* Whether preemption or an outage would requeue the job, and not cancel it. */
gboolean slurm_would_requeue(const Replay *replay, const QueueEntry *entry);
