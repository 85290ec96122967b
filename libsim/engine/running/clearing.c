#include "engine/running/clearing.h"

#include "engine/placement/choice.h"

void amounts_held(const Simulation *simulation, const Running *running, guint node, gboolean cpus_only,
                  Amount *amounts)
{
    const Layout *layout = &simulation->layout;
    amounts_copy(amounts, timeline_held(&simulation->plan.timelines, node, &running->hold), layout->width);
    for (guint i = 0; i < layout->first_tally && cpus_only; i++)
        if (i == MEMORY || i >= layout->first_bin)
            amounts[i] = 0;
}

static gboolean offer_from(const Simulation *simulation, const Shape *shape, gint64 until, guint node,
                           const Amount *rooms, Offer *offer)
{
    Amount room[MAX_WIDTH];
    amounts_copy(room, rooms + (gsize)node * simulation->layout.width, simulation->layout.width);
    timeline_restrict(&simulation->plan.timelines, node, shape, simulation->now, until, room);
    return bitset_has(shape->nodes, node) && make_offer(&simulation->layout, shape, node, room, offer);
}

static gboolean fits(Simulation *simulation, const Shape *shape, gint64 until, const Amount *rooms)
{
    Offers *offers = &simulation->plan.offers;
    offers->count = 0;
    BITSET_FOREACH (node, shape->nodes, simulation->layout.node_count)
        offers->count +=
            (guint)offer_from(simulation, shape, until, node, rooms, &offers->items[offers->count]);
    return plan_choose(&simulation->plan, shape, offers);
}

int clear_until_fits(Simulation *simulation, const Shape *shape, gint64 until, const GPtrArray *jobs,
                     gboolean cpus_only)
{
    const Layout *layout = &simulation->layout;
    gsize size = (gsize)layout->node_count * layout->width;
    g_autofree Amount *rooms = memcpy(g_new(Amount, size), simulation->occupancy.free, size * sizeof(Amount));
    if (!cpus_only && fits(simulation, shape, until, rooms))
        return 0;

    for (guint i = 0; i < jobs->len; i++) {
        const Running *running = g_ptr_array_index(jobs, i);
        gboolean may_help = FALSE;
        FOREACH_SITE (site, simulation->schedule, running->run) {
            Amount amounts[MAX_WIDTH];
            Offer offer;
            amounts_held(simulation, running, site->node, cpus_only, amounts);
            amounts_add(rooms + (gsize)site->node * layout->width, amounts, layout->width);
            may_help |= offer_from(simulation, shape, until, site->node, rooms, &offer);
        }
        /* Slurm places a job that suspends as if its victims held no cores at all. */
        if ((cpus_only ? i + 1 == jobs->len : may_help) && fits(simulation, shape, until, rooms))
            return (int)i + 1;
    }
    return -1;
}

guint count_chosen_nodes(const Simulation *simulation, const Running *running)
{
    const Offers *chosen = &simulation->plan.chosen;
    guint count = 0;
    guint next = 0;
    FOREACH_SITE (site, simulation->schedule, running->run) {
        while (next < chosen->count && chosen->items[next].node < site->node)
            next++;
        count += next < chosen->count && chosen->items[next].node == site->node;
    }
    return count;
}
