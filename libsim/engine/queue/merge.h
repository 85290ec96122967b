/* The inside of the queue, and the heap with which subqueues are merged. */
#pragma once

#include "base/pool.h"
#include "engine/queue/queue.h"
#include "engine/queue/subqueue.h"

/* Members, of which items[0] goes first. Zeroed, it is empty. */
typedef struct {
    Member **items;
    guint count, capacity;
} MergeHeap;

/* The subqueues of one class of shapes. */
typedef struct {
    const Shape *least;
    GPtrArray *subqueues;
    guint place; /* among the classes in use */
} QueueClass;

struct Queue {
    Priority *priority;
    gboolean ranks_each_job;
    GPtrArray *classes; /* by the index of their least shape; NULL until one is first used */
    GPtrArray *classes_in_use;
    GPtrArray *spare_subqueues;
    Pool members;
    Member *newest;
    GPtrArray *emptied; /* members that have yet to be swept */
    gsize count, *count_in;

    /* The front of the queue is in order. The first unmerged member of each subqueue waits in the heap. */
    guint64 ordering, priority_update;
    gboolean has_new_ranks;
    GPtrArray *front;
    guint swept; /* so many places at the beginning of `front` are no longer used */
    MergeHeap rest;
};

/* Works out the member's priority, if that has not been done for this ordering. */
static inline Member *score(Queue *queue, Member *member)
{
    if (member->scored_in != queue->ordering) {
        member->scored_in = queue->ordering;
        member->priority = priority_compute(queue->priority, &member->terms, member->priority);
    }
    return member;
}

/* Both must have been scored. */
static inline gboolean goes_before(const Member *a, const Member *b)
{
    if (a->terms.tier != b->terms.tier)
        return a->terms.tier > b->terms.tier;
    if (a->rank != b->rank)
        return a->rank > b->rank;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->batch.first < b->batch.first;
}

/* Appends a member without restoring the order. merge_heap_build() must follow. */
void merge_heap_append(MergeHeap *heap, Member *member);
void merge_heap_build(MergeHeap *heap);

void merge_heap_push(MergeHeap *heap, Member *member);

/* Puts a member in the place of the one at an index or, given NULL, just removes that one. */
void merge_heap_replace(MergeHeap *heap, guint index, Member *member);
