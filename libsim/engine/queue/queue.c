/* Jobs joining and leaving the queue, and keeping its front in order. */
#include "engine/queue/merge.h"

enum {
    MOST_RANKS_TRIED = 32 /* a longer search for a subqueue costs more than a new one */
};

static void class_free(gpointer data)
{
    QueueClass *class = data;
    if (class == NULL)
        return;
    for (guint i = 0; i < class->heads.count; i++)
        subqueue_free(class->heads.items[i]->subqueue);
    g_free(class->heads.items);
    g_free(class);
}

void queue_allocate(Queue *queue, guint shape_count)
{
    queue->classes = g_ptr_array_new_with_free_func(class_free);
    g_ptr_array_set_size(queue->classes, (gint)shape_count);
    queue->classes_in_use = g_ptr_array_new();
    queue->spare_subqueues = g_ptr_array_new();
    queue->members = (Pool){0};
    queue->emptied = g_ptr_array_new();
    queue->front = g_ptr_array_new();
    queue->swept = 0;
    queue->extender = queue_walk_new(queue, (QueueFilter){0});
}

Queue *queue_new(Priority *priority, guint shape_count, guint partition_count, gboolean ranks_each_job)
{
    Queue *queue = g_new(Queue, 1);
    *queue = (Queue){
        .priority = priority,
        .ranks_each_job = ranks_each_job,
        .partition_count = partition_count,
        .count_in = g_new0(gsize, partition_count),
        .ordering = 1,
    };
    queue_allocate(queue, shape_count);
    const GArray *pairs = priority_get_qos_pairs(priority);
    for (guint i = 0; i < pairs->len; i++) {
        QosPair pair = g_array_index(pairs, QosPair, i);
        queue->barrier_count = MAX(queue->barrier_count, MAX(pair.preemptor, pair.victim) + 1);
    }
    queue->barriers = g_new0(Barrier, queue->barrier_count);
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
    queue_walk_free(queue->extender);
    g_free(queue->count_in);
    g_free(queue->barriers);
    g_free(queue);
}

static QueueClass *open_class(Queue *queue, const Shape *least)
{
    QueueClass *class = class_of(queue, least);
    if (class == NULL) {
        class = queue->classes->pdata[least->index] = g_new(QueueClass, 1);
        *class = (QueueClass){.least = least, .heads.notes_places = TRUE};
    }
    if (class->heads.count == 0) {
        class->shortest_s = VACANT;
        class->is_exact = TRUE;
        class->place = queue->classes_in_use->len;
        g_ptr_array_add(queue->classes_in_use, class);
    }
    return class;
}

/* A subqueue whose members will all stay ahead of the new one, or NULL. Jobs that gain no age are kept apart:
 * behind those that do, they would make each job that starts to age open a subqueue of its own. Of the
 * subqueues that end with a higher rank, the lowest is taken, which leaves the others open to most jobs. */
static Subqueue *find_subqueue(const Queue *queue, const QueueClass *class, const Member *member,
                               gint64 client)
{
    const PriorityTerms *terms = &member->terms;
    Subqueue *higher = NULL;
    guint other_ranks = 0;
    for (guint i = queue->ranks_each_job ? 0 : class->heads.count; i-- > 0;) {
        const Member *head = class->heads.items[i];
        Subqueue *subqueue = head->subqueue;
        if (head->terms.holder != terms->holder || subqueue->client != client ||
            (head->terms.since == NOT_AGEING) != (terms->since == NOT_AGEING))
            continue;
        const PriorityTerms *last = &subqueue->last_terms;
        if (last->rank == terms->rank) {
            if (subqueue->last_entry < member->batch.first &&
                priority_stays_ahead(queue->priority, last, terms))
                return subqueue;
        } else if (++other_ranks > MOST_RANKS_TRIED) {
            break;
        } else if (last->rank > terms->rank && last->tier == terms->tier && last->qos == terms->qos &&
                   (higher == NULL || last->rank < higher->last_terms.rank)) {
            higher = subqueue;
        }
    }
    return higher;
}

