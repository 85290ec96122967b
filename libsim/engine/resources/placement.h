/* What a job takes of each of its nodes. */
#pragma once

#include "engine/resources/offer.h"

/* Nodes in their order, and what a job takes of each. */
typedef struct {
    guint count, capacity;
    guint32 *nodes;
    Amount *amounts;
    Totals totals;      /* all GPUs are counted in its first */
    const Bitset *gpus; /* the only devices of a bin that it may take, or NULL */
} Placement;

static inline Amount *placement_amounts(const Placement *placement, const Layout *layout, guint index)
{
    return placement->amounts + (gsize)index * layout->width;
}

/* Makes it one of so many nodes, which are yet to be filled in. */
static inline void placement_begin(Placement *placement, const Layout *layout, guint count)
{
    if (placement->capacity < count) {
        placement->capacity = 2 * count;
        placement->nodes = g_renew(guint32, placement->nodes, placement->capacity);
        placement->amounts = g_renew(Amount, placement->amounts, (gsize)placement->capacity * layout->width);
    }
    placement->count = count;
    placement->totals = (Totals){0};
    placement->gpus = NULL;
}

static inline void placement_clear(Placement *placement)
{
    g_free(placement->nodes);
    g_free(placement->amounts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placement, placement_clear)
