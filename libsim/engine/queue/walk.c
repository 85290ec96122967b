/* Walking through the queue. A walk reads the ordered front until it is told to skip. From then on it merges,
 * on its own, only the subqueues that its filter passes. */
#include "engine/queue/merge.h"

struct QueueWalk {
    Queue *queue;
    QueueFilter filter;
    guint position;     /* in the front */
    const Member *last; /* that it returned, or NULL */
    gboolean skips, has_heap;
    MergeHeap heap;
};

/* `longest_s` is what the filter says of the subqueue's class. Returns the same for the subqueue. */
static inline gint64 narrow(const QueueFilter *filter, const Subqueue *subqueue, gint64 longest_s)
{
    gint64 shortest_s = subqueue_shortest_s(subqueue);
    if (shortest_s <= longest_s && subqueue->shape != subqueue->shape->least) {
        gint64 own_s = filter->longest_s(subqueue->shape, filter->data);
        longest_s = MIN(longest_s, own_s);
    }
    if (shortest_s > longest_s ||
        (subqueue->client >= 0 &&
         filter->is_held(subqueue->shape, (guint)subqueue->client, shortest_s, filter->data)))
        return -1;
    return longest_s;
}

static inline gint64 longest_in_class(const QueueFilter *filter, const Shape *least)
{
    gint64 longest_s = filter->longest_s(least, filter->data);
    return MIN(longest_s, ANY_LENGTH);
}

gboolean queue_may_pass(const Queue *queue, const QueueFilter *filter)
{
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const QueueClass *class = queue->classes_in_use->pdata[c];
        gint64 longest_s = longest_in_class(filter, class->least);
        for (guint i = 0; longest_s >= 0 && i < class->subqueues->len; i++)
            if (narrow(filter, class->subqueues->pdata[i], longest_s) >= 0)
                return TRUE;
    }
    return FALSE;
}

QueueWalk *queue_walk_new(Queue *queue, QueueFilter filter)
{
    QueueWalk *walk = g_new(QueueWalk, 1);
    *walk = (QueueWalk){.queue = queue, .filter = filter};
    return walk;
}

void queue_walk_free(QueueWalk *walk)
{
    g_free(walk->heap.items);
    g_free(walk);
}

void queue_walk_rewind(QueueWalk *walk)
{
    queue_walk_follow(walk, &(QueueWalk){0});
}

void queue_walk_follow(QueueWalk *walk, const QueueWalk *other)
{
    walk->position = other->position;
    walk->last = other->last;
    walk->skips = other->skips;
    walk->has_heap = FALSE;
}

void queue_walk_refilter(QueueWalk *walk)
{
    walk->has_heap = FALSE;
}

/* The first member from a slot on that is short enough and lies behind the walk's position, or NULL. */
static Member *find_behind(const QueueWalk *walk, const Subqueue *subqueue, guint from, gint64 longest_s)
{
    Member *member = longest_s >= 0 ? subqueue_find(subqueue, from, longest_s) : NULL;
    while (member != NULL && (score(walk->queue, member), walk->last != NULL) &&
           !goes_before(walk->last, member))
        member = subqueue_find(subqueue, member->slot + 1, longest_s);
    return member;
}

static void build_heap(QueueWalk *walk)
{
    const GPtrArray *classes = walk->queue->classes_in_use;
    walk->heap.count = 0;
    walk->has_heap = TRUE;
    for (guint c = 0; c < classes->len; c++) {
        const QueueClass *class = classes->pdata[c];
        gint64 longest_s = longest_in_class(&walk->filter, class->least);
        for (guint i = 0; longest_s >= 0 && i < class->subqueues->len; i++) {
            const Subqueue *subqueue = class->subqueues->pdata[i];
            Member *member = find_behind(walk, subqueue, 0, narrow(&walk->filter, subqueue, longest_s));
            if (member != NULL)
                merge_heap_append(&walk->heap, member);
        }
    }
    merge_heap_build(&walk->heap);
}

/* The filter may have become stricter since a member was put in the heap, so it is asked again. */
static const Member *merge_next(QueueWalk *walk)
{
    if (!walk->has_heap)
        build_heap(walk);
    while (walk->heap.count > 0) {
        const Member *first = walk->heap.items[0];
        const Subqueue *subqueue = first->subqueue;
        gint64 longest_s =
            narrow(&walk->filter, subqueue, longest_in_class(&walk->filter, subqueue->shape->least));
        Member *next = find_behind(walk, subqueue, first->slot, longest_s);
        if (next == first)
            return first;
        merge_heap_replace(&walk->heap, 0, next);
    }
    return NULL;
}

const Batch *queue_walk_next(QueueWalk *walk, gboolean skip)
{
    walk->skips |= skip;
    const Member *member =
        walk->skips ? merge_next(walk) : (const Member *)queue_get(walk->queue, walk->position++);
    walk->last = member != NULL ? member : walk->last;
    return (const Batch *)member;
}
