/* Copying the queue with its batches, subqueues and order as they are. */
#include "engine/queue/merge.h"

typedef struct {
    const Queue *original;
    Queue *copy;
    const QueueEntry *original_entries;
    QueueEntry *entries;
} Copying;

static QueueEntry *entry_for(const Copying *copying, const QueueEntry *original)
{
    return original != NULL ? copying->entries + (original - copying->original_entries) : NULL;
}

/* It must have been copied. */
static Member *member_for(const Copying *copying, const Member *original)
{
    return original != NULL ? (Member *)entry_for(copying, original->batch.first)->batch : NULL;
}

/* Makes the bytes of a member point into the copy. */
static void redirect(const Copying *copying, Member *member)
{
    member->batch.first = entry_for(copying, member->batch.first);
    member->batch.end = entry_for(copying, member->batch.end);
    if (member->barrier != NULL)
        member->barrier = copying->copy->barriers + (member->barrier - copying->original->barriers);
}

static Member *copy_member(const Copying *copying, const Member *original)
{
    Member *member = pool_take(&copying->copy->members, sizeof(Member));
    *member = *original;
    redirect(copying, member);
    for (QueueEntry *entry = member->batch.first; entry < member->batch.end; entry++)
        if (batch_has(&original->batch, entry))
            entry->batch = &member->batch;
    return member;
}

/* Returns the head of the copy. */
static Member *copy_subqueue(const Copying *copying, const Subqueue *original)
{
    Subqueue *subqueue = subqueue_new_like(original);
    subqueue->last_entry = entry_for(copying, original->last_entry);
    for (const Member *member = subqueue_find(original, 0, ANY_LENGTH); member != NULL;
         member = subqueue_find(original, member->slot + 1, ANY_LENGTH))
        subqueue_append(subqueue, copy_member(copying, member));
    return subqueue->slots[0];
}

static void copy_class(const Copying *copying, const QueueClass *original)
{
    QueueClass *class = copy_struct(original);
    class->heads.capacity = class->heads.count;
    class->heads.items = g_new(Member *, class->heads.count);
    for (guint i = 0; i < class->heads.count; i++)
        class->heads.items[i] = copy_subqueue(copying, original->heads.items[i]->subqueue);
    copying->copy->classes->pdata[class->least->index] = class;
    g_ptr_array_add(copying->copy->classes_in_use, class);
}

static gsize count_members(const Queue *queue)
{
    gsize count = 0;
    for (guint c = 0; c < queue->classes_in_use->len; c++) {
        const MergeHeap *heads = &((const QueueClass *)queue->classes_in_use->pdata[c])->heads;
        for (guint i = 0; i < heads->count; i++)
            count += heads->items[i]->subqueue->count;
    }
    return count;
}

Queue *queue_copy(Queue *queue, Priority *priority, const QueueEntry *original_entries, QueueEntry *entries)
{
    queue_sweep(queue);
    Queue *copy = copy_struct(queue);
    Copying copying = {queue, copy, original_entries, entries};
    queue_allocate(copy, queue->classes->len);
    copy->priority = priority;
    copy->count_in = copy_items(queue->count_in, queue->partition_count);
    copy->barriers = copy_items(queue->barriers, queue->barrier_count);
    for (guint qos = 0; qos < queue->barrier_count; qos++) {
        copy->barriers[qos].place.barrier = NULL; /* only its rank among members is looked at */
        redirect(&copying, &copy->barriers[qos].place);
    }
    pool_stock(&copy->members, sizeof(Member), count_members(queue));
    for (guint i = 0; i < queue->classes_in_use->len; i++)
        copy_class(&copying, queue->classes_in_use->pdata[i]);
    for (guint i = queue->swept; i < queue->front->len; i++)
        g_ptr_array_add(copy->front, member_for(&copying, queue->front->pdata[i]));
    copy->newest = member_for(&copying, queue->newest);
    return copy;
}
