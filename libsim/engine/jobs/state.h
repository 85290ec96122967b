/* What the files of this folder share. */
#pragma once

#include "base/heap.h"
#include "base/pool.h"
#include "engine/jobs/replay.h"

/* Of events at one instant, ends come first. An event's subject is an entry's index, but for the last kind.
 */
typedef enum {
    EVENT_END,
    EVENT_OVERRUN, /* of a prediction */
    EVENT_CANCEL,
    EVENT_ELIGIBLE,
    EVENT_DELAY_OVER,
} EventKind;

typedef struct Accrual Accrual;
typedef struct Sharing Sharing;
typedef struct Dependencies Dependencies;

/* Hears of each run that ends, while that still has its record. */
typedef struct {
    void (*ended)(gpointer data, const RunningJob *running);
    gpointer data;
} EndListener;

struct Jobs {
    Heap events;
    Heap outages; /* that will kill jobs; their subjects are nodes */
    QueueEntry *next_arrival;
    Pool records;         /* of RunningJob */
    GPtrArray *suspended; /* likewise */
    EndListener listener;

    /* Each of these is NULL unless the replay needs it. */
    RunningJobs *by_end;
    Accrual *accrual;
    Sharing *sharing;
    Dependencies *dependencies;
};

static inline void expect_event(Replay *replay, EventKind kind, gint64 time, const QueueEntry *entry)
{
    heap_push(&replay->jobs->events, (Event){time, kind, (guint32)(entry - replay->admission->entries)});
}
