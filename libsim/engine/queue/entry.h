/* A job as the queue holds it: one entry for each of its partitions, in batches of identical entries. */
#pragma once

#include "engine/resources/shape.h"

#include <gpusim/pass.h>

typedef struct Batch Batch;
typedef struct RunningJob RunningJob;

typedef enum {
    ENTRY_OUTSIDE, /* the job is not eligible yet, runs in another partition, or is over */
    ENTRY_WAITING,
    ENTRY_RUNNING,
} EntryState;

/* What keeps a job out of the queue. */
typedef enum {
    AWAITS_SUBMISSION = 1 << 0,
    AWAITS_TIME = 1 << 1,
    AWAITS_DEPENDENCY = 1 << 2,
    AWAITS_ARRAY_SLOT = 1 << 3,
    AWAITS_NOTHING_MORE = 1 << 4, /* the job is over, or held for good */
} Awaited;

/* All entries lie in one array, in order of submission, so the entries of a job are neighbours. The first of
 * them holds what concerns the whole job. A policy knows an entry as a GpusimJob. */
typedef struct GpusimJob {
    const Shape *shape;
    union {
        const Batch *batch;  /* while it waits */
        RunningJob *running; /* while it runs */
    };
    guint32 job : 26; /* an index into the trace */
    guint32 state : 2;
    guint32 was_put_off : 1;  /* by a limit on submitted jobs */
    guint32 holds_slot : 1;   /* of its array's throttle */
    guint32 is_task : 1;      /* of an array */
    guint32 is_component : 1; /* of a heterogeneous job */
    guint32 client : 27;
    guint32 awaits : 5;
} QueueEntry;

/* The `job` of the two entries that stand before and after all the others. */
enum {
    NO_JOB = (1 << 26) - 1
};

static inline QueueEntry *first_entry_of(const QueueEntry *entry)
{
    while (entry[-1].job == entry->job)
        entry--;
    return (QueueEntry *)entry;
}

static inline QueueEntry *next_job_entry(QueueEntry *entry)
{
    while (entry[1].job == entry->job)
        entry++;
    return entry + 1;
}

/* Neighbouring entries with the same shape, client, time limit and priority, such as the tasks of an array.
 * Only the queue changes a batch. */
struct Batch {
    const Shape *shape;
    QueueEntry *first, *end; /* some between these two may have left */
    guint32 waiting;
    gboolean is_array;
    gint64 limit_s;
    gint64 planned_s; /* the limit, or less if the policy predicts so */
};

static inline gboolean batch_has(const Batch *batch, const QueueEntry *entry)
{
    return entry->state == ENTRY_WAITING && entry->batch == batch;
}
