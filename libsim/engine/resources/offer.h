/* One node and one shape: the most that the node can give, and what giving it takes. */
#pragma once

#include "engine/resources/layout.h"
#include "engine/resources/shape.h"

typedef struct {
    guint32 node;
    gint32 cpus, gpus; /* the most that it can give; once chosen, what it gives */
    gint32 spare_cpus; /* all that it has for this job, for best fit */
    gint64 rank;       /* lower is taken first */
} Offer;

/* Room for an offer from every node. */
typedef struct {
    Offer *items;
    guint count;
} Offers;

gboolean make_offer_slowly(const Layout *layout, const Shape *shape, guint node, const Amount *room,
                           Offer *offer);

/* The GPUs that a simple shape can get: its one bin's or, where they are shared, one of each bin with a
 * place. */
static inline gint32 simple_gpus(const Layout *layout, const Amount *room)
{
    if (G_LIKELY(layout->jobs_per_gpu == 1))
        return room[FIRST_ROW + 1];
    Quad open = (*(const Quad *)room > 0) & (Quad){0, 0, -1, -1};
    for (guint i = 4; i < layout->width; i += 4)
        open += *(const Quad *)(room + i) > 0;
    return -(open[0] + open[1] + open[2] + open[3]);
}

/* FALSE if `room` on one of the shape's nodes cannot hold its least part. The rank is the node's weight. */
static inline gboolean make_offer(const Layout *layout, const Shape *shape, guint node, const Amount *room,
                                  Offer *offer)
{
    if (!shape->simple)
        return (room[FIRST_ROW] >= shape->cpus.node_min || shape->rows > 1) &&
               make_offer_slowly(layout, shape, node, room, offer);
    *offer = (Offer){node, shape->cpus.node_min, shape->gpus.node_min,
                     shape->no_best_fit ? shape->cpus.node_min : room[FIRST_ROW], layout->nodes[node].weight};
    return (room[FIRST_ROW] >= shape->cpus.node_min) & (room[MEMORY] >= shape->mem_mb) &
           (simple_gpus(layout, room) >= shape->gpus.node_min);
}

/* Whether the shape may be marked as simple. */
gboolean shape_is_simple(const Layout *layout, const Shape *shape);

/* Which GPUs a reservation should take, to leave the most to jobs that could start now. */
typedef struct {
    const Amount *free_now;
    Name wanted_type; /* by such a job */
} GpusToLeave;

/* Sets `amounts` to what a chosen offer takes from `room`, and adds what the job is charged to `totals`.
 * Without `to_leave` it takes the least shared GPUs, lowest index first. */
void take_offer(const Layout *layout, const Shape *shape, const Offer *offer, const Amount *room,
                const GpusToLeave *to_leave, Amount *amounts, Totals *totals);
