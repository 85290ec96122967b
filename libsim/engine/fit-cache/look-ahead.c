/* Telling whether any job still to come in a pass could start. Planning is costly, and matters only as long
 * as one could. */
#include "engine/fit-cache/look-ahead.h"

static gint64 longest_that_could_start(const Shape *shape, gpointer data)
{
    FitCache *cache = data;
    const QueueFilter *filter = &cache->competition.filter;
    return filter->longest_s(shape, filter->data) < 0 ? -1 : fit_cache_longest_s(cache, shape);
}

/* Where entries are counted, those that cannot start must be met too. */
static gint64 longest_to_meet(const Shape *shape, gpointer data)
{
    const FitCache *cache = data;
    const QueueFilter *filter = &cache->competition.filter;
    return cache->ahead.entries_left == G_MAXINT64 ? longest_that_could_start(shape, data)
                                                   : filter->longest_s(shape, filter->data);
}

static gboolean is_held(const Shape *shape, guint client, gint64 planned_s, gpointer data)
{
    const QueueFilter *filter = &((const FitCache *)data)->competition.filter;
    return filter->is_held(shape, client, planned_s, filter->data);
}

void look_ahead_init(FitCache *cache)
{
    cache->ahead.walk = queue_walk_new(cache->queue, (QueueFilter){longest_to_meet, is_held, cache});
    cache->ahead.nodes = bitset_new(cache->occupancy->layout->node_count);
}

void look_ahead_clear(LookAhead *ahead)
{
    queue_walk_free(ahead->walk);
    g_free(ahead->nodes);
}

static gboolean competes(const FitCache *cache, const Batch *batch)
{
    return batch->waiting > 0 && cache->competition.competes(batch, cache->competition.filter.data);
}

static gboolean has_room(FitCache *cache, const Batch *batch)
{
    LookAhead *ahead = &cache->ahead;
    Miss miss;
    if (fit_cache_rules_out(cache, batch))
        return FALSE;
    ahead->until = cache->now + planned_length_s(batch->planned_s);
    if (planner_has_room(cache->planner, batch->shape, ahead->until, ahead->nodes, &miss))
        return TRUE;
    if (miss.certainty != MISS_PROVEN)
        return TRUE;
    fit_cache_note_miss(cache, batch, miss);
    return FALSE;
}

/* Makes the deferred reservations near the batch, but only until one of them rules it out. */
static gboolean could_start(FitCache *cache, const Batch *batch)
{
    LookAhead *ahead = &cache->ahead;
    do {
        if (ahead->is_in_doubt && !has_room(cache, batch))
            return FALSE;
        ahead->is_in_doubt = FALSE;
    } while (make_deferred(cache, &cache->zones[batch->shape->zone]) ||
             make_deferred_plan(cache, batch->shape->zone));
    return TRUE;
}

static gboolean find_next(FitCache *cache)
{
    LookAhead *ahead = &cache->ahead;
    gboolean counts = ahead->entries_left != G_MAXINT64;
    if (!queue_may_pass(cache->queue, &(QueueFilter){longest_that_could_start, is_held, cache}))
        return FALSE;
    for (guint passed = 0; ahead->entries_left > 0;) {
        const Batch *batch = ahead->batch = queue_walk_next(ahead->walk, passed >= HELD_BEFORE_SKIPPING);
        if (batch == NULL)
            return FALSE;
        gboolean is_met = competes(cache, batch);
        passed = is_met && counts ? 0 : passed + 1;
        ahead->entries_left -= !is_met || !counts ? 0 : batch->is_array ? 1 : batch->waiting;
        ahead->is_in_doubt = TRUE;
        if (is_met && could_start(cache, batch))
            return TRUE;
    }
    return FALSE;
}

gboolean fit_cache_can_start_more(FitCache *cache, const QueueWalk *position, const Batch *current,
                                  gint64 entries)
{
    if (cache == NULL)
        return TRUE;
    LookAhead *ahead = &cache->ahead;
    if (ahead->is_over)
        return FALSE;
    if (!ahead->has_begun || (current != NULL && queue_goes_before(cache->queue, ahead->batch, current))) {
        queue_walk_follow(ahead->walk, position);
        ahead->batch = current;
        ahead->entries_left = entries;
        ahead->has_begun = ahead->is_in_doubt = TRUE;
    }
    if (ahead->batch != NULL && (!ahead->is_in_doubt || competes(cache, ahead->batch)) &&
        could_start(cache, ahead->batch))
        return TRUE;
    ahead->is_over = !find_next(cache);
    return !ahead->is_over;
}
