/* The inside of the queue, and the heap with which subqueues are merged. */
#pragma once

#include "base/pool.h"
#include "engine/queue/queue.h"
#include "engine/queue/subqueue.h"

/* Members, of which items[0] goes first. Zeroed, it is empty. */
typedef struct {
    Member **items;
    guint count, capacity;
    gboolean notes_places; /* it keeps the `place` of each member's subqueue up to date */
} MergeHeap;

/* The subqueues of one class of shapes. */
typedef struct {
    const Shape *least;
    MergeHeap heads;   /* the first member of each */
    gint64 shortest_s; /* no member is planned to run shorter */
    gboolean is_exact; /* and one is planned to run just so long */
    guint place;       /* among the classes in use */
} QueueClass;

/* No job of one QOS goes before this place, where the last job that may preempt it stands. */
struct Barrier {
    Member place; /* a copy of that job's member, or of the one that it is kept behind in turn */
    guint depth; /* how many steps from a preemptor to a victim lead here from there; 0 if there is no barrier
                  */
};

struct Queue {
    Priority *priority;
    gboolean ranks_each_job;
    GPtrArray *classes; /* by the index of their least shape; NULL until one is first used */
    GPtrArray *classes_in_use;
    GPtrArray *spare_subqueues;
    Pool members;
    Member *newest;
    GPtrArray *emptied; /* members that have yet to be swept */
    guint partition_count;
    gsize count, *count_in;

    guint64 ordering, priority_update;
    gboolean has_new_ranks, has_changed;

    Barrier *barriers; /* by the `qos` of the terms */
    guint barrier_count;

    /* The members that have been put in order so far, and the walk that finds the next. */
    GPtrArray *front;
    guint swept; /* so many places at the beginning of `front` are no longer used */
    QueueWalk *extender;
};

static inline QueueClass *class_of(const Queue *queue, const Shape *shape)
{
    return queue->classes->pdata[shape->least->index];
}

/* queue.c: gives the queue empty containers for its members. */
void queue_allocate(Queue *queue, guint shape_count);

/* precedence.c: moves the barriers to where they now belong, and returns whether any has moved; sets a scored
 * member's barrier; and compares members of which at least one has a barrier. */
gboolean precedence_update(Queue *queue);
void precedence_place(const Queue *queue, Member *member);
gboolean goes_before_with_barriers(const Member *a, const Member *b);

/* Works out the member's priority, if that has not been done for this ordering. */
static inline Member *score(Queue *queue, Member *member)
{
    if (member->scored_in != queue->ordering) {
        member->scored_in = queue->ordering;
        member->lead = 0;
        member->priority = priority_compute(queue->priority, &member->terms, member->priority);
        if (member->terms.qos != 0)
            precedence_place(queue, member);
    }
    return member;
}

/* The order without barriers. Both must have been scored. */
static inline gboolean outranks(const Member *a, const Member *b)
{
    if (a->terms.tier != b->terms.tier)
        return a->terms.tier > b->terms.tier;
    if (a->terms.rank != b->terms.rank)
        return a->terms.rank > b->terms.rank;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->batch.first - a->lead < b->batch.first - b->lead;
}

static inline gboolean goes_before(const Member *a, const Member *b)
{
    return G_LIKELY(a->barrier == NULL && b->barrier == NULL) ? outranks(a, b)
                                                              : goes_before_with_barriers(a, b);
}

/* Restores the order after the priorities have changed. */
void merge_heap_build(MergeHeap *heap);

void merge_heap_push(MergeHeap *heap, Member *member);

/* Puts a member in the place of the one at an index or, given NULL, just removes that one. */
void merge_heap_replace(MergeHeap *heap, guint index, Member *member);