static void join_subqueue(Queue *queue, Member *member, gint64 client)
{
    const Shape *shape = member->batch.shape;
    QueueClass *class = open_class(queue, shape->least);
    Subqueue *subqueue = find_subqueue(queue, class, member, client);
    if (subqueue != NULL) {
        subqueue->shape = subqueue->shape == shape ? shape : shape->least;
        subqueue_append(subqueue, member);
    } else {
        GPtrArray *spare = queue->spare_subqueues;
        subqueue = spare->len > 0 ? spare->pdata[--spare->len] : subqueue_new();
        subqueue->shape = shape;
        subqueue->client = client;
        subqueue_append(subqueue, member);
        merge_heap_push(&class->heads, score(queue, member));
    }
    subqueue->last_terms = member->terms;
    class->shortest_s = MIN(class->shortest_s, member->batch.planned_s);
}

static void join_front(Queue *queue, Member *member)
{
    Member **front = (Member **)queue->front->pdata;
    guint low = queue->swept;
    guint high = queue->front->len;
    if (low == high || !goes_before(score(queue, member), front[high - 1]))
        return;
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
           member->terms.fixed == terms->fixed && member->terms.since == terms->since &&
           member->terms.rank == terms->rank;
}

/* `before` is the priority that the job has had so far. */
static void add_entry(Queue *queue, QueueEntry *entry, gint64 limit_s, gint64 planned_s, PriorityTerms terms,
                      gboolean has_limits, double before)
{
    queue_sweep(queue);
    Member *member = queue->newest;
    if (!queue->ranks_each_job && extends(member, entry, limit_s, &terms)) {
        member->batch.end++;
        member->batch.waiting++;
    } else {
        member = queue->newest = pool_take(&queue->members, sizeof(Member));
        *member = (Member){{entry->shape, entry, entry + 1, 1, entry->is_task != 0, limit_s, planned_s},
                           .priority = before,
                           .terms = terms};
        join_subqueue(queue, member, has_limits ? (gint64)entry->client : -1);
        join_front(queue, member);
        queue_walk_refilter(queue->extender);
    }
    member->subqueue->last_entry = entry;
    member->subqueue->waiting++;
    entry->batch = &member->batch;
    entry->state = ENTRY_WAITING;
    queue->count++;
    queue->has_changed = TRUE;
    queue->count_in[entry->shape->partition]++;
}

void queue_add(Queue *queue, QueueEntry *entry, gint64 limit_s, gint64 planned_s, PriorityTerms terms,
               gboolean has_limits)
{
    add_entry(queue, entry, limit_s, planned_s, terms, has_limits, -G_MAXDOUBLE);
}

static void add_again(Queue *queue, QueueEntry *entry, const Shape *shape, gint64 since)
{
    Member old = *(const Member *)entry->batch;
    gboolean has_limits = old.subqueue->client >= 0;
    old.terms.since = since;
    queue_remove(queue, entry);
    entry->shape = shape;
    add_entry(queue, entry, old.batch.limit_s, old.batch.planned_s, old.terms, has_limits, old.priority);
}

void queue_start_ageing(Queue *queue, QueueEntry *entry, gint64 since)
{
    add_again(queue, entry, entry->shape, since);
}

void queue_change_shape(Queue *queue, QueueEntry *entry, const Shape *shape)
{
    add_again(queue, entry, shape, ((const Member *)entry->batch)->terms.since);
}

/* A job that has left a batch and come back waits in another. A batch whose first entry moves past such a job
 * keeps its place until the queue is reordered, so that walks can go on. */
static inline void find_first(Queue *queue, Member *member)
{
    Batch *batch = &member->batch;
    const QueueEntry *place = batch->first - member->lead;
    gboolean keeps_place = member->lead > 0;
    for (; !batch_has(batch, batch->first); batch->first++)
        keeps_place |= batch->first->state == ENTRY_WAITING;
    member->lead = keeps_place ? (guint)(batch->first - place) : 0;
    queue->has_new_ranks |= keeps_place;
}

void queue_remove(Queue *queue, QueueEntry *entry)
{
    Member *member = (Member *)entry->batch;
    entry->state = ENTRY_OUTSIDE;
    member->subqueue->waiting--;
    queue->count--;
    queue->has_changed = TRUE;
    queue->count_in[entry->shape->partition]--;
    if (--member->batch.waiting > 0) {
        find_first(queue, member);
        return;
    }
    subqueue_update(member->subqueue, member);
    g_ptr_array_add(queue->emptied, member);
    queue->newest = queue->newest == member ? NULL : queue->newest;
}

