/* Preemption: who may displace whom, and choosing the victims. */
#pragma once

#include "engine/jobs/replay.h"

/* As gpusim_pass_preempt(). `lag_s` is as for start_waiting_job(). */
gboolean preempt_for(Replay *replay, const QueueEntry *entry, gint32 lag_s);

/* On nodes that the job could use. If it does not, no amount of waiting lets it preempt. */
gboolean outranks_a_running_job(Replay *replay, const QueueEntry *entry);
