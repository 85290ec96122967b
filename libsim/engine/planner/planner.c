/* Setting up the planner, and the spans of running jobs. */
#include "engine/planner/state.h"

Planner *planner_new(const Occupancy *occupancy, const NodeCalendar *calendar, gboolean has_clashes)
{
    const Layout *layout = occupancy->layout;
    guint count = layout->node_count;
    Planner *planner = g_new(Planner, 1);
    *planner = (Planner){
        .layout = layout,
        .occupancy = occupancy,
        .changes = g_new0(guint64, count),
        .last_start = ALREADY,
        .reserved_zones = bitset_new(count),
        .movables = g_new0(Movable, layout->cluster->partition_count),
        .progress = g_new(Progress, count),
        .known_offers = {.known = bitset_new(count), .of_node = g_new(Offer, count)},
        .offers.items = g_new(Offer, count),
        .chosen.items = g_new(Offer, count),
        .trial.items = g_new(Offer, count),
        .offer_of_node = g_new(Offer, count),
        .candidates = {bitset_new(count), bitset_new(count), g_new(Amount, count)},
    };
    timelines_init(&planner->timelines, occupancy, calendar, has_clashes);
    node_map_init(&planner->node_map, count);
    planner->ready = ready_index_new(&planner->timelines);
    return planner;
}

/* Between passes a planner holds only the spans of running jobs. The rest is a cache or room to work in. */
Planner *planner_copy(const Planner *planner, const Occupancy *occupancy, const NodeCalendar *calendar)
{
    Planner *copy = planner_new(occupancy, calendar, planner->timelines.has_clashes);
    guint count = planner->layout->node_count;
    planner_set_time(copy, planner->timelines.now);
    memcpy(copy->changes, planner->changes, count * sizeof *copy->changes);
    copy->rules = planner->rules;
    copy->steady_s = planner->steady_s;
    for (guint node = 0; node < count; node++)
        profile_fill_from(&copy->timelines.of_node[node].running, &planner->timelines.of_node[node].running);
    return copy;
}

void planner_free(Planner *planner)
{
    for (guint i = 0; i < planner->layout->cluster->partition_count; i++) {
        placement_clear(&planner->movables[i].placement);
        placement_clear(&planner->movables[i].before_move);
        placement_clear(&planner->movables[i].unavoidable);
    }
    g_free(planner->movables);
    g_free(planner->changes);
    g_free(planner->reserved_zones);
    node_map_clear(&planner->node_map);
    g_free(planner->progress);
    g_free(planner->known_offers.known);
    g_free(planner->known_offers.of_node);
    placement_clear(&planner->reserved);
    placement_clear(&planner->found);
    g_free(planner->offers.items);
    g_free(planner->chosen.items);
    g_free(planner->trial.items);
    g_free(planner->candidates.nodes);
    g_free(planner->candidates.lowered);
    g_free(planner->candidates.spare_cpus);
    ready_index_free(planner->ready);
    g_free(planner->offer_of_node);
    heap_clear(&planner->releases);
    timelines_clear(&planner->timelines);
    g_free(planner);
}

void planner_set_time(Planner *planner, gint64 now)
{
    planner->timelines.now = now;
}

void planner_add_span(Planner *planner, guint node, const Span *span, const Amount *amounts)
{
    planner->changes[span->shape->zone]++;
    timeline_add(&planner->timelines, node, span, amounts);
}

void planner_remove_span(Planner *planner, guint node, const Span *span, Amount *amounts)
{
    planner->changes[span->shape->zone]++;
    timeline_remove(&planner->timelines, node, span, amounts);
}

const Amount *planner_get_span(const Planner *planner, guint node, const Span *span)
{
    return timeline_held(&planner->timelines, node, span);
}

gboolean planner_get_span_id(const Planner *planner, guint node, guint index, guint32 *id)
{
    const Profile *running = &planner->timelines.of_node[node].running;
    if (index < running->count)
        *id = (guint32)profile_step(running, index)->order;
    return index < running->count;
}

gboolean planner_allows_stay(const Planner *planner, guint node, const Span *span, gint64 until)
{
    return timeline_allows_stay(&planner->timelines, node, span, until);
}

const guint64 *planner_count_changes(const Planner *planner)
{
    return planner->changes;
}

void fill_placement(Planner *planner, const Shape *shape, const Offers *chosen, Period period,
                    Name wanted_type, Placement *placement)
{
    const Layout *layout = planner->layout;
    placement_begin(placement, layout, chosen->count);
    for (guint i = 0; i < placement->count; i++) {
        const Offer *offer = &chosen->items[i];
        Amount room[MAX_WIDTH];
        timeline_room(&planner->timelines, offer->node, period.from, period.until, room);
        if (layout->lane_bins > 0)
            node_calendar_withhold_gpus(planner->timelines.calendar, offer->node, shape, period.from,
                                        period.until, room);
        GpusToLeave to_leave = {occupancy_free(planner->occupancy, offer->node), wanted_type};
        placement->nodes[i] = offer->node;
        take_offer(layout, shape, offer, room, period.from > planner->timelines.now ? &to_leave : NULL,
                   placement_amounts(placement, layout, i), &placement->totals);
    }
}

void planner_close_nodes(Planner *planner, const Bitset *nodes)
{
    timelines_set_deadline(&planner->timelines, nodes, planner->timelines.now);
}

guint planner_count_open_nodes(const Planner *planner, const Bitset *nodes)
{
    const Timelines *timelines = &planner->timelines;
    guint count = 0;
    for (guint word = 0; word < bitset_words(planner->layout->node_count); word++)
        count += (guint)__builtin_popcountll(nodes[word] & timelines->calendar->up[word] &
                                             ~timelines->closed[word]);
    return count;
}

void planner_drop_reservations(Planner *planner)
{
    if (planner->reservation_count > 0) {
        timelines_drop_reservations(&planner->timelines);
        memset(planner->reserved_zones, 0, bitset_words(planner->layout->node_count) * sizeof(Bitset));
    }
    timelines_drop_deadlines(&planner->timelines);
    planner->movable_count = planner->reservation_count = 0;
    planner->last_start = ALREADY;
    planner->node_map.count = 0;
    planner->known_offers.shape = NULL;
}
