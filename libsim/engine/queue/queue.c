#include "engine/queue/queue.h"

/* Up to this many steps for each batch, moving them one by one beats sorting afresh. */
enum {
    STEPS_PER_BATCH = 24
};

void queue_init(Queue *queue)
{
    *queue = (Queue){.emptied = g_ptr_array_new()};
}

void queue_clear(Queue *queue)
{
    g_ptr_array_unref(queue->emptied);
    pool_clear(&queue->batches);
}

gboolean queue_goes_before(const Batch *a, const Batch *b)
{
    if (a->precedence.tier != b->precedence.tier)
        return a->precedence.tier > b->precedence.tier;
    if (a->precedence.rank != b->precedence.rank)
        return a->precedence.rank > b->precedence.rank;
    if (a->precedence.priority != b->precedence.priority)
        return a->precedence.priority > b->precedence.priority;
    return a->first < b->first;
}

/* Returns how many batches it passed. */
static gsize link_in_order(Queue *queue, Batch *batch)
{
    gsize steps = 0;
    for (batch->previous = queue->last; batch->previous != NULL && queue_goes_before(batch, batch->previous);
         steps++)
        batch->previous = batch->previous->previous;
    Batch **link = batch->previous != NULL ? &batch->previous->next : &queue->first;
    batch->next = *link;
    *link = batch;
    *(batch->next != NULL ? &batch->next->previous : &queue->last) = batch;
    return steps;
}

static gboolean belongs_to(const Batch *batch, const Ticket *ticket, gint64 limit_s,
                           const Precedence *precedence)
{
    return batch != NULL && batch->end == ticket && batch->shape_index == ticket->shape->index &&
           batch->limit_s == limit_s && ticket[-1].client == ticket->client &&
           ticket[-1].is_task == ticket->is_task && !ticket->is_component && !ticket[-1].is_component &&
           batch->precedence.priority == precedence->priority &&
           batch->precedence.fixed == precedence->fixed && batch->precedence.since == precedence->since;
}

void queue_add(Queue *queue, Ticket *ticket, gint64 limit_s, Precedence precedence)
{
    Batch *batch = queue->newest;
    if (queue->keeps_apart || !belongs_to(batch, ticket, limit_s, &precedence)) {
        batch = queue->newest = pool_take(&queue->batches, sizeof(Batch));
        *batch = (Batch){
            .size = shape_size(ticket->shape),
            .family = ticket->shape->family,
            .shape_index = ticket->shape->index,
            .partition = ticket->shape->partition,
            .zone = ticket->shape->zone,
            .is_array = ticket->is_task,
            .limit_s = limit_s,
            .first = ticket,
            .precedence = precedence,
            .asked_s = limit_s,
        };
        link_in_order(queue, batch);
    }
    queue->first_new = queue->first_new != NULL ? queue->first_new : ticket;
    queue->disturbed |= batch != queue->last;
    batch->end = ticket + 1;
    batch->waiting++;
    ticket->batch = batch;
    ticket->phase = TICKET_WAITING;
}

static int compare_batches(gconstpointer a, gconstpointer b)
{
    return queue_goes_before(*(Batch *const *)a, *(Batch *const *)b) ? -1 : 1;
}

static void sort_afresh(Queue *queue, Batch *unlinked)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new();
    for (Batch *batch = queue->first; batch != NULL; batch = batch->next)
        g_ptr_array_add(batches, batch);
    for (; unlinked != NULL; unlinked = unlinked->next)
        g_ptr_array_add(batches, unlinked);
    g_ptr_array_sort(batches, compare_batches);
    queue->first = queue->last = NULL;
    for (guint i = 0; i < batches->len; i++)
        link_in_order(queue, g_ptr_array_index(batches, i));
}

void queue_reorder(Queue *queue)
{
    Batch *unlinked = queue->first;
    gsize steps = 0;
    queue->first = queue->last = NULL;
    for (gsize count = 0; unlinked != NULL && steps <= STEPS_PER_BATCH * count; count++) {
        Batch *batch = unlinked;
        unlinked = batch->next;
        steps += link_in_order(queue, batch);
    }
    if (unlinked != NULL)
        sort_afresh(queue, unlinked);
    queue->disturbed |= steps > 0;
}

void queue_remove(Queue *queue, Ticket *ticket)
{
    Batch *batch = ticket->batch;
    ticket->phase = TICKET_IDLE;
    queue->disturbed = TRUE;
    batch->waiting -= 1;
    if (batch->waiting == 0) {
        g_ptr_array_add(queue->emptied, batch);
        queue->newest = queue->newest == batch ? NULL : queue->newest;
        return;
    }
    while (batch->first->phase != TICKET_WAITING || batch->first->batch != batch)
        batch->first++;
}

void queue_sweep(Queue *queue)
{
    for (guint i = 0; i < queue->emptied->len; i++) {
        Batch *batch = g_ptr_array_index(queue->emptied, i);
        *(batch->previous != NULL ? &batch->previous->next : &queue->first) = batch->next;
        *(batch->next != NULL ? &batch->next->previous : &queue->last) = batch->previous;
        pool_return(&queue->batches, batch);
    }
    if (queue->emptied->len > 0)
        g_ptr_array_set_size(queue->emptied, 0);
}
