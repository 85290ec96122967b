/* Stopping a running job because the policy says so. */
#pragma once

#include "engine/jobs/running.h"

/* Whether the job is at work, and nothing has told it to leave yet. */
gboolean can_be_stopped(const Replay *replay, const QueueEntry *entry);

/* Stops such a job, with its other components. Returns whether it has left its nodes and waits again;
 * otherwise it saves its work first. */
gboolean stop_job(Replay *replay, const QueueEntry *entry);

/* Goes through the jobs that are saving their work, from a `place` of 0 until NULL. */
const RunningJob *get_stopping_job(const Replay *replay, guint place);
