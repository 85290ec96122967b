/* The waiting jobs, in order of tier, rank, priority and submission.
 *
 * The queue is never sorted as a whole. Jobs whose order among themselves cannot change, such as one user's
 * jobs as they age, share a subqueue. The subqueues are merged only as far as somebody looks. */
#pragma once

#include "engine/accounts/priority.h"
#include "engine/queue/entry.h"

typedef struct Queue Queue;

/* With `ranks_each_job`, every entry is a batch of its own and may be given to queue_rank(). */
Queue *queue_new(Priority *priority, guint shape_count, guint partition_count, gboolean ranks_each_job);

/* `entries` take the place of the `original_entries`, and must be like them wherever a batch reaches. */
Queue *queue_copy(Queue *queue, Priority *priority, const QueueEntry *original_entries, QueueEntry *entries);
void queue_free(Queue *queue);

/* `has_limits` says that the entry's client is subject to limits. Adding ends all walks. */
void queue_add(Queue *queue, QueueEntry *entry, gint64 limit_s, gint64 planned_s, PriorityTerms terms,
               gboolean has_limits);

/* Moves an entry that was added as NOT_AGEING among those that age. It ends all walks. */
void queue_start_ageing(Queue *queue, QueueEntry *entry, gint64 since);

/* A batch that this empties keeps its place until queue_sweep(), so that walks can go on. */
void queue_remove(Queue *queue, QueueEntry *entry);
void queue_sweep(Queue *queue);

/* The entry keeps its place. It ends all walks. */
void queue_change_shape(Queue *queue, QueueEntry *entry, const Shape *shape);

/* Sets the rank and the planned run time that a policy gives a job. */
void queue_rank(Queue *queue, const Batch *batch, double rank, gint64 planned_s);

/* Takes in the priorities and ranks that have changed. It ends all walks. */
void queue_reorder(Queue *queue);

/* How many entries wait in all, and in one partition. */
gsize queue_count(const Queue *queue);
gsize queue_count_in(const Queue *queue, guint partition);

/* The batches in order, from 0 until NULL. The cost grows with the furthest position that is asked for. */
const Batch *queue_get(Queue *queue, guint position);

/* Replaces the contents of `batches` with all that have waiting entries, in no particular order. */
void queue_list(const Queue *queue, GPtrArray *batches);

/* Stands for the entries of a subqueue that lie behind some position: the first batch of them, and how many
 * they are in all. */
typedef struct {
    const Batch *first;
    gsize entries;
} QueueTail;

/* Replaces the contents of `tails` with those behind a batch or, for NULL, with whole subqueues. */
void queue_list_tails(Queue *queue, const Batch *behind, GArray *tails);

double queue_get_priority(Queue *queue, const Batch *batch);
gboolean queue_goes_before(Queue *queue, const Batch *a, const Batch *b);

/* Rules out many batches at a time. Each callback is given a shape that is no larger than theirs. */
typedef struct {
    /* Batches that are planned to run longer than this are ruled out; -1 rules out all. */
    gint64 (*longest_s)(const Shape *shape, gpointer data);
    /* Whether limits hold back all of a client's batches that are planned to run this long or longer. */
    gboolean (*is_held)(const Shape *shape, guint client, gint64 planned_s, gpointer data);
    gpointer data;
} QueueFilter;

/* FALSE if the filter rules out the whole queue. It does not look at single batches. */
gboolean queue_may_pass(const Queue *queue, const QueueFilter *filter);

/* A position in the queue that only moves towards the back. */
typedef struct QueueWalk QueueWalk;

QueueWalk *queue_walk_new(Queue *queue, QueueFilter filter);
void queue_walk_free(QueueWalk *walk);

/* Puts the walk before the first batch, or where another walk stands. */
void queue_walk_rewind(QueueWalk *walk);
void queue_walk_follow(QueueWalk *walk, const QueueWalk *other);

enum {
    HELD_BEFORE_SKIPPING = 16 /* fewer batches in a row are passed more quickly one by one */
};

/* The next batch, or NULL. Once a walk has been told to `skip`, it leaves out batches that its filter rules
 * out, at a cost that does not depend on their number. It may still return some of them. */
const Batch *queue_walk_next(QueueWalk *walk, gboolean skip);

/* Must be called if the filter may now pass batches that it ruled out before. */
void queue_walk_refilter(QueueWalk *walk);
