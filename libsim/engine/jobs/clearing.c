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
    placement_clear(&clearing->steered);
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
    const Replay *replay = clearing->replay;
    const Amount *room = room_on(clearing, node);
    return planner_make_offer(replay->planner, &clearing->search, node, room, offer);
}

gboolean clearing_fits(Clearing *clearing)
{
    const Shape *shape = clearing->search.shape;
    Offers *offers = &clearing->offers;
    offers->count = 0;
    BITSET_FOREACH (node, shape->nodes, clearing->replay->layout->node_count)
        offers->count += (guint)offer_from(clearing, node, &offers->items[offers->count]);
    if (search_is_steered(&clearing->search))
        return planner_steer(clearing->replay->planner, &clearing->search, clearing->rooms, offers,
                             &clearing->chosen, &clearing->steered);
    return select_nodes(clearing->replay->occupancy, shape, NULL, offers, &clearing->chosen);
}

void clearing_begin(Clearing *clearing)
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

void clearing_remove_job(Clearing *clearing, const RunningJob *running)
{
    clear_job(clearing, running, FALSE);
}

/* Adds what a node offers to the sums, or with -1 takes it away. Returns whether that is anything. */
static inline gboolean count_offer(Clearing *clearing, guint node, gint64 sign)
{
    const Shape *shape = clearing->search.shape;
    Offer offer;
    if (!bitset_has(shape->nodes, node) ||
        !make_offer(clearing->replay->layout, shape, node, room_on(clearing, node), &offer))
        return FALSE;
    clearing->offered.nodes += sign;
    clearing->offered.cpus += sign * offer.cpus;
    clearing->offered.gpus += sign * offer.gpus;
    return TRUE;
}

void clearing_count_offers(Clearing *clearing)
{
    memset(&clearing->offered, 0, sizeof clearing->offered);
    BITSET_FOREACH (node, clearing->search.shape->nodes, clearing->replay->layout->node_count)
        count_offer(clearing, node, 1);
}

gboolean clearing_adds_up(const Clearing *clearing)
{
    const Shape *shape = clearing->search.shape;
    return clearing->offered.nodes >= shape->nodes_needed && clearing->offered.cpus >= shape->cpus.total &&
           clearing->offered.gpus >= shape->gpus.total;
}

gboolean clearing_try_without(Clearing *clearing, const RunningJob *running)
{
    const Replay *replay = clearing->replay;
    gboolean may_help = FALSE;
    FOREACH_SITE (site, replay->schedule, running->run) {
        count_offer(clearing, site->node, -1);
        amounts_add(room_on(clearing, site->node),
                    planner_get_span(replay->planner, site->node, &running->span), replay->layout->width);
        may_help |= count_offer(clearing, site->node, 1);
    }
    return may_help && clearing_adds_up(clearing) && clearing_fits(clearing);
}

static const Offer *find_chosen(const Clearing *clearing, guint node)
{
    for (guint i = 0; i < clearing->chosen.count; i++)
        if (clearing->chosen.items[i].node == node)
            return &clearing->chosen.items[i];
    return NULL;
}

/* Takes a job's part of the chosen nodes out of their rooms, or with 1 adds it. Returns whether those nodes
 * then still give what they were chosen for. */
static gboolean change_chosen(Clearing *clearing, const RunningJob *running, int sign)
{
    const Replay *replay = clearing->replay;
    gboolean suffices = TRUE;
    FOREACH_SITE (site, replay->schedule, running->run) {
        const Offer *wanted = find_chosen(clearing, site->node);
        Offer offer;
        if (wanted == NULL)
            continue;
        (sign > 0 ? amounts_add : amounts_subtract)(
            room_on(clearing, site->node), planner_get_span(replay->planner, site->node, &running->span),
            replay->layout->width);
        suffices &= offer_from(clearing, site->node, &offer) && offer.cpus >= wanted->cpus &&
                    offer.gpus >= wanted->gpus;
    }
    return suffices && (!search_is_steered(&clearing->search) ||
                        planner_steer(replay->planner, &clearing->search, clearing->rooms, &clearing->chosen,
                                      &clearing->offers, &clearing->steered));
}

gboolean clearing_spare(Clearing *clearing, const RunningJob *running)
{
    if (change_chosen(clearing, running, -1))
        return TRUE;
    change_chosen(clearing, running, 1);
    return FALSE;
}

void clear_all(Clearing *clearing, const GPtrArray *jobs)
{
    clearing_begin(clearing);
    for (guint i = 0; i < jobs->len; i++)
        clear_job(clearing, g_ptr_array_index(jobs, i), FALSE);
}

int clear_until_fits(Clearing *clearing, const GPtrArray *jobs, gboolean cpus_only)
{
    clearing_begin(clearing);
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

gboolean clearing_keeps_limits(const Clearing *clearing, const QueueEntry *entry)
{
    const Replay *replay = clearing->replay;
    const Offers *chosen = &clearing->chosen;
    if (!replay->admission->limits.any)
        return TRUE;
    g_autofree guint32 *nodes = g_new(guint32, chosen->count);
    Totals totals = {0};
    for (guint i = 0; i < chosen->count; i++) {
        Amount taken[MAX_WIDTH];
        nodes[i] = chosen->items[i].node;
        take_offer(replay->layout, entry->shape, &chosen->items[i], layout_capacity(replay->layout, nodes[i]),
                   NULL, taken, &totals);
    }
    JobSize size = size_of_totals(replay->schedule, entry->shape, &totals);
    return limits_check_start(&replay->admission->limits, replay_client(replay, entry), &size, nodes,
                              entry->batch->limit_s) == NULL;
}
