/* Reserving parts of nodes for waiting jobs, and moving a reservation aside. */
#include "base/words.h"
#include "engine/planner/state.h"

void enter_reservation(Planner *planner, const Span *span, const Placement *placement)
{
    for (guint i = 0; i < placement->count; i++)
        timeline_add(&planner->timelines, placement->nodes[i], span,
                     placement_amounts(placement, planner->layout, i));
}

void withdraw_reservation(Planner *planner, const Span *span, Placement *placement)
{
    for (guint i = 0; i < placement->count; i++)
        timeline_remove(&planner->timelines, placement->nodes[i], span,
                        placement_amounts(placement, planner->layout, i));
}

static void swap_placements(Movable *movable)
{
    Placement held = movable->placement;
    movable->placement = movable->before_move;
    movable->before_move = held;
}

static gboolean offers_leave_choice(const Planner *planner, const Shape *shape)
{
    const Offers *offers = &planner->offers;
    if (!shape_is_uniform(shape) || offers->count > (guint)shape->nodes_min)
        return TRUE;
    for (guint i = 0; i < offers->count && shape->gpus.node_min > 0 && shape->gpu_type == 0; i++)
        if (planner->layout->cluster->nodes[offers->items[i].node].group_count > 1)
            return TRUE;
    return FALSE;
}

/* A reservation is for the fewest nodes that the job can run on. */
static gboolean choose_by_rank(Planner *planner, const Shape *shape)
{
    Shape narrowest = *shape;
    narrowest.widest = FALSE;
    return choose_nodes(planner->layout, &narrowest, CHOOSE_BY_RANK, &planner->offers, &planner->chosen);
}

static int compare_cpus(const void *a, const void *b)
{
    return COMPARE(ABS(((const Offer *)b)->cpus), ABS(((const Offer *)a)->cpus));
}

/* A job cannot do without a node if the largest of the other offers are too few or have too few CPUs. It then
 * takes there at least what those others lack. */
static void find_unavoidable(Planner *planner, Movable *movable)
{
    const Span *span = &movable->span;
    const Shape *shape = span->shape;
    Offer *offers = planner->offers.items;
    guint count = planner->offers.count;
    guint most = MIN(count, (guint)shape->nodes_max);
    gint64 cpus = 0;
    qsort(offers, count, sizeof *offers, compare_cpus);
    for (guint i = 0; i < most; i++)
        cpus += ABS(offers[i].cpus);

    Offers *needed = &planner->trial;
    needed->count = 0;
    for (guint i = 0; i < most && shape->rows == 1 && shape->shards.count == 0; i++) {
        gint64 lacking = shape->cpus.total - (cpus - ABS(offers[i].cpus));
        if (count == (guint)shape->nodes_min || lacking > (most < count ? ABS(offers[most].cpus) : 0))
            needed->items[needed->count++] =
                (Offer){offers[i].node, .cpus = (gint32)MAX(shape->cpus.node_min, lacking)};
    }
    fill_placement(planner, shape, needed, (Period){span->from, span->until}, 0, &movable->unavoidable);
}

static Span count_span(Planner *planner, const Shape *shape, gint64 start, gint64 length_s)
{
    bitset_add(planner->reserved_zones, shape->zone);
    planner->last_start = MAX(planner->last_start, start);
    return (Span){shape, G_MAXUINT32 - planner->reservation_count++, start, start + length_s};
}

gint64 planner_reserve(Planner *planner, const Shape *shape, gint64 length_s, gboolean may_move,
                       const Placement **placement)
{
    gint64 start = find_earliest_fit(planner, shape, length_s, may_move, NULL);
    gboolean has_choice = may_move && offers_leave_choice(planner, shape);
    if (start == NEVER || !choose_by_rank(planner, shape))
        return NEVER;

    Span span = count_span(planner, shape, start, length_s);
    Placement *own = &planner->reserved;
    if (may_move) {
        Movable *movable = &planner->movables[planner->movable_count++];
        movable->span = span;
        movable->has_choice = has_choice;
        own = &movable->placement;
        movable->unavoidable.count = 0;
        if (has_choice && !shape_is_regular(shape))
            find_unavoidable(planner, movable);
    }
    fill_placement(planner, shape, &planner->chosen, (Period){span.from, span.until}, 0, own);
    enter_reservation(planner, &span, own);
    *placement = own;
    return start;
}

