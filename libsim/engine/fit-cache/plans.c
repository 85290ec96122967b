/* Plans that are made only once a job of their zone could start, or the map could be full. In most cycles of
 * backfill, most of the queue waits for nodes that the few jobs which can start have no use for. */
#include "engine/fit-cache/state.h"
#include "engine/resources/zones.h"

void deferred_plans_init(DeferredPlans *plans, const GPtrArray *shapes, guint node_count)
{
    *plans = (DeferredPlans){
        .regions = find_regions(shapes, node_count),
        .first_unmade = g_new0(guint, node_count),
        .last_in_region = g_new0(guint, node_count),
        .last_in_zone = g_new0(guint, node_count),
    };
}

void deferred_plans_clear(DeferredPlans *plans)
{
    g_free(plans->items);
    g_free(plans->regions);
    g_free(plans->first_unmade);
    g_free(plans->last_in_region);
    g_free(plans->last_in_zone);
}

void deferred_plans_drop(DeferredPlans *plans)
{
    if (plans->count > 0)
        running_jobs_forget(plans->running);
    for (; plans->count > 0; plans->count--) {
        guint zone = plans->items[plans->count].plan.search.shape->zone;
        plans->last_in_zone[zone] = plans->first_unmade[plans->regions[zone]] = 0;
    }
    plans->unmade = plans->oldest = 0;
}

static void defer(DeferredPlans *plans, RunningJobs *running, const Plan *plan)
{
    guint number = ++plans->count;
    guint region = plans->regions[plan->search.shape->zone];
    if (number >= plans->capacity)
        plans->items = g_renew(DeferredPlan, plans->items, plans->capacity = 2 * number);
    plans->items[number] = (DeferredPlan){*plan, running_jobs_remember(running), 0};
    if (plans->first_unmade[region] == 0)
        plans->first_unmade[region] = number;
    else
        plans->items[plans->last_in_region[region]].next = number;
    plans->last_in_region[region] = plans->last_in_zone[plan->search.shape->zone] = number;
    plans->running = running;
    plans->unmade++;
}

static gboolean make(FitCache *cache, Planner *planner, RunningJobs *running, const Plan *plan, Bitset *nodes)
{
    gint64 deadline = planner_make_plan(planner, plan, running, nodes);
    if (deadline != NEVER)
        fit_cache_note_closed(cache, nodes, deadline);
    return deadline != NEVER;
}

/* Makes the first unmade plan of a zone's region, unless its number is above `last`. */
static gboolean make_next(FitCache *cache, guint zone, guint last)
{
    DeferredPlans *plans = &cache->plans;
    guint *first = &plans->first_unmade[plans->regions[zone]];
    if (*first == 0 || *first > last)
        return FALSE;
    const DeferredPlan *deferred = &plans->items[*first];
    *first = deferred->next;
    plans->unmade--;
    running_jobs_go_to(plans->running, deferred->version);
    make(cache, cache->planner, plans->running, &deferred->plan, cache->spare_nodes);
    return TRUE;
}

gboolean make_deferred_plan(FitCache *cache, guint zone)
{
    return make_next(cache, zone, cache->plans.last_in_zone[zone]);
}

static void make_oldest(FitCache *cache)
{
    DeferredPlans *plans = &cache->plans;
    do
        plans->oldest++;
    while (!make_next(cache, plans->items[plans->oldest].plan.search.shape->zone, plans->oldest));
}

void fit_cache_flush_plans(FitCache *cache, const Shape *shape)
{
    while (cache != NULL && cache->plans.unmade > 0 && shape == NULL)
        make_oldest(cache);
    while (cache != NULL && cache->plans.unmade > 0 && make_deferred_plan(cache, shape->zone))
        continue;
}

GpusimPlanResult fit_cache_plan(FitCache *cache, Planner *planner, RunningJobs *running, const Plan *plan,
                                gboolean may_wait, Bitset *nodes)
{
    if (cache != NULL) {
        if (cache->plans.unmade == 0)
            fit_cache_flush(cache, NULL); /* the reservations that were asked for before */
        while (cache->plans.unmade > 0 && planner_map_could_be_full(planner, cache->plans.unmade))
            make_oldest(cache);
    }
    gboolean is_full = planner_map_could_be_full(planner, 0);
    if (cache != NULL && may_wait && !is_full) {
        note_change(cache);
        defer(&cache->plans, running, plan);
        return GPUSIM_PLAN_MADE;
    }
    while (cache != NULL && make_next(cache, plan->search.shape->zone, G_MAXUINT))
        continue;
    running_jobs_go_to(running, RUNNING_JOBS_NOW);
    return !make(cache, planner, running, plan, nodes) ? GPUSIM_PLAN_NONE
           : is_full                                   ? GPUSIM_PLAN_LAST
                                                       : GPUSIM_PLAN_MADE;
}
