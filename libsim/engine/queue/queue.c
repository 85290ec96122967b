/* Jobs joining and leaving the queue, and keeping its front in order. */
#include "engine/queue/merge.h"

static void class_free(gpointer data)
{
    QueueClass *class = data;
    if (class == NULL)
        return;
    for (guint i = 0; i < class->subqueues->len; i++)
        subqueue_free(class->subqueues->pdata[i]);
    g_ptr_array_unref(class->subqueues);
    g_free(class);
}

Queue *queue_new(Priority *priority, guint shape_count, guint partition_count, gboolean ranks_each_job)
{
    Queue *queue = g_new(Queue, 1);
    *queue = (Queue){
        .priority = priority,
        .ranks_each_job = ranks_each_job,
        .classes = g_ptr_array_new_with_free_func(class_free),
        .classes_in_use = g_ptr_array_new(),
        .spare_subqueues = g_ptr_array_new(),
        .emptied = g_ptr_array_new(),
        .count_in = g_new0(gsize, partition_count),
        .ordering = 1,
        .front = g_ptr_array_new(),
    };
    g_ptr_array_set_size(queue->classes, (gint)shape_count);
    return queue;
}

void queue_free(Queue *queue)
{
    g_ptr_array_set_free_func(queue->spare_subqueues, (GDestroyNotify)subqueue_free);
    g_ptr_array_unref(queue->spare_subqueues);
    g_ptr_array_unref(queue->classes);
    g_ptr_array_unref(queue->classes_in_use);
    g_ptr_array_unref(queue->emptied);
    g_ptr_array_unref(queue->front);
    pool_clear(&queue->members);
    g_free(queue->rest.items);
    g_free(queue->count_in);
    g_free(queue);
}

static QueueClass *class_of(Queue *queue, const Shape *shape)
{
    QueueClass **class = (QueueClass **)&queue->classes->pdata[shape->least->index];
    if (*class == NULL) {
        *class = g_new(QueueClass, 1);
        **class = (QueueClass){.least = shape->least, .subqueues = g_ptr_array_new()};
    }
    return *class;
}

static Subqueue *open_subqueue(Queue *queue, QueueClass *class, const Shape *shape, gint64 client)
{
    GPtrArray *spare = queue->spare_subqueues;
    Subqueue *subqueue = spare->len > 0 ? spare->pdata[--spare->len] : subqueue_new();
    subqueue->shape = shape;
    subqueue->client = client;
    subqueue->unmerged = NULL;
    subqueue->place = class->subqueues->len;
    g_ptr_array_add(class->subqueues, subqueue);
    if (subqueue->place == 0) {
        class->place = queue->classes_in_use->len;
        g_ptr_array_add(queue->classes_in_use, class);
    }
    return subqueue;
}

static void close_subqueue(Queue *queue, Subqueue *subqueue)
{
    QueueClass *class = class_of(queue, subqueue->shape);
    Subqueue *moved = class->subqueues->pdata[--class->subqueues->len];
    class->subqueues->pdata[moved->place = subqueue->place] = moved;
    g_ptr_array_add(queue->spare_subqueues, subqueue);
    if (class->subqueues->len == 0) {
        QueueClass *last = queue->classes_in_use->pdata[--queue->classes_in_use->len];
        queue->classes_in_use->pdata[last->place = class->place] = last;
    }
}

/* A subqueue whose batches will all stay ahead of the new one; failing that, a new subqueue. */
static Subqueue *find_subqueue(Queue *queue, const Member *member, gint64 client)
{
    const Shape *shape = member->batch.shape;
    QueueClass *class = class_of(queue, shape);
    for (guint i = queue->ranks_each_job ? 0 : class->subqueues->len; i-- > 0;) {
        Subqueue *subqueue = class->subqueues->pdata[i];
        if (subqueue->last_terms.holder == member->terms.holder && subqueue->client == client &&
            subqueue->last_entry < member->batch.first &&
            priority_stays_ahead(queue->priority, &subqueue->last_terms, &member->terms)) {
            subqueue->shape = subqueue->shape == shape ? shape : shape->least;
            return subqueue;
        }
    }
    return open_subqueue(queue, class, shape, client);
}

/* For a member all of whose predecessors in its subqueue are in the front. */
static void merge_in(Queue *queue, Member *member)
{
    Member **front = (Member **)queue->front->pdata;
    guint low = queue->swept;
    guint high = queue->front->len;
    score(queue, member);
    if (low == high || !goes_before(member, front[high - 1])) {
        merge_heap_push(&queue->rest, member->subqueue->unmerged = member);
        return;
    }
    while (low < high) {
        guint middle = (low + high) / 2;
        if (goes_before(front[middle], member))
            low = middle + 1;
        else
            high = middle;
    }
    member->merged_in = queue->ordering;
    g_ptr_array_insert(queue->front, (gint)low, member);
}

static gboolean extends(const Member *member, const QueueEntry *entry, gint64 limit_s,
                        const PriorityTerms *terms)
{
    return member != NULL && member->batch.end == entry && member->batch.shape == entry->shape &&
           member->batch.limit_s == limit_s && entry[-1].client == entry->client &&
           entry[-1].is_task == entry->is_task && !entry->is_component && !entry[-1].is_component &&
           member->terms.fixed == terms->fixed && member->terms.since == terms->since;
}

