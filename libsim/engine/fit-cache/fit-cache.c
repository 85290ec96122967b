/* Setting up the cache, and the events that make it forget. */
#include "engine/fit-cache/look-ahead.h"
#include "engine/resources/zones.h"

FitCache *fit_cache_new(const Occupancy *occupancy, const NodeCalendar *calendar, Planner *planner,
                        Queue *queue, const GPtrArray *shapes, Competition competition)
{
    guint node_count = occupancy->layout->node_count;
    FitCache *cache = g_new(FitCache, 1);
    *cache = (FitCache){
        .occupancy = occupancy,
        .calendar = calendar,
        .planner = planner,
        .queue = queue,
        .changes = planner_count_changes(planner),
        .competition = competition,
        .shape_count = shapes->len,
        .shapes = g_new0(ShapeFacts, shapes->len),
        .zones = g_new0(ZoneFacts, node_count),
        .deferring = g_ptr_array_new(),
        .spare_nodes = bitset_new(node_count),
    };
    look_ahead_init(cache);
    deferred_plans_init(&cache->plans, find_regions(shapes, node_count), node_count);
    return cache;
}

FitCache *fit_cache_copy(const FitCache *cache, const Occupancy *occupancy, const NodeCalendar *calendar,
                         Planner *planner, Queue *queue, gpointer competition_data)
{
    if (cache == NULL)
        return NULL;
    guint node_count = occupancy->layout->node_count;
    FitCache *copy = copy_struct(cache);
    copy->occupancy = occupancy;
    copy->calendar = calendar;
    copy->planner = planner;
    copy->queue = queue;
    copy->changes = planner_count_changes(planner);
    copy->competition.filter.data = competition_data;
    copy->shapes = copy_items(cache->shapes, cache->shape_count);
    copy->zones = copy_items(cache->zones, node_count);
    for (ZoneFacts *zone = copy->zones; zone < copy->zones + node_count; zone++) {
        zone->deferred = NULL;
        zone->made = 0;
    }
    copy->deferring = g_ptr_array_new();
    copy->spare_nodes = bitset_new(node_count);
    copy->missed = copy->ahead.batch = NULL;
    look_ahead_init(copy);
    deferred_plans_init(&copy->plans, copy_items(cache->plans.regions, node_count), node_count);
    return copy;
}

void fit_cache_free(FitCache *cache)
{
    if (cache == NULL)
        return;
    for (guint zone = 0; zone < cache->occupancy->layout->node_count; zone++)
        g_clear_pointer(&cache->zones[zone].deferred, g_array_unref);
    look_ahead_clear(&cache->ahead);
    deferred_plans_clear(&cache->plans);
    g_ptr_array_unref(cache->deferring);
    g_free(cache->shapes);
    g_free(cache->zones);
    g_free(cache->spare_nodes);
    g_free(cache);
}

void fit_cache_note_left_pass(FitCache *cache)
{
    if (cache == NULL)
        return;
    note_change(cache);
    cache->ahead.has_begun = cache->ahead.is_over = FALSE;
}

void fit_cache_note_new_pass(FitCache *cache, gint64 now)
{
    if (cache == NULL)
        return;
    fit_cache_note_left_pass(cache);
    cache->pass = cache->clock;
    if (cache->calendar_revision != cache->calendar->revision)
        cache->last_upset = cache->clock;
    cache->now = now;
    cache->calendar_revision = cache->calendar->revision;
    cache->has_closed_nodes = FALSE;
    deferred_plans_drop(&cache->plans);
    while (cache->deferring->len > 0) {
        ZoneFacts *zone = cache->deferring->pdata[--cache->deferring->len];
        zone->deferred->len = zone->made = 0;
    }
}

void fit_cache_note_freed(FitCache *cache)
{
    if (cache == NULL)
        return;
    fit_cache_note_left_pass(cache);
    cache->pass = cache->clock;
    cache->last_upset = cache->clock + 1; /* the zones' reservations have not been counted from the first */
}

void fit_cache_note_closed(FitCache *cache, const Bitset *nodes, gint64 deadline)
{
    if (cache == NULL)
        return;
    LookAhead *ahead = &cache->ahead;
    note_change(cache);
    cache->has_closed_nodes = TRUE;
    ahead->is_in_doubt |=
        deadline < ahead->until && bitset_overlaps(nodes, ahead->nodes, cache->occupancy->layout->node_count);
}
