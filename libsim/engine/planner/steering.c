/* Searches in which the policy has a say in the whole placement: what select_placement() may use of each node
 * for a start, a preemption, a reservation or a plan. */
#include "engine/planner/state.h"

typedef struct {
    const Planner *planner;
    const Search *search;
    Period period;
    const Amount *rooms;
} Steering;

static void keep_named(const Steering *steering, guint node, const guint32 *held, Amount *room)
{
    const Search *search = steering->search;
    const Layout *layout = steering->planner->layout;
    if (search->among != NULL && !bitset_has(search->among, node))
        take_all_cpus(layout, room);
    if (search->gpus != NULL)
        keep_named_gpus(layout, search->shape, node, search->gpus, held, room);
}

static void find_room_now(guint node, Amount *room, gconstpointer data)
{
    const Steering *steering = data;
    const Planner *planner = steering->planner;
    const Layout *layout = planner->layout;
    if (steering->rooms != NULL)
        amounts_copy(room, steering->rooms + (gsize)node * layout->width, layout->width);
    else if (timeline_is_reserved(&planner->timelines, node, steering->period.until))
        timeline_room(&planner->timelines, node, steering->period.from, steering->period.until, room);
    else
        amounts_copy(room, occupancy_free(planner->occupancy, node), layout->width);
    restrict_room(planner, steering->search, node, room);
    keep_named(steering, node, planner->occupancy->device_held, room);
}

static void find_room_later(guint node, Amount *room, gconstpointer data)
{
    const Steering *steering = data;
    find_reservable_room(&steering->planner->timelines, steering->search->shape, node, steering->period,
                         room);
    keep_named(steering, node, NULL, room);
}

static void find_planned_room(guint node, Amount *room, gconstpointer data)
{
    const Steering *steering = data;
    foresee_room(&steering->planner->timelines, steering->search->shape, node, steering->period.from, room);
}

gboolean steer_start(Planner *planner, const Search *search)
{
    gint64 now = planner->timelines.now;
    Steering steering = {planner, search, {now, search->until}, NULL};
    Placing placing = {planner->occupancy, search->shape, search->ranking, now, FALSE,
                       find_room_now,      &steering};
    if (!select_placement(&placing, &planner->offers, &planner->chosen, &planner->found))
        return FALSE;
    planner->found.gpus = search->shape->exclusive ? NULL : search->gpus;
    return TRUE;
}

gboolean planner_steer(const Planner *planner, const Search *search, const Amount *rooms,
                       const Offers *offers, Offers *chosen, Placement *placement)
{
    gint64 now = planner->timelines.now;
    Steering steering = {planner, search, {now, search->until}, rooms};
    Placing placing = {planner->occupancy, search->shape, search->ranking, now, FALSE,
                       find_room_now,      &steering};
    return select_placement(&placing, offers, chosen, placement);
}

gboolean steer_reservation(Planner *planner, const Search *search, Period period)
{
    Shape narrowest = *search->shape;
    narrowest.widest = FALSE;
    Steering steering = {planner, search, period, NULL};
    Placing placing = {planner->occupancy, &narrowest, search->ranking, period.from, TRUE,
                       find_room_later,    &steering};
    return select_placement(&placing, &planner->offers, &planner->chosen, &planner->reserved);
}

gboolean steer_plan(Planner *planner, const Search *search, gint64 time)
{
    Steering steering = {planner, search, {time, time + 1}, NULL};
    Placing placing = {planner->occupancy, search->shape, search->ranking, time, FALSE,
                       find_planned_room,  &steering};
    g_auto(Placement) placement = {0};
    return select_placement(&placing, &planner->offers, &planner->chosen, &placement);
}
