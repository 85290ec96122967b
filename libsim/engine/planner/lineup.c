#include "engine/planner/lineup.h"

#include "base/words.h"

enum {
    MOST_MOVED_ONE_BY_ONE = 12
};

void lineups_init(Lineups *lineups, Forecaster *forecaster)
{
    const Layout *layout = forecaster->timelines->layout;
    *lineups = (Lineups){
        .forecaster = forecaster,
        .rooms = g_new(Amount, (gsize)layout->node_count * layout->width),
        .periods = g_new0(Period, layout->node_count),
        .versions = g_new0(guint64, layout->node_count),
        .moved = g_new(Place, layout->node_count + 1),
        .listed = g_new(guint32, layout->node_count + BITSET_LIST_SLACK),
        .stale = g_new(guint32, layout->node_count + 1),
    };
}

void lineups_clear(Lineups *lineups)
{
    for (guint i = 0; i < FORECASTS; i++) {
        g_free(lineups->lineups[i].ready);
        g_free(lineups->lineups[i].places);
        g_free(lineups->lineups[i].reached_nodes);
    }
    g_free(lineups->rooms);
    g_free(lineups->periods);
    g_free(lineups->versions);
    g_free(lineups->moved);
    g_free(lineups->listed);
    g_free(lineups->stale);
}

static int compare_places(const void *a, const void *b)
{
    const Place *x = a;
    const Place *y = b;
    return x->ready != y->ready ? COMPARE(x->ready, y->ready) : COMPARE(x->node, y->node);
}

/* The first of the places [first, end) that does not go before this one. */
static guint locate(const Lineup *lineup, guint first, guint end, Place place)
{
    gsize low = first;
    for (gsize span = end - first; span > 0; span /= 2) {
        const Place *other = &lineup->places[low + span / 2];
        gsize is_before =
            (other->ready < place.ready) | ((other->ready == place.ready) & (other->node < place.node));
        low += -is_before & (span - span / 2);
    }
    return (guint)low;
}

static void move_node(Lineup *lineup, guint32 node, gint64 ready)
{
    Place *places = lineup->places;
    guint from = locate(lineup, 0, lineup->count, (Place){lineup->ready[node], node});
    guint to = locate(lineup, 0, lineup->count, (Place){ready, node});
    if (from < lineup->reached) {
        bitset_remove(lineup->reached_nodes, node);
        lineup->reached--;
    }
    if (from < to)
        memmove(places + from, places + from + 1, (--to - from) * sizeof(Place));
    else
        memmove(places + to + 1, places + to, (from - to) * sizeof(Place));
    if (to < lineup->reached) {
        bitset_add(lineup->reached_nodes, node);
        lineup->reached++;
    }
    places[to] = (Place){ready, node};
    lineup->ready[node] = ready;
}

static void line_up(Lineup *lineup, const Shape *shape, const Timelines *timelines)
{
    guint node_count = timelines->layout->node_count;
    if (lineup->places == NULL) {
        lineup->ready = g_new(gint64, node_count);
        lineup->places = g_new(Place, node_count);
        lineup->reached_nodes = bitset_new(node_count);
    }
    lineup->shape = shape;
    lineup->count = lineup->reached = 0;
    memset(lineup->reached_nodes, 0, bitset_words(node_count) * sizeof(Bitset));
    BITSET_FOREACH (node, shape->nodes, node_count) {
        lineup->ready[node] = timeline_ready(timelines, node, shape, 0);
        lineup->places[lineup->count++] = (Place){lineup->ready[node], node};
    }
    qsort(lineup->places, lineup->count, sizeof(Place), compare_places);
}

/* These two take places that are in order, and move each of the others once at most. */
static void take_out(Lineup *lineup, const Place *places, guint count)
{
    Place *to = lineup->places + locate(lineup, 0, lineup->count, places[0]);
    for (guint i = 0, from = (guint)(to - lineup->places) + 1; i < count; i++) {
        guint end = i + 1 < count ? locate(lineup, from, lineup->count, places[i + 1]) : lineup->count;
        memmove(to, lineup->places + from, (end - from) * sizeof(Place));
        to += end - from;
        from = end + 1;
    }
    lineup->count -= count;
}

static void put_in(Lineup *lineup, const Place *places, guint count)
{
    for (guint left = count, end = lineup->count; left > 0; left--) {
        guint from = locate(lineup, 0, end, places[left - 1]);
        memmove(lineup->places + from + left, lineup->places + from, (end - from) * sizeof(Place));
        lineup->places[from + left - 1] = places[left - 1];
        end = from;
    }
    lineup->count += count;
}

