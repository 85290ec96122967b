#include "engine/queue/subqueue.h"

static void allocate(Subqueue *subqueue, guint capacity)
{
    subqueue->capacity = capacity;
    subqueue->front = subqueue->end = 0;
    subqueue->slots = g_new(Member *, capacity);
    subqueue->shortest_s = g_new(gint64, (gsize)2 * capacity);
    for (guint node = 0; node < 2 * capacity; node++)
        subqueue->shortest_s[node] = VACANT;
}

Subqueue *subqueue_new(void)
{
    Subqueue *subqueue = g_new0(Subqueue, 1);
    allocate(subqueue, 2);
    return subqueue;
}

Subqueue *subqueue_new_like(const Subqueue *other)
{
    Subqueue *subqueue = copy_struct(other);
    subqueue->count = 0;
    allocate(subqueue, 1U << g_bit_storage(other->count));
    return subqueue;
}

void subqueue_free(Subqueue *subqueue)
{
    g_free(subqueue->slots);
    g_free(subqueue->shortest_s);
    g_free(subqueue);
}

static gboolean is_vacant(const Subqueue *subqueue, guint slot)
{
    return subqueue->shortest_s[subqueue->capacity + slot] == VACANT;
}

void subqueue_update(Subqueue *subqueue, const Member *member)
{
    gint64 *tree = subqueue->shortest_s;
    gint64 shortest_s = member->batch.waiting > 0 ? member->batch.planned_s : VACANT;
    for (guint node = subqueue->capacity + member->slot; node > 0 && tree[node] != shortest_s; node /= 2) {
        tree[node] = shortest_s;
        shortest_s = MIN(shortest_s, tree[node ^ 1]);
    }
    while (subqueue->front < subqueue->end && is_vacant(subqueue, subqueue->front))
        subqueue->front++;
}

static void fill_next_slot(Subqueue *subqueue, Member *member)
{
    member->slot = subqueue->end++;
    subqueue->slots[member->slot] = member;
    subqueue_update(subqueue, member);
}

/* Closes the gaps, and leaves at least as many slots free as are filled. */
static void compact(Subqueue *subqueue)
{
    Subqueue old = *subqueue;
    allocate(subqueue, 2U << g_bit_storage(subqueue->count));
    for (guint slot = old.front; slot < old.end; slot++)
        if (!is_vacant(&old, slot))
            fill_next_slot(subqueue, old.slots[slot]);
    g_free(old.slots);
    g_free(old.shortest_s);
}

void subqueue_append(Subqueue *subqueue, Member *member)
{
    if (subqueue->count == 0)
        subqueue->front = subqueue->end = 0;
    else if (subqueue->end == subqueue->capacity)
        compact(subqueue);
    subqueue->count++;
    member->subqueue = subqueue;
    fill_next_slot(subqueue, member);
}

Member *subqueue_find(const Subqueue *subqueue, guint from, gint64 longest_s)
{
    const gint64 *tree = subqueue->shortest_s;
    from = MAX(from, subqueue->front);
    if (from >= subqueue->end)
        return NULL;

    /* Up and to the right until a subtree has a short enough member, then down to the leftmost of those. */
    guint node = subqueue->capacity + from;
    while (tree[node] > longest_s) {
        node++;
        if ((node & (node - 1)) == 0)
            return NULL;
        node >>= __builtin_ctz(node);
    }
    while (node < subqueue->capacity)
        node = 2 * node + (tree[(gsize)2 * node] > longest_s);
    return subqueue->slots[node - subqueue->capacity];
}

Member *subqueue_last(const Subqueue *subqueue)
{
    guint node = 1;
    while (node < subqueue->capacity)
        node = 2 * node + (subqueue->shortest_s[2 * node + 1] != VACANT);
    return subqueue->slots[node - subqueue->capacity];
}
