/* Reservations that are made only once a job could run into them. Often no job can. */
#include "engine/fit-cache/state.h"

static gboolean can_carry_over(const FitCache *cache, const Carried *carried, Reserving wanted)
{
    return carried->first.shape == wanted.shape && carried->first.length_s == wanted.length_s &&
           carried->first.may_move == wanted.may_move &&
           carried->changes == cache->changes[wanted.shape->zone] &&
           carried->valid_since >= cache->last_upset && cache->now < carried->start;
}

static ZoneFacts *count_reservation(FitCache *cache, Reserving wanted)
{
    ZoneFacts *zone = zone_of(cache, wanted.shape);
    note_change(cache);
    if (zone->reservations++ > 0)
        return zone;
    if (cache->has_closed_nodes)
        zone->carried.first.shape = NULL;
    else if (can_carry_over(cache, &zone->carried, wanted))
        zone->valid_since = zone->carried.valid_since;
    else
        zone->carried = (Carried){wanted, NEVER, cache->changes[wanted.shape->zone], zone->valid_since};
    return zone;
}

static void note_reservation(FitCache *cache, ZoneFacts *zone, gint64 start, const Placement *placement)
{
    LookAhead *ahead = &cache->ahead;
    note_change(cache);
    zone->carried.start = MIN(zone->carried.start, start);
    for (guint i = 0; start < ahead->until && !ahead->is_in_doubt && i < placement->count; i++)
        ahead->is_in_doubt = bitset_has(ahead->nodes, placement->nodes[i]);
}

static gint64 make(FitCache *cache, ZoneFacts *zone, Reserving wanted)
{
    const Placement *placement = NULL;
    gint64 start =
        planner_reserve(cache->planner, wanted.shape, wanted.length_s, wanted.may_move, &placement);
    note_reservation(cache, zone, start, placement);
    return start;
}

gboolean make_deferred(FitCache *cache, ZoneFacts *zone)
{
    if (zone->deferred == NULL || zone->made == zone->deferred->len)
        return FALSE;
    make(cache, zone, g_array_index(zone->deferred, Reserving, zone->made++));
    return TRUE;
}

gint64 fit_cache_reserve(FitCache *cache, Planner *planner, const Shape *shape, gint64 length_s,
                         gboolean may_move)
{
    const Placement *placement = NULL;
    if (cache == NULL)
        return planner_reserve(planner, shape, length_s, may_move, &placement);
    Reserving wanted = {shape, length_s, may_move};
    fit_cache_flush(cache, shape);
    return make(cache, count_reservation(cache, wanted), wanted);
}

/* The policy may want another placement in the next pass, so nothing is carried over. */
gint64 fit_cache_reserve_for(FitCache *cache, Planner *planner, const Search *search)
{
    const Placement *placement = NULL;
    fit_cache_flush(cache, search->shape);
    gint64 start = planner_reserve_for(planner, search, &placement);
    if (cache == NULL)
        return start;
    ZoneFacts *zone = zone_of(cache, search->shape);
    zone->reservations++;
    zone->carried.first.shape = NULL;
    note_reservation(cache, zone, start, placement);
    return start;
}

gboolean fit_cache_defer(FitCache *cache, const Shape *shape, gint64 length_s, gboolean may_move)
{
    fit_cache_flush_plans(cache, NULL);
    if (cache == NULL || !planner_can_always_reserve(cache->planner, shape))
        return FALSE;
    Reserving wanted = {shape, length_s, may_move};
    ZoneFacts *zone = count_reservation(cache, wanted);
    if (zone->deferred == NULL)
        zone->deferred = g_array_new(FALSE, FALSE, sizeof(Reserving));
    if (zone->deferred->len == 0)
        g_ptr_array_add(cache->deferring, zone);
    g_array_append_val(zone->deferred, wanted);
    return TRUE;
}

void fit_cache_flush(FitCache *cache, const Shape *shape)
{
    if (cache == NULL)
        return;
    fit_cache_flush_plans(cache, shape);
    while (shape != NULL && make_deferred(cache, &cache->zones[shape->zone]))
        continue;
    for (guint i = 0; shape == NULL && i < cache->deferring->len; i++)
        while (make_deferred(cache, cache->deferring->pdata[i]))
            continue;
}
