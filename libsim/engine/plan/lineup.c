#include "engine/plan/lineup.h"

#include "base/words.h"

void lineups_init(Lineups *lineups, Forecaster *forecaster)
{
    *lineups = (Lineups){.forecaster = forecaster};
}

void lineups_clear(Lineups *lineups)
{
    for (guint i = 0; i < FORECASTS; i++) {
        g_free(lineups->lineups[i].places);
        g_free(lineups->lineups[i].offers);
        g_free(lineups->lineups[i].ready_by_then);
        g_free(lineups->lineups[i].known);
    }
}

static int compare_places(const void *a, const void *b)
{
    return COMPARE(((const Place *)a)->ready, ((const Place *)b)->ready);
}

static void line_up(Lineup *lineup, const Shape *shape, guint node_count)
{
    if (lineup->places == NULL) {
        lineup->places = g_new(Place, (gsize)2 * node_count);
        lineup->offers = g_new(Offer, node_count);
        lineup->ready_by_then = bitset_new(node_count);
        lineup->known = bitset_new(node_count);
    }
    lineup->shape = shape;
    lineup->count = 0;
    BITSET_FOREACH (node, shape->nodes, node_count)
        lineup->places[lineup->count++] = (Place){NEVER, node};
}

/* Few nodes change between two looks, so those are taken out, sorted, and merged back in. */
static void reorder(Lineup *lineup, const gint64 *ready)
{
    Place *places = lineup->places;
    Place *changed = places + lineup->count;
    guint kept = 0;
    guint moved = 0;
    for (guint i = 0; i < lineup->count; i++) {
        if (ready[places[i].node] == places[i].ready)
            places[kept++] = places[i];
        else
            changed[moved++] = (Place){ready[places[i].node], places[i].node};
    }
    if (moved > 1)
        qsort(changed, moved, sizeof *changed, compare_places);
    while (moved > 0) {
        Place *last = &places[kept + moved - 1];
        *last =
            kept > 0 && places[kept - 1].ready > changed[moved - 1].ready ? places[--kept] : changed[--moved];
    }
}

static Lineup *current_lineup(Lineups *lineups, const Shape *shape)
{
    const Timelines *timelines = lineups->forecaster->timelines;
    Lineup *lineup = &lineups->lineups[shape->index % lineups->forecaster->forecast_count];
    if (lineup->shape == shape && lineup->version == timelines->running_changed.count)
        return lineup;
    if (lineup->shape != shape)
        line_up(lineup, shape, timelines->layout->node_count);
    reorder(lineup, forecast_ready_times(lineups->forecaster, shape));
    lineup->version = timelines->running_changed.count;
    lineup->time = NEVER;
    return lineup;
}

gint64 lineups_earliest(Lineups *lineups, const Shape *shape, const Bitset *nodes, gint64 latest)
{
    gint32 missing = shape->nodes_needed;
    if (!bitset_overlaps(nodes, shape->nodes, lineups->forecaster->timelines->layout->node_count))
        return NEVER;
    const Lineup *lineup = current_lineup(lineups, shape);
    for (const Place *place = lineup->places, *end = place + lineup->count;
         place < end && place->ready <= latest; place++)
        if ((missing -= bitset_has(nodes, place->node)) == 0)
            return place->ready;
    return NEVER;
}

static void work_out_offer(const Timelines *timelines, Lineup *lineup, guint node)
{
    Amount room[MAX_WIDTH];
    timeline_room(timelines, node, lineup->time, lineup->time, room);
    if (timelines->closures->any)
        closures_apply(timelines->closures, node, lineup->shape, lineup->time, lineup->time + 1, room);
    if (!make_offer(timelines->layout, lineup->shape, node, room, &lineup->offers[node]))
        lineup->offers[node].cpus = 0;
    bitset_add(lineup->known, node);
}

void lineups_offers(Lineups *lineups, const Shape *shape, const Bitset *nodes, gint64 time, Offers *offers)
{
    const Timelines *timelines = lineups->forecaster->timelines;
    guint words = bitset_words(timelines->layout->node_count);
    Lineup *lineup = current_lineup(lineups, shape);
    if (lineup->time != time || timelines->closures->any || time == timelines->now) {
        gint64 bound = time > timelines->now ? time : ALREADY;
        lineup->time = time;
        memset(lineup->known, 0, words * sizeof(Bitset));
        memset(lineup->ready_by_then, 0, words * sizeof(Bitset));
        for (const Place *place = lineup->places, *end = place + lineup->count;
             place < end && place->ready <= bound; place++)
            bitset_add(lineup->ready_by_then, place->node);
    }

    guint count = 0;
    for (guint word = 0; word < words; word++)
        for (Bitset rest = lineup->ready_by_then[word] & nodes[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            if (!bitset_has(lineup->known, node))
                work_out_offer(timelines, lineup, node);
            offers->items[count] = lineup->offers[node];
            count += lineup->offers[node].cpus > 0;
        }
    offers->count = count;
}