gint64 planner_reserve_for(Planner *planner, const Search *search, const Placement **placement)
{
    const Shape *shape = search->shape;
    gint64 length_s = search->until - planner->timelines.now;
    gint64 start =
        find_earliest_fit(planner, shape, length_s, !planner_has_reservation_near(planner, shape), search);
    if (start == NEVER)
        return NEVER;
    Span span = count_span(planner, shape, start, length_s);
    enter_reservation(planner, &span, &planner->reserved);
    *placement = &planner->reserved;
    return start;
}

gboolean planner_can_always_reserve(const Planner *planner, const Shape *shape)
{
    return !planner->timelines.calendar->any && !planner->timelines.has_deadlines &&
           shape_search_is_exact(shape);
}

gboolean planner_has_reservation_near(const Planner *planner, const Shape *shape)
{
    return bitset_has(planner->reserved_zones, shape->zone);
}

/* What the search would lose on a node if the reservation took all that it is offered there. */
static gint64 find_loss(const Planner *planner, const Span *span, const Offer *offer, const Search *search)
{
    const Layout *layout = planner->layout;
    const Timelines *timelines = &planner->timelines;
    const Shape *shape = search->shape;
    Amount room[MAX_WIDTH];
    Offer before;
    if (!bitset_has(shape->nodes, offer->node))
        return 0;
    timeline_room(timelines, offer->node, timelines->now, search->until, room);
    restrict_room(planner, search, offer->node, room);
    if (!make_offer(layout, shape, offer->node, room, &before))
        return 0;

    Amount later[MAX_WIDTH];
    Amount taken[MAX_WIDTH];
    Totals totals = {0};
    GpusToLeave to_leave = {occupancy_free(planner->occupancy, offer->node), shape->gpu_type};
    timeline_room(timelines, offer->node, span->from, span->until, later);
    take_offer(layout, span->shape, offer, later, &to_leave, taken, &totals);
    timeline_room(timelines, offer->node, span->from, MIN(search->until, span->until), later);
    for (guint i = 0; i < layout->width; i++)
        room[i] = MIN(room[i], later[i] - taken[i]);
    Offer after;
    if (shapes_clash(span->shape, shape) || !make_offer(layout, shape, offer->node, room, &after))
        after = (Offer){0};
    gboolean is_required = shape->required != NULL && bitset_has(shape->required, offer->node);
    gint64 loss = (gint64)(before.gpus - after.gpus) << 28 | (before.cpus - after.cpus);
    return is_required && loss > 0 ? G_MAXINT64 : loss;
}

gboolean could_make_way(const Movable *movable, const Search *search)
{
    for (guint i = 0;
         movable->has_choice && movable->span.from < search->until && i < movable->placement.count; i++)
        if (bitset_has(search->shape->nodes, movable->placement.nodes[i]))
            return TRUE;
    return FALSE;
}

void make_way(Planner *planner, Movable *movable, const Search *search)
{
    const Span *span = &movable->span;
    Offers *offers = &planner->offers;
    withdraw_reservation(planner, span, &movable->placement);
    gather_offers_for(planner, span, planner->reservation_count == planner->movable_count);
    for (Offer *offer = offers->items; offer < offers->items + offers->count; offer++)
        offer->rank = find_loss(planner, span, offer, search);

    movable->moved = choose_by_rank(planner, span->shape);
    if (movable->moved) {
        swap_placements(movable);
        fill_placement(planner, span->shape, &planner->chosen, (Period){span->from, span->until},
                       search->shape->gpu_type, &movable->placement);
    }
    enter_reservation(planner, span, &movable->placement);
}

void planner_settle(Planner *planner, gboolean room_is_taken)
{
    for (Movable *movable = planner->movables; movable < planner->movables + planner->movable_count;
         movable++) {
        if (movable->moved && !room_is_taken) {
            withdraw_reservation(planner, &movable->span, &movable->placement);
            swap_placements(movable);
            enter_reservation(planner, &movable->span, &movable->placement);
        }
        movable->moved = FALSE;
    }
}
