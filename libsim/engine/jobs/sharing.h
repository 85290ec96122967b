/* The speed of jobs that share GPUs or cores, and how their ends move as neighbours come and go. */
#pragma once

#include "engine/jobs/running.h"

typedef struct Sharing Sharing;

/* NULL unless the policy shares GPUs, a what-if has given jobs shards, or jobs may share cores with more
 * others than they did in the record. */
Sharing *sharing_new(const Replay *replay);
Sharing *sharing_copy(const Replay *copy, const Replay *original);
void sharing_free(Sharing *sharing);

/* Whether no job has a use of its GPUs or a speed of its own. */
gboolean sharing_treats_all_alike(const Replay *replay);

/* Called once a job has taken, or given back, its nodes. */
void sharing_join(Replay *replay, RunningJob *running);
void sharing_leave(Replay *replay, RunningJob *running);

/* Brings a job's speed and end in line with its neighbours. */
void sharing_retime(Replay *replay, RunningJob *running);

/* How long a job's limit would last with this placement, if no neighbour came or went. */
gint64 sharing_stretch(Replay *replay, const QueueEntry *entry, const Placement *placement, gint64 limit_s);

/* Whether a job placed so until a time, and the neighbours that it slows, keep clear of all reservations. */
gboolean sharing_keeps_reservations(Replay *replay, const QueueEntry *entry, const Placement *placement,
                                    gint64 until);
