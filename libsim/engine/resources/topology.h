/* Choosing nodes as Slurm's topology/tree and topology/block do.
 *
 * Lighter nodes come first, and within a leaf or base block nodes are taken in order. LLN, --contiguous and
 * TopoOptional go before the tree. Of the blocks that hold a job, it takes the one with the fewest nodes that
 * have room, and as few as can be of the size below; of a range of nodes it gets the fewest.
 * --spread-segments keeps its segments in separate base blocks, and --consolidate-segments in one block. A
 * job that the empty topology cannot hold is rejected. */
#pragma once

#include "engine/resources/offer.h"

/* Fills `chosen` with offers that meet the shape within its topology, in no particular order. It heeds their
 * ranks where it can. After a failure the offers are as they were. */
gboolean choose_in_topology(const Shape *shape, const Offers *offers, Offers *chosen);

/* What that gives a job of one node among `nodes` of equal rank, or -1 if none of them is in a leaf. */
int find_in_fullest_leaf(const Topology *topology, const Shape *shape, const Bitset *nodes);

/* Counts nodes as they come, to tell cheaply when the shape's blocks could first hold it. */
typedef struct {
    const Topology *topology;
    guint width;         /* the base blocks in each block */
    gint32 part, needed; /* the nodes that must share a block, and those that are still needed in all */
    gint32 *counts;      /* by block, after that of the nodes outside */
} BlockCount;

/* For a shape in a block topology. */
void block_count_init(BlockCount *count, const Shape *shape);

static inline void block_count_clear(BlockCount *count)
{
    if (count->counts != NULL) /* which spares a flat network the call */
        g_free(count->counts);
}

/* FALSE as long as the nodes that were added cannot hold the shape. */
gboolean block_count_add(BlockCount *count, guint node);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BlockCount, block_count_clear)
