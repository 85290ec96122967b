#include "engine/queue/queue.h"

/* Up to this many steps for each batch, moving them one by one beats sorting afresh. */
enum {
    STEPS_PER_BATCH = 24
};

void queue_init(Queue *queue, const GPtrArray *shapes)
{
    *queue = (Queue){
        .emptied = g_ptr_array_new(),
        .lines = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .line_of_shape = g_new(Line *, shapes->len + 1),
        .busy_lines = g_new(Line *, shapes->len + 1),
    };
    for (guint i = 0; i < shapes->len; i++) {
        const Shape *shape = g_ptr_array_index(shapes, i);
        gpointer key = GSIZE_TO_POINTER((gsize)shape->partition * MAX_NODES + shape->zone);
        Line *line = g_hash_table_lookup(queue->lines, key);
        if (line == NULL) {
            line = g_new(Line, 1);
            *line = (Line){.partition = shape->partition, .zone = shape->zone};
            g_hash_table_insert(queue->lines, key, line);
        }
        queue->line_of_shape[i] = line;
    }
}

void queue_clear(Queue *queue)
{
    g_ptr_array_unref(queue->emptied);
    pool_clear(&queue->batches);
    g_hash_table_unref(queue->lines);
    g_free(queue->line_of_shape);
    g_free(queue->busy_lines);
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

/* What a batch is to follow, in the queue and in its line; NULL at the front. */
typedef struct {
    Batch *previous, *previous_in_line;
} Slot;

static inline Slot step_back(Slot slot, const Line *line)
{
    return (Slot){slot.previous->previous,
                  slot.previous->line == line ? slot.previous->previous_in_line : slot.previous_in_line};
}

/* It searches from both ends, as the jobs of light users go near the front. */
static Slot find_slot(const Queue *queue, const Batch *batch)
{
    Slot back = {queue->last, batch->line->last};
    Slot front = {NULL, NULL};
    for (Batch *next = queue->first; back.previous != NULL && queue_goes_before(batch, back.previous);
         next = next->next) {
        if (queue_goes_before(batch, next))
            return front;
        front = (Slot){next, next->line == batch->line ? next : front.previous_in_line};
        back = step_back(back, batch->line);
    }
    return back;
}

static inline void link_at(Queue *queue, Batch *batch, Slot slot)
{
    Batch **link = slot.previous != NULL ? &slot.previous->next : &queue->first;
    batch->previous = slot.previous;
    batch->next = *link;
    *link = batch;
    *(batch->next != NULL ? &batch->next->previous : &queue->last) = batch;

    link = slot.previous_in_line != NULL ? &slot.previous_in_line->next_in_line : &batch->line->first;
    batch->previous_in_line = slot.previous_in_line;
    batch->next_in_line = *link;
    *link = batch;
    *(batch->next_in_line != NULL ? &batch->next_in_line->previous_in_line : &batch->line->last) = batch;
}

static inline void unlink_batch(Queue *queue, const Batch *batch)
{
    Line *line = batch->line;
    *(batch->previous != NULL ? &batch->previous->next : &queue->first) = batch->next;
    *(batch->next != NULL ? &batch->next->previous : &queue->last) = batch->previous;
    *(batch->previous_in_line != NULL ? &batch->previous_in_line->next_in_line : &line->first) =
        batch->next_in_line;
    *(batch->next_in_line != NULL ? &batch->next_in_line->previous_in_line : &line->last) =
        batch->previous_in_line;
}

static void join(Queue *queue, Batch *batch)
{
    Line *line = batch->line;
    if (line->first == NULL)
        queue->busy_lines[line->place = queue->busy_count++] = line;
    link_at(queue, batch, find_slot(queue, batch));
    if (batch != line->last)
        line->epoch = 0;
    else if (line->next == NULL)
        line->next = batch;
}

static void leave(Queue *queue, const Batch *batch)
{
    Line *line = batch->line;
    unlink_batch(queue, batch);
    if (line->next == batch)
        line->next = batch->next_in_line;
    if (line->first == NULL) {
        queue->busy_lines[line->place] = queue->busy_lines[--queue->busy_count];
        queue->busy_lines[line->place]->place = line->place;
    }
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
            .line = queue->line_of_shape[ticket->shape->index],
            .first = ticket,
            .precedence = precedence,
            .asked_s = limit_s,
        };
        join(queue, batch);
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

static void sort_afresh(Queue *queue)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new();
    for (Batch *batch = queue->first; batch != NULL; batch = batch->next)
        g_ptr_array_add(batches, batch);
    g_ptr_array_sort(batches, compare_batches);
    for (guint i = 0; i < batches->len; i++) {
        Batch *batch = g_ptr_array_index(batches, i);
        unlink_batch(queue, batch);
        link_at(queue, batch, (Slot){queue->last, batch->line->last});
    }
}

/* Returns how many batches it passed. */
static gsize move_forward(Queue *queue, Batch *batch)
{
    Slot slot = {batch->previous, batch->previous_in_line};
    gsize steps = 0;
    for (; slot.previous != NULL && queue_goes_before(batch, slot.previous); steps++)
        slot = step_back(slot, batch->line);
    unlink_batch(queue, batch);
    link_at(queue, batch, slot);
    return steps;
}

void queue_reorder(Queue *queue, void (*update)(Precedence *precedence, gconstpointer data),
                   gconstpointer data)
{
    gsize steps = 0;
    gsize count = 0;
    gboolean gave_up = FALSE;
    for (Batch *batch = queue->first, *next = NULL; batch != NULL; batch = next, count++) {
        next = batch->next;
        if (update != NULL)
            update(&batch->precedence, data);
        if (gave_up || batch->previous == NULL || !queue_goes_before(batch, batch->previous))
            continue;
        steps += move_forward(queue, batch);
        gave_up = steps > STEPS_PER_BATCH * count;
    }
    if (gave_up)
        sort_afresh(queue);
    queue->disturbed |= steps > 0;
    for (guint i = 0; i < queue->busy_count && steps > 0; i++)
        queue->busy_lines[i]->epoch = 0;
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
        leave(queue, batch);
        pool_return(&queue->batches, batch);
    }
    if (queue->emptied->len > 0)
        g_ptr_array_set_size(queue->emptied, 0);
}
