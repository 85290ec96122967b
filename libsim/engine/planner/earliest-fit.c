/* When a waiting job will first fit, around the running jobs and the reservations. */
#include "engine/planner/state.h"

static gboolean offer_at(const Timelines *timelines, const ReadyNodes *ready, guint node, gint64 from,
                         gint64 duration_s, Offer *offer)
{
    Amount room[MAX_WIDTH];
    if (ready->time_of[node] > from)
        return FALSE;
    find_reservable_room(timelines, ready->shape, node, (Period){from, from + duration_s}, room);
    if (!make_offer(timelines->layout, ready->shape, node, room, offer))
        return FALSE;
    offer->rank = -MAX(ready->time_of[node], timelines->now);
    return TRUE;
}

/* Fills the planner's offers. */
static gboolean fits_at(Planner *planner, ReadyNodes *ready, gint64 from, gint64 duration_s,
                        const Search *steered)
{
    const Shape *shape = ready->shape;
    const Bitset *among = ready_nodes_by(ready, from);
    Offers *offers = &planner->offers;
    offers->count = 0;
    for (guint word = shape->first_word; word < shape->end_word; word++)
        for (Bitset rest = among[word]; rest != 0; rest &= rest - 1)
            offers->count +=
                (guint)offer_at(&planner->timelines, ready, 64 * word + (guint)__builtin_ctzll(rest), from,
                                duration_s, &offers->items[offers->count]);
    if (steered != NULL)
        return steer_reservation(planner, steered, (Period){from, from + duration_s});
    gboolean adds_up = offers_add_up(shape, offers);
    if (!adds_up || shape_is_uniform(shape))
        return adds_up;
    memcpy(planner->trial.items, offers->items, offers->count * sizeof(Offer));
    planner->trial.count = offers->count;
    return choose_nodes(planner->layout, shape, CHOOSE_FEWEST, &planner->trial, &planner->chosen);
}

/* Goes through the releases from `time` on, keeping a sum of what the nodes offer, until the shape fits. */
static gint64 sweep(Planner *planner, ReadyNodes *ready, gint64 time, gint64 duration_s,
                    const Search *steered)
{
    const Timelines *timelines = &planner->timelines;
    const Shape *shape = ready->shape;
    Heap *releases = &planner->releases;
    releases->count = 0;
    BITSET_FOREACH (node, shape->nodes, timelines->layout->node_count) {
        planner->offer_of_node[node] = (Offer){0};
        heap_push(releases, (Event){MAX(time, ready->time_of[node]), 0, node});
    }

    gint64 nodes = 0;
    gint64 cpus = 0;
    gint64 gpus = 0;
    while (releases->count > 0 && (time = releases->items[0].time) != NEVER) {
        while (releases->items[0].time == time) {
            guint node = heap_pop(releases).subject;
            Offer *old = &planner->offer_of_node[node];
            Offer offer;
            if (!offer_at(timelines, ready, node, time, duration_s, &offer))
                offer = (Offer){0};
            nodes += (offer.cpus > 0) - (old->cpus > 0);
            cpus += offer.cpus - old->cpus;
            gpus += offer.gpus - old->gpus;
            *old = offer;
            heap_push(releases, (Event){timeline_next_release(timelines, node, shape, time), 0, node});
        }
        if (nodes >= shape->nodes_needed && cpus >= shape->cpus.total && gpus >= shape->gpus.total &&
            fits_at(planner, ready, time, duration_s, steered))
            return time;
    }
    return NEVER;
}

gint64 find_earliest_fit(Planner *planner, const Shape *shape, gint64 duration_s, gboolean alone,
                         const Search *steered)
{
    ReadyNodes *ready = ready_index_get(planner->ready, shape, alone ? 0 : duration_s);
    gint64 time = ready_nodes_time_for(ready, shape->nodes, NEVER, &(guint){0});
    time = MAX(time, planner->timelines.now + 1);
    if (time == NEVER || fits_at(planner, ready, time, duration_s, steered))
        return time;
    return sweep(planner, ready, time, duration_s, steered);
}

void gather_offers_for(Planner *planner, const Span *span, gboolean alone)
{
    gint64 duration_s = span->until - span->from;
    fits_at(planner, ready_index_get(planner->ready, span->shape, alone ? 0 : duration_s), span->from,
            duration_s, NULL);
}
