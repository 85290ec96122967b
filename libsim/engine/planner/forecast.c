#include "engine/planner/forecast.h"

#include "engine/resources/choice.h"

#include <gsl/gsl_statistics_long.h>

G_STATIC_ASSERT(sizeof(long) == sizeof(gint64));

enum {
    NODES_IN_HAND = 8,      /* kept in `soon` beyond those needed, so that it seldom runs short */
    CACHED_NODES = 1 << 22, /* in all forecasts together */
};

void forecaster_init(Forecaster *forecaster, const Timelines *timelines)
{
    guint nodes = timelines->layout->node_count;
    *forecaster = (Forecaster){
        .timelines = timelines,
        .forecast_count = CLAMP(CACHED_NODES / nodes, 4, FORECASTS),
        .times = g_new(long, nodes),
        .changed = g_new(guint32, nodes + 1),
        .offer_of_node = g_new(Offer, nodes),
        .trial.items = g_new(Offer, nodes),
        .trial_choice.items = g_new(Offer, nodes),
    };
}

void forecaster_clear(Forecaster *forecaster)
{
    for (guint i = 0; i < FORECASTS; i++) {
        g_free(forecaster->forecasts[i].ready);
        g_free(forecaster->forecasts[i].soon);
    }
    g_free(forecaster->times);
    g_free(forecaster->changed);
    g_free(forecaster->offer_of_node);
    g_free(forecaster->trial.items);
    g_free(forecaster->trial_choice.items);
    heap_clear(&forecaster->changes);
}

static void redo_node(Forecast *forecast, const Timelines *timelines, guint node)
{
    forecast->ready[node] = timeline_ready(timelines, node, forecast->shape, forecast->duration_s);
    if (forecast->ready[node] <= forecast->horizon)
        bitset_add(forecast->soon, node);
    else
        bitset_remove(forecast->soon, node);
}

static void catch_up(Forecaster *forecaster, Forecast *forecast, const NodeLog *log, guint64 seen)
{
    guint count = node_log_list(log, seen, forecast->shape->nodes, forecaster->changed);
    for (guint i = 0; i < count; i++)
        redo_node(forecast, forecaster->timelines, forecaster->changed[i]);
}

static Forecast *current_forecast(Forecaster *forecaster, const Shape *shape, gint64 duration_s)
{
    const Timelines *timelines = forecaster->timelines;
    guint nodes = timelines->layout->node_count;
    guint slot = shape->index + (guint)((guint64)duration_s * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15) >> 40);
    Forecast *forecast = &forecaster->forecasts[slot % forecaster->forecast_count];
    if (forecast->ready == NULL) {
        forecast->ready = g_new(gint64, nodes);
        forecast->soon = bitset_new(nodes);
    }
    if (duration_s == 0)
        forecast->reservations_seen = timelines->reservations_changed.count;

    if (forecast->shape == shape && forecast->duration_s == duration_s) {
        catch_up(forecaster, forecast, &timelines->running_changed, forecast->running_seen);
        catch_up(forecaster, forecast, &timelines->reservations_changed, forecast->reservations_seen);
    } else {
        *forecast = (Forecast){shape, duration_s, forecast->ready, ALREADY, forecast->soon, 0, 0};
        memset(forecast->soon, 0, bitset_words(nodes) * sizeof(Bitset));
        BITSET_FOREACH (node, shape->nodes, nodes)
            redo_node(forecast, timelines, node);
    }
    forecast->running_seen = timelines->running_changed.count;
    forecast->reservations_seen = timelines->reservations_changed.count;
    return forecast;
}

static guint collect_times(Forecaster *forecaster, const Forecast *forecast, const Bitset *among)
{
    guint count = 0;
    BITSET_FOREACH (node, among, forecaster->timelines->layout->node_count)
        forecaster->times[count++] = forecast->ready[node];
    return count;
}

/* Counting from 1. It reorders the times. */
static gint64 kth_smallest(long *times, guint count, guint k)
{
    if (k == 1 || k == count)
        return (k == 1 ? gsl_stats_long_min : gsl_stats_long_max)(times, 1, count);
    return gsl_stats_long_select(times, 1, count, k - 1);
}

/* The time by which as many nodes are ready as the shape needs. All those nodes are then in `soon`. */
static gint64 enough_ready(Forecaster *forecaster, Forecast *forecast)
{
    guint nodes = forecaster->timelines->layout->node_count;
    guint needed = (guint)forecast->shape->nodes_needed;
    gint64 earliest = forecaster->timelines->now + 1;
    guint count = collect_times(forecaster, forecast, forecast->soon);
    if (count < needed || forecast->horizon < earliest || count > 2 * (needed + NODES_IN_HAND)) {
        gboolean widen = count < needed || forecast->horizon < earliest;
        const Bitset *among = widen ? forecast->shape->nodes : forecast->soon;
        count = collect_times(forecaster, forecast, among);
        forecast->horizon = kth_smallest(forecaster->times, count, MIN(count, needed + NODES_IN_HAND));
        forecast->horizon = MAX(forecast->horizon, earliest);
        BITSET_FOREACH (node, among, nodes)
            (forecast->ready[node] <= forecast->horizon ? bitset_add : bitset_remove)(forecast->soon, node);
        count = collect_times(forecaster, forecast, forecast->soon);
    }
    gint64 time = kth_smallest(forecaster->times, count, needed);
    return MAX(time, earliest);
}

static gboolean offer_at(const Timelines *timelines, const Forecast *forecast, guint node, gint64 from,
                         gint64 duration_s, Offer *offer)
{
    Amount room[MAX_WIDTH];
    if (forecast->ready[node] > from)
        return FALSE;
    timeline_room(timelines, node, from, from + duration_s, room);
    if (timelines_restrict_any(timelines)) {
        timeline_heed_clashes(timelines, node, forecast->shape, from, from + duration_s, room);
        timeline_heed_closures(timelines, node, forecast->shape, from, from + duration_s, room);
    }
    if (!make_offer(timelines->layout, forecast->shape, node, room, offer))
        return FALSE;
    offer->rank = -MAX(forecast->ready[node], timelines->now);
    return TRUE;
}

static gboolean fits_at(Forecaster *forecaster, const Forecast *forecast, const Bitset *among, gint64 from,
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
static gint64 sweep(Forecaster *forecaster, const Forecast *forecast, gint64 time, gint64 duration_s,
                    Offers *offers)
{
    const Timelines *timelines = forecaster->timelines;
    const Shape *shape = forecast->shape;
    Heap *changes = &forecaster->changes;
    changes->count = 0;
    BITSET_FOREACH (node, shape->nodes, timelines->layout->node_count) {
        forecaster->offer_of_node[node] = (Offer){0};
        heap_push(changes, (Event){MAX(time, forecast->ready[node]), 0, node});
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
    Forecast *forecast = current_forecast(forecaster, shape, alone ? 0 : duration_s);
    gint64 time = enough_ready(forecaster, forecast);
    if (fits_at(forecaster, forecast, forecast->soon, time, duration_s, offers))
        return time;
    return sweep(forecaster, forecast, time, duration_s, offers);
}

void forecast_offers(Forecaster *forecaster, const Shape *shape, gint64 from, gint64 duration_s,
                     gboolean alone, Offers *offers)
{
    const Forecast *forecast = current_forecast(forecaster, shape, alone ? 0 : duration_s);
    fits_at(forecaster, forecast, from <= forecast->horizon ? forecast->soon : shape->nodes, from, duration_s,
            offers);
}
