/* Batches that keep their order for as long as they wait, with an index that finds the next short one. */
#pragma once

#include "engine/accounts/priority.h"
#include "engine/queue/entry.h"

typedef struct Subqueue Subqueue;
typedef struct Barrier Barrier;

/* A batch with what the queue knows about its place. */
typedef struct {
    Batch batch;
    double priority;
    const Barrier *barrier; /* that keeps it further back than its priority would, or NULL */
    PriorityTerms terms;
    guint64 scored_in, merged_in; /* the ordering of the queue for which each was last done */
    Subqueue *subqueue;
    guint slot;
    guint lead; /* it stands where a job would that came so many entries before its first */
} Member;

struct Subqueue {
    const Shape *shape; /* that of all its batches or, if they differ, the least of their class */
    gint64 client;      /* that of all its batches, or -1 if no limit applies to them */
    PriorityTerms last_terms;
    const QueueEntry *last_entry;
    guint place;   /* in the heap of its class */
    gsize waiting; /* entries */
    guint count;   /* of members, including those that are empty and not yet swept */

    /* Members fill the slots from left to right. `shortest_s` is a binary tree with its root at 1, whose
     * leaves are the slots. Each node holds the least planned run time below it. */
    guint capacity, front, end;
    Member **slots;
    gint64 *shortest_s;
};

/* Stands in the tree for a slot with no waiting job. */
#define VACANT G_MAXINT64

/* It is longer than any planned run time. */
#define ANY_LENGTH (VACANT - 1)

Subqueue *subqueue_new(void);
Subqueue *subqueue_new_like(const Subqueue *other); /* with room for its members, and none in it */
void subqueue_free(Subqueue *subqueue);

void subqueue_append(Subqueue *subqueue, Member *member);

/* Must follow a change in a member's planned run time, and the departure of its last entry. */
void subqueue_update(Subqueue *subqueue, const Member *member);

/* The first member from a slot on that waits and is planned to run no longer than so, or NULL. */
Member *subqueue_find(const Subqueue *subqueue, guint from, gint64 longest_s);

/* The last member that waits, of which there must be one. */
Member *subqueue_last(const Subqueue *subqueue);

static inline gint64 subqueue_shortest_s(const Subqueue *subqueue)
{
    return subqueue->shortest_s[1];
}
