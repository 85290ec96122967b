#include "engine/jobs/accrual.h"

#include "engine/jobs/archive.h"

/* The `since` of a job that does not wait, or is not eligible. */
#define ABSENT G_MININT64

struct Accrual {
    CowArray since;    /* by entry: a gint64 with the bits of ABSENT flipped, so that zeroed it is that */
    GPtrArray *untold; /* entries that have got a slot, of which the queue does not know yet */
};

Accrual *accrual_new(const Replay *replay)
{
    if (!replay->admission->limits.any_on_accrual || !priority_heeds_accrual_limits(replay->priority))
        return NULL;
    Accrual *accrual = g_new(Accrual, 1);
    *accrual = (Accrual){{.item_size = sizeof(gint64)}, g_ptr_array_new()};
    return accrual;
}

Accrual *accrual_copy(const Replay *copy, const Replay *original)
{
    const Accrual *from = original->jobs->accrual;
    if (from == NULL)
        return NULL;
    Accrual *accrual = g_new(Accrual, 1);
    *accrual = (Accrual){cow_array_copy(&from->since), g_ptr_array_new()};
    for (guint i = 0; i < from->untold->len; i++)
        g_ptr_array_add(accrual->untold, entry_in_copy(copy, original, from->untold->pdata[i]));
    return accrual;
}

void accrual_free(Accrual *accrual)
{
    cow_array_clear(&accrual->since);
    g_ptr_array_unref(accrual->untold);
    g_free(accrual);
}

static gint64 since_of(const Replay *replay, const QueueEntry *entry)
{
    gint64 flipped = 0;
    cow_array_read(&replay->jobs->accrual->since, replay_index_of(replay, entry), 1, &flipped);
    return flipped ^ ABSENT;
}

static void set_since(const Replay *replay, const QueueEntry *entry, gint64 since)
{
    cow_array_write(&replay->jobs->accrual->since, replay_index_of(replay, entry), 1,
                    &(gint64){since ^ ABSENT});
}

static const PriorityLimits *limits_for(const Replay *replay, const QueueEntry *entry)
{
    return limits_on_priority(&replay->admission->limits, replay_client(replay, entry));
}

static Counter *counter_of(const Replay *replay, const Check *limit)
{
    return limits_counter(&replay->admission->limits, limit);
}

static gboolean has_slot(const Replay *replay, const Check *limit)
{
    return counter_of(replay, limit)->held < limit->value;
}

static void count_slot(const Replay *replay, const QueueEntry *entry, int sign)
{
    const GArray *checks = limits_for(replay, entry)->accrual;
    for (guint i = 0; i < checks->len; i++)
        counter_of(replay, &g_array_index(checks, Check, i))->held += sign;
}

gint64 accrual_join(Replay *replay, const QueueEntry *entry, gint64 since)
{
    const Check *limit = replay->jobs->accrual != NULL ? limits_for(replay, entry)->accrual_limit : NULL;
    if (limit == NULL)
        return since;
    gint64 own = since_of(replay, entry);
    if (own != ABSENT)
        return own;
    own = has_slot(replay, limit) ? since : NOT_AGEING;
    set_since(replay, entry, own);
    if (own == NOT_AGEING)
        heap_push(&counter_of(replay, limit)->not_ageing, (Event){.subject = replay_index_of(replay, entry)});
    else
        count_slot(replay, entry, 1);
    return own;
}

/* The first job for which one of these limits has a slot, or NULL. */
static QueueEntry *find_next_in_line(const Replay *replay, const GArray *checks)
{
    guint32 first = G_MAXUINT32;
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        Heap *line = &counter_of(replay, check)->not_ageing;
        while (line->count > 0 &&
               since_of(replay, &replay->admission->entries[line->items[0].subject]) != NOT_AGEING)
            heap_pop(line);
        if (line->count > 0 && has_slot(replay, check))
            first = MIN(first, line->items[0].subject);
    }
    return first != G_MAXUINT32 ? &replay->admission->entries[first] : NULL;
}

void accrual_leave(Replay *replay, const QueueEntry *entry)
{
    if (replay->jobs->accrual == NULL)
        return;
    gint64 since = since_of(replay, entry);
    set_since(replay, entry, ABSENT);
    if (since == ABSENT || since == NOT_AGEING)
        return;
    count_slot(replay, entry, -1);
    for (QueueEntry *next; (next = find_next_in_line(replay, limits_for(replay, entry)->accrual)) != NULL;) {
        set_since(replay, next, replay->now);
        count_slot(replay, next, 1);
        if (next->state == ENTRY_WAITING)
            g_ptr_array_add(replay->jobs->accrual->untold, next);
    }
}

void accrual_update_queue(Replay *replay)
{
    if (replay->jobs->accrual == NULL)
        return;
    GPtrArray *untold = replay->jobs->accrual->untold;
    for (guint i = 0; i < untold->len; i++) {
        QueueEntry *first = untold->pdata[i];
        for (QueueEntry *entry = first; entry->job == first->job && entry->state == ENTRY_WAITING; entry++)
            queue_start_ageing(replay->queue, entry, since_of(replay, first));
    }
    g_ptr_array_set_size(untold, 0);
}

const Check *accrual_find_limit(const Replay *replay, const QueueEntry *entry)
{
    return replay->jobs->accrual != NULL && since_of(replay, entry) == NOT_AGEING
               ? limits_for(replay, entry)->accrual_limit
               : NULL;
}
