/* Making reservations, and moving them aside. */
#include "engine/plan/plan.h"

#include "engine/placement/choice.h"

void plan_init(Plan *plan, const Occupancy *occupancy, const Closures *closures, gboolean has_house_rules)
{
    const Layout *layout = occupancy->layout;
    *plan = (Plan){
        .layout = layout,
        .offers.items = g_new(Offer, layout->node_count),
        .chosen.items = g_new(Offer, layout->node_count),
        .trial.items = g_new(Offer, layout->node_count),
        .candidates = {bitset_new(layout->node_count), bitset_new(layout->node_count),
                       g_new(Amount, layout->node_count)},
        .reserved_zones = bitset_new(layout->node_count),
        .heads = g_new0(Head, layout->cluster->partition_count),
    };
    timelines_init(&plan->timelines, occupancy, closures, has_house_rules);
    forecaster_init(&plan->forecaster, &plan->timelines);
    lineups_init(&plan->lineups, &plan->forecaster);
}

void placement_clear(Placement *placement)
{
    g_free(placement->nodes);
    g_free(placement->amounts);
}

void plan_clear(Plan *plan)
{
    for (guint i = 0; i < plan->layout->cluster->partition_count; i++) {
        placement_clear(&plan->heads[i].placement);
        placement_clear(&plan->heads[i].before_move);
    }
    g_free(plan->heads);
    g_free(plan->reserved_zones);
    placement_clear(&plan->reserved);
    placement_clear(&plan->found);
    g_free(plan->offers.items);
    g_free(plan->chosen.items);
    g_free(plan->trial.items);
    g_free(plan->candidates.nodes);
    g_free(plan->candidates.lowered);
    g_free(plan->candidates.spare_cpus);
    lineups_clear(&plan->lineups);
    forecaster_clear(&plan->forecaster);
    timelines_clear(&plan->timelines);
}

void plan_reset(Plan *plan)
{
    if (plan->reservation_count > 0) {
        timelines_drop_promises(&plan->timelines);
        memset(plan->reserved_zones, 0, bitset_words(plan->layout->node_count) * sizeof(Bitset));
    }
    timelines_drop_fences(&plan->timelines);
    plan->head_count = plan->reservation_count = 0;
}

void plan_fill_placement(Plan *plan, const Shape *shape, gint64 from, gint64 until, Name wanted_type,
                         Placement *placement)
{
    const Layout *layout = plan->layout;
    if (placement->capacity < plan->chosen.count) {
        placement->capacity = 2 * plan->chosen.count;
        placement->nodes = g_renew(guint32, placement->nodes, placement->capacity);
        placement->amounts = g_renew(Amount, placement->amounts, (gsize)placement->capacity * layout->width);
    }
    placement->count = plan->chosen.count;
    placement->totals = (Totals){0};
    for (guint i = 0; i < placement->count; i++) {
        const Offer *offer = &plan->chosen.items[i];
        Amount room[MAX_WIDTH];
        timeline_room(&plan->timelines, offer->node, from, until, room);
        if (layout->lane_bins > 0)
            closures_withhold_gpus(plan->timelines.closures, offer->node, shape, from, until, room);
        Courtesy courtesy = {occupancy_free(plan->timelines.occupancy, offer->node), wanted_type};
        placement->nodes[i] = offer->node;
        take_offer(layout, shape, offer, room, from > plan->timelines.now ? &courtesy : NULL,
                   placement_amounts(placement, layout, i), &placement->totals);
    }
}

static void promise(Plan *plan, const Hold *hold, const Placement *placement)
{
    for (guint i = 0; i < placement->count; i++)
        timeline_add(&plan->timelines, placement->nodes[i], hold,
                     placement_amounts(placement, plan->layout, i));
}

static void withdraw(Plan *plan, const Hold *hold, Placement *placement)
{
    for (guint i = 0; i < placement->count; i++)
        timeline_remove(&plan->timelines, placement->nodes[i], hold,
                        placement_amounts(placement, plan->layout, i));
}

static void swap_placements(Placement *a, Placement *b)
{
    Placement held = *a;
    *a = *b;
    *b = held;
}

/* Whether the offers leave the shape any choice. */
static gboolean has_leeway(const Plan *plan, const Shape *shape)
{
    const Offers *offers = &plan->offers;
    if (!shape_is_uniform(shape) || offers->count > (guint)shape->nodes_min)
        return TRUE;
    for (guint i = 0; i < offers->count && shape->gpus.node_min > 0 && shape->gpu_type == 0; i++)
        if (plan->layout->cluster->nodes[offers->items[i].node].group_count > 1)
            return TRUE;
    return FALSE;
}

