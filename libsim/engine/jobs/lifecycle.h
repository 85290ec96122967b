/* A job's life on its nodes: starting, holding resources, ending. */
#pragma once

#include "engine/jobs/running.h"

typedef struct {
    gint64 time; /* now, or earlier for a job that was running when the replay began */
    gint64 limit_s, planned_s;
    gint32 lag_s; /* from the job's end until its nodes are free */
    gint64 ready; /* as wake_nodes() returned it, or ALREADY */
} Start;

void start_job(Replay *replay, QueueEntry *entry, const Placement *placement, Start start);

/* Starts a job from the queue, now. */
void start_waiting_job(Replay *replay, const QueueEntry *entry, const Placement *placement, gint32 lag_s);

/* Boots those of the nodes that are off. Returns when the job can begin on them, or ALREADY. */
gint64 wake_nodes(Replay *replay, const QueueEntry *entry, const Placement *placement);

/* The job begins now. As in Slurm, its start is reset, and its limit counts from there. */
void finish_boot(Replay *replay, RunningJob *running);

/* When a job's predicted run time is over: if it still runs, plans go by its limit from now on. */
void check_overrun(Replay *replay, QueueEntry *entry);

void end_job(Replay *replay, QueueEntry *entry);

/* The first time from `time` on at which a controller with timers checks its running jobs. */
gint64 next_job_check(const Replay *replay, gint64 time);
