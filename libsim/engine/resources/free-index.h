/* Which nodes have enough free for a shape, as a few sets to intersect.
 *
 * For each resource the index has a ladder of the amounts that shapes ask for, and for each rung the set of
 * nodes that have that much free. */
#pragma once

#include "engine/resources/shape.h"

typedef enum {
    FREE_CPUS,
    FREE_MEMORY,
    FREE_GPUS,
    FREE_IDLE_GPUS, /* only where GPUs are shared */
    FREE_KINDS
} FreeKind;

enum {
    MOST_RUNGS = 32
};

typedef struct {
    guint count;
    Amount rungs[MOST_RUNGS + 1]; /* rising; every node is on the first, and none beyond the last */
    Bitset *sets;
    guint8 *rung_of_node;
} Ladder;

typedef struct {
    const Layout *layout;
    guint words, shape_count;
    gboolean is_kept; /* a few nodes are sooner looked at than indexed */
    Ladder ladders[FREE_KINDS];
    guint8 (*rungs_of_shape)[FREE_KINDS];
    Bitset *exact_shapes; /* the simple ones that can go on all the nodes of their rungs */
} FreeIndex;

/* It begins as if nothing were free. */
void free_index_init(FreeIndex *index, const Layout *layout, const GPtrArray *shapes);
void free_index_copy(FreeIndex *copy, const FreeIndex *index, const Layout *layout);
void free_index_clear(FreeIndex *index);

void free_index_update(FreeIndex *index, guint node, const Amount *room);

/* Some of the nodes that have so much free, or NULL. */
static inline const Bitset *free_index_nodes_with(const FreeIndex *index, FreeKind kind, gint64 amount)
{
    const Ladder *ladder = &index->ladders[kind];
    gsize rung = 0;
    for (guint i = 0; i < ladder->count; i++)
        rung += ladder->rungs[i] < (Amount)MIN(amount, G_MAXINT32);
    return rung < ladder->count ? ladder->sets + rung * index->words : NULL;
}

/* Nodes outside this set lack that resource for a part of the shape. */
static inline const Bitset *free_index_nodes(const FreeIndex *index, const Shape *shape, FreeKind kind)
{
    return index->ladders[kind].sets + (gsize)index->rungs_of_shape[shape->index][kind] * index->words;
}
