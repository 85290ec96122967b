/* Walking through the queue. A walk reads the ordered front until it is told to skip. From then on it merges
 * only the subqueues that its filter passes. The front itself is extended by a walk with no filter.
 *
 * Each class keeps its subqueues in a heap, so a walk need not look at a subqueue before it has passed the
 * head of the one above. */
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
    if (filter->longest_s == NULL)
        return longest_s;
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

static inline gint64 longest_in_class(const QueueFilter *filter, QueueClass *class)
{
    gint64 longest_s = filter->longest_s != NULL ? filter->longest_s(class->least, filter->data) : ANY_LENGTH;
    if (longest_s >= class->shortest_s && longest_s < ANY_LENGTH && !class->is_exact) {
        class->shortest_s = VACANT;
        class->is_exact = TRUE;
        for (guint i = 0; i < class->heads.count; i++)
            class->shortest_s = MIN(class->shortest_s, subqueue_shortest_s(class->heads.items[i]->subqueue));
    }
    return longest_s < class->shortest_s ? -1 : MIN(longest_s, ANY_LENGTH);
}

gboolean queue_may_pass(const Queue *queue, const QueueFilter *filter)
{
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        QueueClass *class = queue->classes_in_use->pdata[c];
        gint64 longest_s = longest_in_class(filter, class);
        for (guint i = 0; longest_s >= 0 && i < class->heads.count; i++)
            if (narrow(filter, class->heads.items[i]->subqueue, longest_s) >= 0)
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

/* Takes in the subqueues from a place in the class's heap downwards, but none below a head that passes. */
static void take_in(QueueWalk *walk, const MergeHeap *heads, guint top, gint64 longest_s)
{
    for (guint place = top; place < heads->count;) {
        const Subqueue *subqueue = heads->items[place]->subqueue;
        Member *member = find_behind(walk, subqueue, 0, narrow(&walk->filter, subqueue, longest_s));
        if (member != NULL)
            merge_heap_push(&walk->heap, member);
        if (member != heads->items[place] && 2 * place + 1 < heads->count) {
            place = 2 * place + 1;
            continue;
        }
        while (place != top && (place % 2 == 0 || place + 1 == heads->count))
            place = (place - 1) / 2;
        if (place++ == top)
            return;
    }
}

static void build_heap(QueueWalk *walk)
{
    const GPtrArray *classes = walk->queue->classes_in_use;
    walk->heap.count = 0;
    walk->has_heap = TRUE;
    for (guint c = 0; c < classes->len; c++) {
        QueueClass *class = classes->pdata[c];
        gint64 longest_s = longest_in_class(&walk->filter, class);
        if (longest_s >= 0)
            take_in(walk, &class->heads, 0, longest_s);
    }
}

/* The filter may have become stricter since a member was put in the heap, so it is asked again. */
static Member *merge_next(QueueWalk *walk)
{
    if (!walk->has_heap)
        build_heap(walk);
    while (walk->heap.count > 0) {
        Member *first = walk->heap.items[0];
        const Subqueue *subqueue = first->subqueue;
        QueueClass *class = class_of(walk->queue, subqueue->shape);
        gint64 longest_s = longest_in_class(&walk->filter, class);
        Member *next = find_behind(walk, subqueue, first->slot, narrow(&walk->filter, subqueue, longest_s));
        if (next == first)
            return first;
        merge_heap_replace(&walk->heap, 0, next);
        if (longest_s >= 0 && class->heads.items[subqueue->place] == first) {
            take_in(walk, &class->heads, 2 * subqueue->place + 1, longest_s);
            take_in(walk, &class->heads, 2 * subqueue->place + 2, longest_s);
        }
    }
    return NULL;
}

/* Finding the end of the front again costs as much as the front is long, so it grows by more than is asked.
 */
static void extend_front(Queue *queue, guint length)
{
    QueueWalk *walk = queue->extender;
    GPtrArray *front = queue->front;
    length += walk->has_heap ? 0 : length / 4;
    walk->last = front->len > queue->swept ? front->pdata[front->len - 1] : NULL;
    for (Member *member; front->len - queue->swept < length && (member = merge_next(walk)) != NULL;) {
        member->merged_in = queue->ordering;
        g_ptr_array_add(front, member);
        walk->last = member;
    }
}

const Batch *queue_get(Queue *queue, guint position)
{
    if (queue->swept + position >= queue->front->len)
        extend_front(queue, position + 1);
    return queue->swept + position < queue->front->len ? queue->front->pdata[queue->swept + position] : NULL;
}

const Batch *queue_walk_next(QueueWalk *walk, gboolean skip)
{
    walk->skips |= skip;
    const Member *member =
        walk->skips ? merge_next(walk) : (const Member *)queue_get(walk->queue, walk->position++);
    walk->last = member != NULL ? member : walk->last;
    return (const Batch *)member;
}