/* Gives some nodes new times. It spoils `moved`. */
static void move_nodes(Lineup *lineup, Place *moved, guint count, guint node_count)
{
    for (guint i = 0; i < count; i++) {
        gint64 old = lineup->ready[moved[i].node];
        lineup->ready[moved[i].node] = moved[i].ready;
        moved[i].ready = old;
    }
    qsort(moved, count, sizeof(Place), compare_places);
    take_out(lineup, moved, count);
    for (guint i = 0; i < count; i++)
        moved[i].ready = lineup->ready[moved[i].node];
    qsort(moved, count, sizeof(Place), compare_places);
    put_in(lineup, moved, count);
    lineup->reached = 0;
    memset(lineup->reached_nodes, 0, bitset_words(node_count) * sizeof(Bitset));
}

static void catch_up(Lineups *lineups, Lineup *lineup)
{
    const Timelines *timelines = lineups->forecaster->timelines;
    guint changed =
        node_log_list(&timelines->running_changed, lineup->version, lineup->shape->nodes, lineups->stale);
    Place *moved = lineups->moved;
    guint count = 0;
    for (const guint32 *node = lineups->stale; node < lineups->stale + changed; node++) {
        moved[count] = (Place){timeline_ready(timelines, *node, lineup->shape, 0), *node};
        count += moved[count].ready != lineup->ready[*node];
    }
    if (count > MOST_MOVED_ONE_BY_ONE)
        move_nodes(lineup, moved, count, timelines->layout->node_count);
    else
        for (guint i = 0; i < count; i++)
            move_node(lineup, moved[i].node, moved[i].ready);
}

static inline Lineup *current_lineup(Lineups *lineups, const Shape *shape)
{
    const Timelines *timelines = lineups->forecaster->timelines;
    Lineup *lineup = &lineups->lineups[shape->index % lineups->forecaster->forecast_count];
    if (lineup->shape != shape)
        line_up(lineup, shape, timelines);
    else if (lineup->version != timelines->running_changed.count)
        catch_up(lineups, lineup);
    lineup->version = timelines->running_changed.count;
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

/* Returns the nodes that are ready by a time. */
static const Bitset *reach(Lineup *lineup, gint64 time)
{
    const Place *places = lineup->places;
    guint reached = lineup->reached;
    for (; reached < lineup->count && places[reached].ready <= time; reached++)
        bitset_add(lineup->reached_nodes, places[reached].node);
    for (; reached > 0 && places[reached - 1].ready > time; reached--)
        bitset_remove(lineup->reached_nodes, places[reached - 1].node);
    lineup->reached = reached;
    return lineup->reached_nodes;
}

/* Makes `rooms` hold at a time after now for the listed nodes. */
static void foresee_rooms(Lineups *lineups, guint count, gint64 time)
{
    const Timelines *timelines = lineups->forecaster->timelines;
    const NodeLog *log = &timelines->running_changed;
    guint width = timelines->layout->width;
    guint32 *end = lineups->stale;
    for (const guint32 *node = lineups->listed; node < lineups->listed + count; node++) {
        *end = *node;
        end += (time < lineups->periods[*node].from) | (time >= lineups->periods[*node].until) |
               (lineups->versions[*node] != log->count_at[*node]);
    }
    for (const guint32 *node = lineups->stale; node < end; node++) {
        lineups->periods[*node] =
            timeline_left_at(timelines, *node, time, lineups->rooms + (gsize)*node * width);
        lineups->versions[*node] = log->count_at[*node];
    }
}

void lineups_offers(Lineups *lineups, const Shape *shape, const Bitset *nodes, gint64 time, Offers *offers)
{
    const Timelines *timelines = lineups->forecaster->timelines;
    const Layout layout = *timelines->layout; /* a copy, which writing an offer cannot alter */
    gboolean is_later = time > timelines->now;
    const Bitset *ready = reach(current_lineup(lineups, shape), is_later ? time : ALREADY);
    guint32 *end = lineups->listed;
    for (guint word = shape->first_word; word < shape->end_word; word++)
        end = bitset_list_word(ready[word] & nodes[word], word, end);
    if (is_later)
        foresee_rooms(lineups, (guint)(end - lineups->listed), time);

    const Amount *rooms = is_later ? lineups->rooms : timelines->occupancy->free;
    gboolean has_calendar = timelines->calendar->any;
    Offer *offer = offers->items;
    for (const guint32 *node = lineups->listed; node < end; node++) {
        const Amount *room = rooms + (gsize)*node * layout.width;
        Amount open[MAX_WIDTH];
        if (has_calendar) {
            amounts_copy(open, room, layout.width);
            node_calendar_apply(timelines->calendar, *node, shape, time, time + 1, open);
            room = open;
        }
        offer += make_offer(&layout, shape, *node, room, offer);
    }
    offers->count = (guint)(offer - offers->items);
}
