/* Choosing a whole placement where a policy has a say in it: several are proposed, and it ranks or refuses
 * each. GpusimPlacement tells which ones those are. */
#pragma once

#include "engine/resources/placement.h"
#include "engine/resources/selection.h"

struct Proposal {
    const Placement *placement;
    gint64 start;
    const Amount *rooms; /* what the job may use: a vector for each node, of which its own are filled in */
};

/* A job that is to be placed. */
typedef struct {
    const Occupancy *occupancy;
    const Shape *shape;
    const Ranking *ranking; /* may be NULL */
    gint64 start;
    gboolean is_reservation; /* it goes by the ranks of the offers, and leaves the GPUs that are free now */

    /* Sets `room` to what the job may use of a node. */
    void (*find_room)(guint node, Amount *room, gconstpointer data);
    gconstpointer data;
} Placing;

/* Sets `chosen` and `placement` to the best proposal on the nodes of `offers`, which must be in order of
 * node. Returns FALSE if there is none, or the policy refuses them all. */
gboolean select_placement(const Placing *placing, const Offers *offers, Offers *chosen, Placement *placement);

/* Takes from a node's `room` the devices that are not in `gpus`. For a start, `held` counts the jobs on each
 * of the cluster's devices; it is NULL for a later time. */
void keep_named_gpus(const Layout *layout, const Shape *shape, guint node, const Bitset *gpus,
                     const guint32 *held, Amount *room);
