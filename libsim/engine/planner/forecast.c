#include "engine/planner/forecast.h"

#include "engine/resources/choice.h"

void forecaster_init(Forecaster *forecaster, const Timelines *timelines, ReadyIndex *ready)
{
    guint nodes = timelines->layout->node_count;
    *forecaster = (Forecaster){
        .timelines = timelines,
        .ready = ready,
        .offer_of_node = g_new(Offer, nodes),
        .trial.items = g_new(Offer, nodes),
        .trial_choice.items = g_new(Offer, nodes),
    };
}

void forecaster_clear(Forecaster *forecaster)
{
    g_free(forecaster->offer_of_node);
    g_free(forecaster->trial.items);
    g_free(forecaster->trial_choice.items);
    heap_clear(&forecaster->changes);
}

static gboolean offer_at(const Timelines *timelines, const ReadyNodes *forecast, guint node, gint64 from,
                         gint64 duration_s, Offer *offer)
{
    Amount room[MAX_WIDTH];
    if (forecast->time_of[node] > from)
        return FALSE;
    timeline_room(timelines, node, from, from + duration_s, room);
    if (timelines_restrict_any(timelines)) {
        timeline_heed_clashes(timelines, node, forecast->shape, from, from + duration_s, room);
        timeline_heed_closures(timelines, node, forecast->shape, from, from + duration_s, room);
    }
    if (!make_offer(timelines->layout, forecast->shape, node, room, offer))
        return FALSE;
    offer->rank = -MAX(forecast->time_of[node], timelines->now);
    return TRUE;
}

static gboolean fits_at(Forecaster *forecaster, const ReadyNodes *forecast, const Bitset *among, gint64 from,
                        gint64 duration_s, Offers *offers)
{
    const Timelines *timelines = forecaster->timelines;
    offers->count = 0;
    BITSET_FOREACH (node, among, timelines->layout->node_count)
        offers->count +=
            (guint)offer_at(timelines, forecast, node, from, duration_s, &offers->items[offers->count]);
    if (!offers_add_up(forecast->shape, offers) || shape_is_uniform(forecast->shape))
        return offers_add_up(forecast->shape, offers);
    memcpy(forecaster->trial.items, offers->items, offers->count * sizeof(Offer));
    forecaster->trial.count = offers->count;
    return choose_nodes(timelines->layout, forecast->shape, CHOOSE_FEWEST, &forecaster->trial,
                        &forecaster->trial_choice);
}

/* Goes through the releases from `time` on, keeping a sum of what the nodes offer, until the shape fits. */
static gint64 sweep(Forecaster *forecaster, const ReadyNodes *forecast, gint64 time, gint64 duration_s,
                    Offers *offers)
{
    const Timelines *timelines = forecaster->timelines;
    const Shape *shape = forecast->shape;
    Heap *changes = &forecaster->changes;
    changes->count = 0;
    BITSET_FOREACH (node, shape->nodes, timelines->layout->node_count) {
        forecaster->offer_of_node[node] = (Offer){0};
        heap_push(changes, (Event){MAX(time, forecast->time_of[node]), 0, node});
    }

    gint64 nodes = 0;
    gint64 cpus = 0;
    gint64 gpus = 0;
    while (changes->count > 0 && (time = changes->items[0].time) != NEVER) {
        while (changes->items[0].time == time) {
            guint node = heap_pop(changes).subject;
            Offer *old = &forecaster->offer_of_node[node];
            Offer offer;
            if (!offer_at(timelines, forecast, node, time, duration_s, &offer))
                offer = (Offer){0};
            nodes += (offer.cpus > 0) - (old->cpus > 0);
            cpus += offer.cpus - old->cpus;
            gpus += offer.gpus - old->gpus;
            *old = offer;
            heap_push(changes, (Event){timeline_next_release(timelines, node, shape, time), 0, node});
        }
        if (nodes >= shape->nodes_needed && cpus >= shape->cpus.total && gpus >= shape->gpus.total &&
            fits_at(forecaster, forecast, shape->nodes, time, duration_s, offers))
            return time;
    }
    return NEVER;
}

gint64 forecast_start(Forecaster *forecaster, const Shape *shape, gint64 duration_s, gboolean alone,
                      Offers *offers)
{
    ReadyNodes *forecast = ready_index_get(forecaster->ready, shape, alone ? 0 : duration_s);
    gint64 time = MAX(forecast->order[shape->nodes_needed - 1].time, forecaster->timelines->now + 1);
    if (time == NEVER ||
        fits_at(forecaster, forecast, ready_nodes_by(forecast, time), time, duration_s, offers))
        return time;
    return sweep(forecaster, forecast, time, duration_s, offers);
}

void forecast_offers(Forecaster *forecaster, const Shape *shape, gint64 from, gint64 duration_s,
                     gboolean alone, Offers *offers)
{
    ReadyNodes *forecast = ready_index_get(forecaster->ready, shape, alone ? 0 : duration_s);
    fits_at(forecaster, forecast, ready_nodes_by(forecast, from), from, duration_s, offers);
}
