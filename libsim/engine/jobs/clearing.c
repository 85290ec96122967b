#include "engine/jobs/clearing.h"

Clearing *clearing_new(const Replay *replay, const Shape *shape, gint64 until)
{
    const Layout *layout = replay->layout;
    Clearing *clearing = g_new(Clearing, 1);
    *clearing = (Clearing){
        .replay = replay,
        .search = {.shape = shape, .until = until},
        .rooms = g_new(Amount, (gsize)layout->node_count * layout->width),
        .offers.items = g_new(Offer, layout->node_count),
        .chosen.items = g_new(Offer, layout->node_count),
    };
    return clearing;
}

void clearing_free(Clearing *clearing)
{
    g_free(clearing->rooms);
    g_free(clearing->offers.items);
    g_free(clearing->chosen.items);
    g_free(clearing);
}

static Amount *room_on(const Clearing *clearing, guint node)
{
    return clearing->rooms + (gsize)node * clearing->replay->layout->width;
}

static gboolean offer_from(const Clearing *clearing, guint node, Offer *offer)
{
    return planner_make_offer(clearing->replay->planner, &clearing->search, node, room_on(clearing, node),
                              offer);
}

gboolean clearing_fits(Clearing *clearing)
{
    const Shape *shape = clearing->search.shape;
    Offers *offers = &clearing->offers;
    offers->count = 0;
    BITSET_FOREACH (node, shape->nodes, clearing->replay->layout->node_count)
        offers->count += (guint)offer_from(clearing, node, &offers->items[offers->count]);
    return select_nodes(clearing->replay->occupancy, shape, NULL, offers, &clearing->chosen);
}

static void begin_with_free(Clearing *clearing)
{
    const Layout *layout = clearing->replay->layout;
    memcpy(clearing->rooms, clearing->replay->occupancy->free,
           (gsize)layout->node_count * layout->width * sizeof(Amount));
}

static void clear_job(Clearing *clearing, const RunningJob *running, gboolean cpus_only)
{
    const Replay *replay = clearing->replay;
    FOREACH_SITE (site, replay->schedule, running->run) {
        Amount amounts[MAX_WIDTH];
        amounts_held(replay, running, site->node, cpus_only, amounts);
        amounts_add(room_on(clearing, site->node), amounts, replay->layout->width);
    }
}

void clear_all(Clearing *clearing, const GPtrArray *jobs)
{
    begin_with_free(clearing);
    for (guint i = 0; i < jobs->len; i++)
        clear_job(clearing, g_ptr_array_index(jobs, i), FALSE);
}

int clear_until_fits(Clearing *clearing, const GPtrArray *jobs, gboolean cpus_only)
{
    begin_with_free(clearing);
    if (!cpus_only && clearing_fits(clearing))
        return 0;

    for (guint i = 0; i < jobs->len; i++) {
        const RunningJob *running = g_ptr_array_index(jobs, i);
        gboolean may_help = FALSE;
        clear_job(clearing, running, cpus_only);
        FOREACH_SITE (site, clearing->replay->schedule, running->run)
            may_help |= offer_from(clearing, site->node, &(Offer){0});
        /* Slurm places a job that suspends as if its victims held no cores at all. */
        if ((cpus_only ? i + 1 == jobs->len : may_help) && clearing_fits(clearing))
            return (int)i + 1;
    }
    return -1;
}

guint count_chosen_nodes(const Clearing *clearing, const RunningJob *running)
{
    const Offers *chosen = &clearing->chosen;
    guint count = 0;
    guint next = 0;
    FOREACH_SITE (site, clearing->replay->schedule, running->run) {
        while (next < chosen->count && chosen->items[next].node < site->node)
            next++;
        count += next < chosen->count && chosen->items[next].node == site->node;
    }
    return count;
}
