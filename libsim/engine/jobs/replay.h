/* The services of one replay, which the layers from here up work with. */
#pragma once

#include "engine/planner/planner.h"
#include "engine/queue/queue.h"
#include "engine/requests/admission.h"
#include "engine/resources/power.h"

typedef struct Jobs Jobs;
typedef struct Archive Archive;

/* How the policy hears of jobs outside its passes. Each callback may be NULL. */
typedef struct {
    /* Of a run that ends, while that still has its record. */
    void (*ended)(GpusimPass *pass, const RunningJob *running);
    /* Of an entry that is about to join the queue, and that keeps this rank there. */
    double (*rank)(GpusimPass *pass, const QueueEntry *entry, gint64 limit_s, double priority);
    GpusimPass *pass;
} Listener;

/* How many jobs there are in each state. */
typedef struct {
    gint64 queued, placed, ended;
    double put_off_s; /* that jobs waited outside the queue, for a limit on submitted jobs */
} JobCounts;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    const GpusimSetup *setup;
    GpusimSchedule *schedule;

    const Layout *layout;
    Admission *admission;
    Occupancy *occupancy;
    NodeCalendar *calendar;
    Power *power; /* NULL unless the cluster saves power */
    Priority *priority;
    Queue *queue;
    Planner *planner;
    Jobs *jobs;
    Archive *archive; /* NULL unless the replay may be copied */
    Listener listener;
    JobCounts counts;

    gint64 now;
    GpusimChanges changes; /* what has happened since the last pass; whoever causes it adds to this */
} Replay;

static inline const Job *replay_job(const Replay *replay, const QueueEntry *entry)
{
    return trace_job(replay->trace, entry->job);
}

static inline guint32 replay_index_of(const Replay *replay, const QueueEntry *entry)
{
    return (guint32)(entry - replay->admission->entries);
}

static inline Run *replay_run(const Replay *replay, const QueueEntry *entry)
{
    return &replay->schedule->runs[entry->job];
}

static inline const Client *replay_client(const Replay *replay, const QueueEntry *entry)
{
    return clients_get(&replay->admission->clients, entry->client);
}

/* Where jobs can be preempted, Slurm's backfill fits a job of a NoReserve QOS as if it lasted a minute. */
static inline gboolean replay_ignores_plans(const Replay *replay, const QueueEntry *entry)
{
    if (!replay->setup->preempts || !replay->setup->release.schedules)
        return FALSE;
    const Qos *qos = replay_client(replay, entry)->qos;
    return qos != NULL && (qos->flags & QOS_NO_RESERVE);
}