gint64 plan_reserve(Plan *plan, const Shape *shape, gint64 duration_s, gboolean is_head,
                    const Placement **placement)
{
    gint64 start = forecast_start(&plan->forecaster, shape, duration_s, is_head, &plan->offers);
    gboolean leeway = is_head && has_leeway(plan, shape);
    Shape narrowest = *shape;
    narrowest.widest = FALSE;
    if (start == NEVER ||
        !choose_nodes(plan->layout, &narrowest, CHOOSE_BY_RANK, &plan->offers, &plan->chosen))
        return NEVER;

    Hold hold = {shape, G_MAXUINT32 - plan->reservation_count++, start, start + duration_s};
    bitset_add(plan->reserved_zones, shape->zone);
    Placement *own = &plan->reserved;
    if (is_head) {
        Head *head = &plan->heads[plan->head_count++];
        head->hold = hold;
        head->has_leeway = leeway;
        own = &head->placement;
    }
    plan_fill_placement(plan, shape, hold.from, hold.until, 0, own);
    promise(plan, &hold, own);
    *placement = own;
    return start;
}

/* What a job that starts now would lose on a node if the head took all that it is offered there. */
static gint64 harm(const Plan *plan, const Head *head, const Offer *offer, const Shape *shape, gint64 until)
{
    const Layout *layout = plan->layout;
    const Timelines *timelines = &plan->timelines;
    Amount room[MAX_WIDTH];
    Offer before;
    timeline_room(timelines, offer->node, timelines->now, until, room);
    timeline_restrict(timelines, offer->node, shape, timelines->now, until, room);
    if (!bitset_has(shape->nodes, offer->node) || !make_offer(layout, shape, offer->node, room, &before))
        return 0;

    Amount later[MAX_WIDTH];
    Amount taken[MAX_WIDTH];
    Totals totals = {0};
    Courtesy courtesy = {occupancy_free(timelines->occupancy, offer->node), shape->gpu_type};
    timeline_room(timelines, offer->node, head->hold.from, head->hold.until, later);
    take_offer(layout, head->hold.shape, offer, later, &courtesy, taken, &totals);
    timeline_room(timelines, offer->node, head->hold.from, MIN(until, head->hold.until), later);
    for (guint i = 0; i < layout->width; i++)
        room[i] = MIN(room[i], later[i] - taken[i]);
    Offer after;
    if (shapes_clash(head->hold.shape, shape) || !make_offer(layout, shape, offer->node, room, &after))
        after = (Offer){0};
    gboolean is_required = shape->required != NULL && bitset_has(shape->required, offer->node);
    gint64 loss = (gint64)(before.gpus - after.gpus) << 28 | (before.cpus - after.cpus);
    return is_required && loss > 0 ? G_MAXINT64 : loss;
}

/* Puts the head, at its time, where it is least in the way of a job that would start now. */
static void move_head(Plan *plan, Head *head, const Shape *shape, gint64 until)
{
    const Hold *hold = &head->hold;
    withdraw(plan, hold, &head->placement);
    forecast_offers(&plan->forecaster, hold->shape, hold->from, hold->until - hold->from,
                    plan->reservation_count == plan->head_count, &plan->offers);
    for (guint i = 0; i < plan->offers.count; i++)
        plan->offers.items[i].rank = harm(plan, head, &plan->offers.items[i], shape, until);

    Shape narrowest = *hold->shape;
    narrowest.widest = FALSE;
    head->moved = choose_nodes(plan->layout, &narrowest, CHOOSE_BY_RANK, &plan->offers, &plan->chosen);
    if (head->moved) {
        swap_placements(&head->placement, &head->before_move);
        plan_fill_placement(plan, hold->shape, hold->from, hold->until, shape->gpu_type, &head->placement);
    }
    promise(plan, hold, &head->placement);
}

static gboolean is_in_the_way(const Head *head, const Shape *shape, gint64 until)
{
    for (guint i = 0; i < head->placement.count && head->hold.from < until; i++)
        if (bitset_has(shape->nodes, head->placement.nodes[i]))
            return TRUE;
    return FALSE;
}

gboolean plan_move_heads(Plan *plan, const Shape *shape, gint64 until)
{
    gboolean moved = FALSE;
    for (Head *head = plan->heads; head < plan->heads + plan->head_count; head++) {
        if (head->has_leeway && is_in_the_way(head, shape, until))
            move_head(plan, head, shape, until);
        moved |= head->moved;
    }
    return moved;
}

gboolean plan_settle(Plan *plan, gboolean room_is_taken)
{
    gboolean moved = FALSE;
    for (Head *head = plan->heads; head < plan->heads + plan->head_count; head++) {
        if (head->moved && !room_is_taken) {
            withdraw(plan, &head->hold, &head->placement);
            swap_placements(&head->placement, &head->before_move);
            promise(plan, &head->hold, &head->placement);
        }
        moved |= head->moved;
        head->moved = FALSE;
    }
    return moved;
}

void plan_get_chosen_nodes(const Plan *plan, Bitset *nodes)
{
    memset(nodes, 0, bitset_words(plan->layout->node_count) * sizeof *nodes);
    for (guint i = 0; i < plan->chosen.count; i++)
        bitset_add(nodes, plan->chosen.items[i].node);
}
