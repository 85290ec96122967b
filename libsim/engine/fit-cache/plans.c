/* Plans that are made only once a job of their zone could start, or the map could be full. In most cycles of
 * backfill, most of the queue waits for nodes that the few jobs which can start have no use for. */
#include "engine/fit-cache/state.h"

void deferred_plans_init(DeferredPlans *plans, guint32 *regions, guint node_count)
{
    *plans = (DeferredPlans){

        .first_unmade = g_new0(guint, node_count),
        .last_in_region = g_new0(guint, node_count),
        .last_in_zone = g_new0(guint, node_count),
    };
    plans->regions = regions;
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
    plans->unmade = plans->made_in_turn = 0;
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

/* Takes the first unmade plan of a zone's region off its list. NULL if its number is above `last`. */
static DeferredPlan *take_next(DeferredPlans *plans, guint zone, guint last)
{
    guint *first = &plans->first_unmade[plans->regions[zone]];
    if (*first == 0 || *first > last)
        return NULL;
    DeferredPlan *deferred = &plans->items[*first];
    *first = deferred->next;
    plans->unmade--;
    return deferred;
}

static gint64 make(FitCache *cache, DeferredPlan *deferred, gboolean out_of_turn)
{
    running_jobs_go_to(cache->plans.running, deferred->version);
    gint64 deadline = planner_make_plan(cache->planner, &deferred->plan, out_of_turn, cache->plans.running,
                                        cache->spare_nodes);
    if (deadline != NEVER && deadline != ALREADY)
        fit_cache_note_closed(cache, cache->spare_nodes, deadline);
    return deadline;
}

static void make_all_up_to(FitCache *cache, guint last)
{
    DeferredPlans *plans = &cache->plans;
    while (plans->made_in_turn < last) {
        guint number = ++plans->made_in_turn;
        DeferredPlan *deferred = take_next(plans, plans->items[number].plan.search.shape->zone, number);
        if (deferred != NULL)
            make(cache, deferred, FALSE);
    }
}

/* Returns as planner_make_plan() does, but never ALREADY. */
static gint64 make_early(FitCache *cache, DeferredPlan *deferred)
{
    guint number = (guint)(deferred - cache->plans.items);
    gint64 deadline =
        make(cache, deferred, cache->plans.unmade > 0 && cache->plans.made_in_turn + 1 < number);
    cache->plans.made_in_turn += cache->plans.made_in_turn + 1 == number;
    if (deadline != ALREADY)
        return deadline;
    make_all_up_to(cache, number);
    return make(cache, deferred, FALSE);
}

gboolean make_deferred_plan(FitCache *cache, guint zone)
{
    DeferredPlan *deferred = take_next(&cache->plans, zone, cache->plans.last_in_zone[zone]);
    if (deferred != NULL)
        make_early(cache, deferred);
    return deferred != NULL;
}

void fit_cache_flush_plans(FitCache *cache, const Shape *shape)
{
    if (cache != NULL && shape == NULL)
        make_all_up_to(cache, cache->plans.count);
    while (cache != NULL && cache->plans.unmade > 0 && shape != NULL &&
           make_deferred_plan(cache, shape->zone))
        continue;
}

GpusimPlanResult fit_cache_plan(FitCache *cache, Planner *planner, RunningJobs *running, Plan *plan,
                                gboolean may_wait, Bitset *nodes)
{
    if (cache != NULL && cache->plans.unmade == 0)
        fit_cache_flush(cache, NULL); /* the reservations that were asked for before */
    while (cache != NULL && cache->plans.unmade > 0 &&
           planner_map_could_be_full(planner, cache->plans.unmade))
        make_all_up_to(cache, cache->plans.made_in_turn + 1);
    GpusimPlanResult result = planner_map_could_be_full(planner, 0) ? GPUSIM_PLAN_LAST : GPUSIM_PLAN_MADE;
    if (cache == NULL)
        return planner_make_plan(planner, plan, FALSE, running, nodes) != NEVER ? result : GPUSIM_PLAN_NONE;

    note_change(cache);
    defer(&cache->plans, running, plan);
    gint64 deadline = ALREADY;
    for (DeferredPlan *next; (!may_wait || result == GPUSIM_PLAN_LAST) &&
                             (next = take_next(&cache->plans, plan->search.shape->zone, G_MAXUINT)) != NULL;)
        deadline = make_early(cache, next);
    return deadline != NEVER ? result : GPUSIM_PLAN_NONE;
}
