#include "engine/queue.h"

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
    if (a->precedence.priority != b->precedence.priority)
        return a->precedence.priority > b->precedence.priority;
    return a->first < b->first;
}

static void link_in_order(Queue *queue, Batch *batch)
{
    batch->previous = queue->last;
    while (batch->previous != NULL && queue_goes_before(batch, batch->previous))
        batch->previous = batch->previous->previous;
    Batch **link = batch->previous != NULL ? &batch->previous->next : &queue->first;
    batch->next = *link;
    *link = batch;
    *(batch->next != NULL ? &batch->next->previous : &queue->last) = batch;
}

void queue_add(Queue *queue, Ticket *ticket, gint64 limit_s, Precedence precedence)
{
    Batch *batch = queue->newest;
    if (batch == NULL || batch->end != ticket || batch->shape_index != ticket->shape->index ||
        batch->limit_s != limit_s || batch->precedence.priority != precedence.priority) {
        batch = queue->newest = pool_take(&queue->batches, sizeof(Batch));
        *batch = (Batch){.size = shape_size(ticket->shape),
                         .family = ticket->shape->family,
                         .shape_index = ticket->shape->index,
                         .partition = ticket->shape->partition,
                         .limit_s = limit_s,
                         .first = ticket,
                         .precedence = precedence};
        link_in_order(queue, batch);
    }
    queue->first_new = queue->first_new != NULL ? queue->first_new : ticket;
    queue->disturbed |= batch != queue->last;
    batch->end = ticket + 1;
    batch->waiting++;
    ticket->batch = batch;
    ticket->phase = TICKET_WAITING;
}

void queue_remove(Queue *queue, Ticket *ticket)
{
    Batch *batch = ticket->batch;
    ticket->phase = TICKET_IDLE;
    queue->disturbed = TRUE;
    if (--batch->waiting == 0) {
        g_ptr_array_add(queue->emptied, batch);
        queue->newest = queue->newest == batch ? NULL : queue->newest;
        return;
    }
    while (batch->first->phase != TICKET_WAITING)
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