static void leave_subqueue(Queue *queue, const Member *member)
{
    Subqueue *subqueue = member->subqueue;
    QueueClass *class = class_of(queue, subqueue->shape);
    class->is_exact &= member->batch.planned_s > class->shortest_s;
    if (subqueue->place < class->heads.count && class->heads.items[subqueue->place] == member) {
        Member *next = subqueue_find(subqueue, 0, ANY_LENGTH);
        merge_heap_replace(&class->heads, subqueue->place, next != NULL ? score(queue, next) : NULL);
        if (class->heads.count == 0) {
            QueueClass *last = queue->classes_in_use->pdata[--queue->classes_in_use->len];
            queue->classes_in_use->pdata[last->place = class->place] = last;
        }
    }
    if (--subqueue->count == 0)
        g_ptr_array_add(queue->spare_subqueues, subqueue);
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
        if (member->merged_in == queue->ordering)
            remove_from_front(queue, member);
        leave_subqueue(queue, member);
        queue_walk_refilter(queue->extender);
        pool_return(&queue->members, member);
    }
}

void queue_rank(Queue *queue, const Batch *batch, double rank, gint64 planned_s)
{
    Member *member = (Member *)batch;
    queue->has_new_ranks |= member->terms.rank != rank;
    member->terms.rank = rank;
    QueueClass *class = class_of(queue, batch->shape);
    class->is_exact &= planned_s == batch->planned_s;
    class->shortest_s = MIN(class->shortest_s, planned_s);
    member->batch.planned_s = planned_s;
    subqueue_update(member->subqueue, member);
}

static void begin_ordering(Queue *queue)
{
    queue->ordering++;
    queue->front->len = queue->swept = 0;
    queue_walk_refilter(queue->extender);
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        MergeHeap *heads = &((QueueClass *)queue->classes_in_use->pdata[c])->heads;
        for (guint i = 0; i < heads->count; i++)
            score(queue, heads->items[i]);
        merge_heap_build(heads);
    }
}

void queue_reorder(Queue *queue)
{
    queue_sweep(queue);
    if (queue->has_new_ranks || queue->priority_update != priority_count_updates(queue->priority)) {
        queue->has_new_ranks = FALSE;
        queue->has_changed = TRUE;
        queue->priority_update = priority_count_updates(queue->priority);
        begin_ordering(queue);
    }
    if (queue->barrier_count > 0 && queue->has_changed && precedence_update(queue))
        begin_ordering(queue);
    queue->has_changed = FALSE;
}

gsize queue_count(const Queue *queue)
{
    return queue->count;
}

gsize queue_count_in(const Queue *queue, guint partition)
{
    return queue->count_in[partition];
}

void queue_list(const Queue *queue, GPtrArray *batches)
{
    g_ptr_array_set_size(batches, 0);
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const MergeHeap *heads = &((const QueueClass *)queue->classes_in_use->pdata[c])->heads;
        for (guint i = 0; i < heads->count; i++)
            for (Member *member = subqueue_find(heads->items[i]->subqueue, 0, ANY_LENGTH); member != NULL;
                 member = subqueue_find(member->subqueue, member->slot + 1, ANY_LENGTH))
                g_ptr_array_add(batches, member);
    }
}

void queue_list_tails(Queue *queue, const Batch *behind, GArray *tails)
{
    g_array_set_size(tails, 0);
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const MergeHeap *heads = &((const QueueClass *)queue->classes_in_use->pdata[c])->heads;
        for (guint i = 0; i < heads->count; i++) {
            const Member *member = heads->items[i];
            gsize entries = member->subqueue->waiting;
            for (; member != NULL && behind != NULL && !queue_goes_before(queue, behind, &member->batch);
                 member = subqueue_find(member->subqueue, member->slot + 1, ANY_LENGTH))
                entries -= member->batch.waiting;
            if (member != NULL)
                g_array_append_vals(tails, &(QueueTail){&member->batch, entries}, 1);
        }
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