void queue_add(Queue *queue, QueueEntry *entry, gint64 limit_s, PriorityTerms terms, gboolean has_limits)
{
    queue_sweep(queue);
    Member *member = queue->newest;
    if (!queue->ranks_each_job && extends(member, entry, limit_s, &terms)) {
        member->batch.end++;
        member->batch.waiting++;
    } else {
        member = queue->newest = pool_take(&queue->members, sizeof(Member));
        *member = (Member){{entry->shape, entry, entry + 1, 1, entry->is_task, limit_s, limit_s},
                           .priority = -G_MAXDOUBLE,
                           .terms = terms};
        Subqueue *subqueue = find_subqueue(queue, member, has_limits ? (gint64)entry->client : -1);
        subqueue->last_terms = terms;
        subqueue_append(subqueue, member);
        if (subqueue->unmerged == NULL)
            merge_in(queue, member);
    }
    member->subqueue->last_entry = entry;
    entry->batch = &member->batch;
    entry->state = ENTRY_WAITING;
    queue->count++;
    queue->count_in[entry->shape->partition]++;
}

void queue_remove(Queue *queue, QueueEntry *entry)
{
    Member *member = (Member *)entry->batch;
    entry->state = ENTRY_OUTSIDE;
    queue->count--;
    queue->count_in[entry->shape->partition]--;
    if (--member->batch.waiting > 0) {
        while (!batch_has(&member->batch, member->batch.first))
            member->batch.first++;
        return;
    }
    subqueue_update(member->subqueue, member);
    g_ptr_array_add(queue->emptied, member);
    queue->newest = queue->newest == member ? NULL : queue->newest;
}

/* Gives the member's place in the heap to the next of its subqueue. */
static void pass_on_place(Queue *queue, guint index, const Member *member)
{
    Member *next = member->subqueue->unmerged = subqueue_find(member->subqueue, member->slot + 1, ANY_LENGTH);
    merge_heap_replace(&queue->rest, index, next != NULL ? score(queue, next) : NULL);
}

/* Most jobs leave from near the head, so the batches ahead of the member are the ones that move. */
static void remove_from_front(Queue *queue, const Member *member)
{
    gpointer *front = queue->front->pdata;
    gpointer carried = front[queue->swept++];
    for (guint i = queue->swept; carried != member; i++) {
        gpointer next = front[i];
        front[i] = carried;
        carried = next;
    }
    if (queue->swept > 64 + queue->front->len / 2) {
        g_ptr_array_remove_range(queue->front, 0, queue->swept);
        queue->swept = 0;
    }
}

void queue_sweep(Queue *queue)
{
    while (queue->emptied->len > 0) {
        Member *member = queue->emptied->pdata[--queue->emptied->len];
        if (member->merged_in == queue->ordering) {
            remove_from_front(queue, member);
        } else if (member->subqueue->unmerged == member) {
            guint index = 0;
            while (queue->rest.items[index] != member)
                index++;
            pass_on_place(queue, index, member);
        }
        if (--member->subqueue->count == 0)
            close_subqueue(queue, member->subqueue);
        pool_return(&queue->members, member);
    }
}

void queue_rank(Queue *queue, const Batch *batch, double rank, gint64 planned_s)
{
    Member *member = (Member *)batch;
    queue->has_new_ranks |= member->rank != rank;
    member->rank = rank;
    member->batch.planned_s = planned_s;
    subqueue_update(member->subqueue, member);
}

void queue_reorder(Queue *queue)
{
    queue_sweep(queue);
    if (!queue->has_new_ranks && queue->priority_update == priority_count_updates(queue->priority))
        return;
    queue->has_new_ranks = FALSE;
    queue->priority_update = priority_count_updates(queue->priority);
    queue->ordering++;
    queue->front->len = queue->swept = queue->rest.count = 0;
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const GPtrArray *subqueues = ((const QueueClass *)queue->classes_in_use->pdata[c])->subqueues;
        for (guint i = 0; i < subqueues->len; i++) {
            Subqueue *subqueue = subqueues->pdata[i];
            subqueue->unmerged = score(queue, subqueue->slots[subqueue->front]);
            merge_heap_append(&queue->rest, subqueue->unmerged);
        }
    }
    merge_heap_build(&queue->rest);
}

gsize queue_count(const Queue *queue)
{
    return queue->count;
}

gsize queue_count_in(const Queue *queue, guint partition)
{
    return queue->count_in[partition];
}

const Batch *queue_get(Queue *queue, guint position)
{
    while (queue->swept + position >= queue->front->len) {
        if (queue->rest.count == 0)
            return NULL;
        Member *member = queue->rest.items[0];
        member->merged_in = queue->ordering;
        g_ptr_array_add(queue->front, member);
        pass_on_place(queue, 0, member);
    }
    return queue->front->pdata[queue->swept + position];
}

void queue_list(const Queue *queue, GPtrArray *batches)
{
    g_ptr_array_set_size(batches, 0);
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const GPtrArray *subqueues = ((const QueueClass *)queue->classes_in_use->pdata[c])->subqueues;
        for (guint i = 0; i < subqueues->len; i++)
            for (Member *member = subqueue_find(subqueues->pdata[i], 0, ANY_LENGTH); member != NULL;
                 member = subqueue_find(member->subqueue, member->slot + 1, ANY_LENGTH))
                g_ptr_array_add(batches, member);
    }
}

double queue_get_priority(Queue *queue, const Batch *batch)
{
    return score(queue, (Member *)batch)->priority;
}

gboolean queue_goes_before(Queue *queue, const Batch *a, const Batch *b)
{
    return goes_before(score(queue, (Member *)a), score(queue, (Member *)b));
}
