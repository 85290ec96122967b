/* What is free on each node now, and which GPUs are held. */
#pragma once

#include "engine/resources/free-index.h"
#include "engine/resources/node-log.h"
#include "engine/resources/offer.h"

typedef struct {
    const Layout *layout;
    guint words;
    Amount *free;         /* a vector for each node */
    guint32 *device_held; /* by how many jobs */
    FreeIndex index;
    NodeLog freed;
    guint32 *zones;    /* by node */
    guint64 *freed_at; /* by zone: the length of that log when one of its nodes was last added */
    guint32 *listed;
    gint64 busy_cpus, busy_gpus;   /* counting once what is shared */
    gboolean has_exclusive_blocks; /* some shape keeps other jobs off its base blocks */
} Occupancy;

void occupancy_init(Occupancy *occupancy, const Layout *layout, const GPtrArray *shapes);
void occupancy_copy(Occupancy *copy, const Occupancy *occupancy, const Layout *layout);
void occupancy_clear(Occupancy *occupancy);

static inline const Amount *occupancy_free(const Occupancy *occupancy, guint node)
{
    return occupancy->free + (gsize)node * occupancy->layout->width;
}

/* The device of a node that a job takes next from a bin, looking from `device` on. */
static inline gint32 occupancy_next_device(const Occupancy *occupancy, const NodeLayout *node, const Bin *bin,
                                           const Bitset *only, gint32 device)
{
    const guint32 *held = occupancy->device_held + node->first_device;
    while (
        bin->devices > 1 &&
        (held[device] != 0 || (only != NULL && !bitset_has(only, (guint)node->first_device + (guint)device))))
        device++;
    return device;
}

/* Takes `amounts` from a node and writes the indices of the GPUs. Returns how many those are. Unless
 * `only` is NULL, it holds the devices of a bin that may be taken, as the layout numbers them. */
guint occupancy_take(Occupancy *occupancy, guint node, const Amount *amounts, const Bitset *only,
                     guint32 *devices);
void occupancy_give_back(Occupancy *occupancy, guint node, const Amount *amounts, const guint32 *devices,
                         guint count);

/* Gives back CPUs alone with a sign of 1, and takes them with -1. */
void occupancy_change(Occupancy *occupancy, guint node, const Amount *amounts, gint32 sign);

/* Sets the shape's words of `nodes` to those that may now hold a part of the shape, and returns whether there
 * are any. */
gboolean occupancy_select(const Occupancy *occupancy, const Shape *shape, FreeKind gpus, Bitset *nodes);

/* Lists in order the nodes that may now hold a part of the shape, and returns how
 * many those are. `gpus` says which GPUs count. The list is `occupancy->listed`. */
guint occupancy_list(const Occupancy *occupancy, const Shape *shape, FreeKind gpus);

/* FALSE if what is free now does not add up to the shape. */
gboolean occupancy_could_hold(const Occupancy *occupancy, const Shape *shape);

/* The offers of the shape's nodes as they are now, in order of node, until there are `enough`. */
void occupancy_gather(const Occupancy *occupancy, const Shape *shape, guint enough, Offers *offers);
