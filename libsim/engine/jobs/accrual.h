/* Accrual limits, such as MaxJobsAccrue. An eligible job gains age only from when it has one of a limit's
 * slots. It can start without one. Slots go to the jobs in their order of submission.
 *
 * Slurm tests only one such limit: the smallest that the job's QOS sets, else the smallest of the user's
 * association, else the nearest account's GrpJobsAccrue. Each task of an array counts.
 *
 * Each function takes a job's first entry, and does nothing in a replay without such limits. */
#pragma once

#include "engine/jobs/state.h"

/* NULL if no accrual limit can make a difference. */
Accrual *accrual_new(const Replay *replay);
Accrual *accrual_copy(const Replay *copy, const Replay *original);
void accrual_free(Accrual *accrual);

/* For a job that is eligible, or lacks only its array's throttle. `since` is when it would begin to age
 * without limits. Returns when it does, or NOT_AGEING. A second call for the same wait only repeats the
 * answer. */
gint64 accrual_join(Replay *replay, const QueueEntry *entry, gint64 since);

/* For a job that starts or is cancelled. Its slot goes to the next job. */
void accrual_leave(Replay *replay, const QueueEntry *entry);

/* Tells the queue of the jobs that have got a slot. That ends its walks, so it must wait until the pass is
 * over. */
void accrual_update_queue(Replay *replay);

/* The limit that keeps the job from gaining age, or NULL. */
const Check *accrual_find_limit(const Replay *replay, const QueueEntry *entry);
