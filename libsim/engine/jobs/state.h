/* What the files of this folder share. */
#pragma once

#include "base/cow-array.h"
#include "base/heap.h"
#include "base/pool.h"
#include "engine/jobs/replay.h"

/* Events at one instant come in this order. An event's subject is an entry's index, but for a delay. */
typedef enum {
    EVENT_END,
    EVENT_OVERRUN, /* of a prediction */
    EVENT_CANCEL,
    EVENT_ELIGIBLE,
    EVENT_SWITCH_WAIT_OVER,
    EVENT_DELAY_OVER,
    EVENT_END_AFTER_PASS, /* it waits for the first pass of its second */
} EventKind;

typedef struct Accrual Accrual;
typedef struct Sharing Sharing;
typedef struct Dependencies Dependencies;

struct Jobs {
    Heap events;
    Heap outages; /* that will kill jobs; their subjects are nodes */
    QueueEntry *next_arrival;
    Pool records;           /* of RunningJob */
    GPtrArray *suspended;   /* likewise */
    EventKind punctual_end; /* the kind of end of a job that has no lag */
    gint64 fruitless_stops; /* the sum of those of each job */
    CowArray back_off_ends; /* by job: until when it evicts no more jobs, as a gint64 */

    /* Each of these is NULL unless the replay needs it. */
    RunningJobs *by_end;
    struct ByService *by_service;
    GArray *stopping; /* the indices of the entries that the policy has stopped, until they leave */
    Accrual *accrual;
    Sharing *sharing;
    Dependencies *dependencies;
    struct Victims *victims;
    GHashTable *array_ages; /* an array's id -> when its first task became eligible */
};

static inline void expect_event(Replay *replay, EventKind kind, gint64 time, const QueueEntry *entry)
{
    heap_push(&replay->jobs->events, (Event){time, kind, replay_index_of(replay, entry)});
}
