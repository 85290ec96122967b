/* The record of a running job. */
#pragma once

#include "engine/jobs/replay.h"

struct RunningJob {
    QueueEntry *entry;
    Run *run;
    Span span; /* until its limit */

    /* Where GPUs are shared, a job's clock may run slow. */
    double slowdown;
    gint64 since;
    double work_left_s, limit_left_s; /* at `since`, in seconds at full speed */
    gint64 deadline;                  /* it ends by then, however far it has got */
    double busy;                      /* the share of its time that it keeps a GPU busy */
    gboolean is_crowded;              /* since `since`, another job is on one of its GPUs */
    gboolean is_cut_short;            /* a what-if leaves it too little time even on its own */

    double pace;     /* the seconds of `work_left_s` for each of the trace's run time */
    double length_s; /* `work_left_s` at its start, if it has checkpoints */

    gint64 unplanned_s;     /* the part of its limit that `span` leaves out, as long as a prediction stands */
    gint32 lag_s;           /* from its end until its nodes are free */
    PreemptMode preempted;  /* how, or 0 */
    gboolean has_lost_node; /* an outage stops it, in that way */
    gboolean is_stopping;   /* the policy does */
    gboolean is_booting;    /* it waits for its nodes to boot, until what its run has as the end */
    gint64 grace_end;       /* 0 until it is chosen for eviction */
    Amount *lent;           /* while suspended: for each node, the CPUs that it gave up */
    gint64 suspended_at;
};

/* How a run ends that is stopped before its time. */
static inline RunState stopped_state(const RunningJob *running)
{
    return running->has_lost_node ? RUN_NODE_FAIL : RUN_PREEMPTED;
}

/* Sets when the job will end. */
void expect_end(Replay *replay, RunningJob *running, gint64 end);

/* Moves the time at which plans expect the job to end. */
void move_span(Replay *replay, RunningJob *running, gint64 until);

/* Sets `amounts` to what the job holds on one of its nodes, or to just its CPUs. */
void amounts_held(const Replay *replay, const RunningJob *running, guint node, gboolean cpus_only,
                  Amount *amounts);

/* The running jobs in order of planned end. A replay keeps no such list until somebody asks for it. */
RunningJobs *list_running_jobs(Replay *replay);
void enlist_running_job(Replay *replay, const RunningJob *running);
void delist_running_job(Replay *replay, const RunningJob *running);

/* Goes through that list, from a `*number` of 0 until NULL: all of it, or only the jobs on some of `nodes`.
 */
RunningJob *next_running_job(Replay *replay, const Bitset *nodes, guint *number);

/* A new array of the copy's RunningJobs for these of the original's. */
GPtrArray *running_jobs_in_copy(const Replay *copy, const Replay *original, const GPtrArray *jobs);
