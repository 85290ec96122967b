/* Remembering which shapes did not fit, and for how long that holds. */
#include "engine/fit-cache/state.h"

enum {
    MOST_FREED_NODES_CHECKED = 64
};

/* Whether any node freed since a position in the log could hold a part of the shape. */
static gboolean something_was_freed(const Occupancy *occupancy, const Shape *shape, guint64 since)
{
    if (occupancy->freed.count - since > MIN(MOST_FREED_NODES_CHECKED, occupancy->layout->node_count - 1))
        return TRUE;
    for (; since < occupancy->freed.count; since++) {
        guint node = occupancy->freed.nodes[since % LOG_LENGTH];
        Offer offer;
        if (bitset_has(shape->nodes, node) &&
            make_offer(occupancy->layout, shape, node, occupancy_free(occupancy, node), &offer))
            return TRUE;
    }
    return FALSE;
}

/* Whether too little is free for the shape, reservations aside. */
static gboolean is_full(const FitCache *cache, const Shape *shape, ShapeFacts *facts)
{
    const Occupancy *occupancy = cache->occupancy;
    if (facts->full_at > occupancy->freed_at[shape->zone])
        return TRUE;
    if (facts->full_at == 0 && facts->tested_at == 1 + cache->changes[shape->zone])
        return FALSE;
    gboolean full = (facts->full_at != 0 && !something_was_freed(occupancy, shape, facts->full_at - 1)) ||
                    !occupancy_could_hold(occupancy, shape);
    facts->full_at = full ? 1 + occupancy->freed.count : 0;
    facts->tested_at = 1 + cache->changes[shape->zone];
    return full;
}

gint64 fit_cache_longest_s(FitCache *cache, const Shape *shape)
{
    if (cache == NULL)
        return G_MAXINT64;
    ShapeFacts *facts = &cache->shapes[shape->index];
    if (is_full(cache, shape, facts))
        return -1;
    guint64 valid_since = facts->is_proven ? zone_of(cache, shape)->valid_since : cache->last_change;
    return facts->learned_at >= valid_since ? facts->longest_s : G_MAXINT64;
}

gboolean fit_cache_rules_out(FitCache *cache, const Batch *batch)
{
    const Shape *shape = batch->shape;
    return cache != NULL &&
           (batch->planned_s > fit_cache_longest_s(cache, shape->least) ||
            (shape != shape->least && batch->planned_s > fit_cache_longest_s(cache, shape)) ||
            batch == cache->missed);
}

static void learn(FitCache *cache, const Shape *shape, gint64 planned_s, Miss miss)
{
    ShapeFacts *facts = &cache->shapes[shape->index];
    ZoneFacts *zone = zone_of(cache, shape);
    if (miss.deadline == ALREADY && miss.certainty == MISS_PROVEN) {
        facts->full_at = 1 + cache->occupancy->freed.count;
        return;
    }
    facts->longest_s = miss.deadline == ALREADY ? -1 : MAX(0, MIN(miss.deadline - cache->now, planned_s - 1));
    facts->learned_at = cache->clock;
    facts->is_proven = miss.certainty == MISS_PROVEN;
    if (zone->reservations != 1 || cache->has_closed_nodes)
        zone->carried.first.shape = NULL;
}

void fit_cache_note_miss(FitCache *cache, const Batch *batch, Miss miss)
{
    if (cache == NULL)
        return;
    cache->missed = batch;
    if (miss.certainty == MISS_UNPROVEN)
        return;
    learn(cache, batch->shape, batch->planned_s, miss);

    /* If the least shape of the class fails too, that rules out the whole class. */
    const Shape *least = batch->shape->least;
    if (least != batch->shape && miss.certainty == MISS_PROVEN &&
        !planner_has_room(cache->planner, least, cache->now + planned_length_s(batch->planned_s),
                          cache->spare_nodes, &miss) &&
        miss.certainty == MISS_PROVEN)
        learn(cache, least, batch->planned_s, miss);
}
