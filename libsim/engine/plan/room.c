/* Finding room for a job now: among what is free, what is not promised, and the best of that. */
#include "engine/plan/plan.h"

#include "engine/placement/choice.h"

/* Sets `room` to what the shape may use of a node from now until a time, and raises `*deadline` to the start
 * of the last promise or barrier in the way. */
static inline void find_lasting_room(const Timelines *timelines, const Shape *shape, guint node, gint64 until,
                                     Amount *room, gint64 *deadline)
{
    gint64 promise = ALREADY;
    gint64 barrier = ALREADY;
    if (timeline_is_promised(timelines, node, until))
        promise = timeline_room(timelines, node, timelines->now, until, room);
    else
        amounts_copy(room, occupancy_free(timelines->occupancy, node), timelines->layout->width);
    if (timelines_restrict_any(timelines))
        barrier = timeline_restrict(timelines, node, shape, timelines->now, until, room);
    *deadline = MAX(*deadline, MAX(promise, barrier));
}

/* Cuts the offers down to what holds until a time. */
static void narrow_offers(Plan *plan, const Shape *shape, gint64 until, gint64 *deadline)
{
    const Timelines *timelines = &plan->timelines;
    Offers *offers = &plan->offers;
    guint kept = 0;
    gboolean restricted = timelines_restrict_any(timelines);
    if (!plan_promises_near(plan, shape) && !restricted)
        return;
    for (guint i = 0; i < offers->count; i++) {
        Offer offer = offers->items[i];
        if (restricted || timeline_is_promised(timelines, offer.node, until)) {
            Amount room[MAX_WIDTH];
            find_lasting_room(timelines, shape, offer.node, until, room, deadline);
            if (!make_offer(plan->layout, shape, offer.node, room, &offer))
                continue;
        }
        offers->items[kept++] = offer;
    }
    offers->count = kept;
}

/* After weight, Slurm prefers nodes with more of the GPUs that a --gpus job wants, or under LLN idler ones.
 */
static void rank_offers(const Plan *plan, const Shape *shape, Offers *offers)
{
    gboolean by_gpus = shape->gpus.node_min != shape->gpus.node_max;
    for (Offer *offer = offers->items;
         (by_gpus || shape->least_loaded) && offer < offers->items + offers->count; offer++) {
        gint64 idle = idle_cpus(plan->layout, occupancy_free(plan->timelines.occupancy, offer->node));
        gint64 merit =
            shape->least_loaded ? (idle << 15) / plan->layout->nodes[offer->node].cpus : offer->gpus;
        offer->rank = (offer->rank << 16) - merit;
    }
}

gboolean plan_choose(Plan *plan, const Shape *shape, Offers *offers)
{
    if (plan->review != NULL && plan->review(offers, plan->review_data))
        return choose_nodes(plan->layout, shape, CHOOSE_BY_RANK, offers, &plan->chosen);
    rank_offers(plan, shape, offers);
    return choose_nodes(plan->layout, shape, shape->least_loaded ? CHOOSE_BY_RANK : CHOOSE_BEST_FIT, offers,
                        &plan->chosen);
}

/* Where GPUs are shared: leaves in a node's `room` only the GPUs that hold no more than so many jobs. */
static inline void keep_gpus_with(const Plan *plan, guint node, gint32 most_jobs, Amount *room)
{
    const Layout *layout = plan->layout;
    const Amount *free_now = occupancy_free(plan->timelines.occupancy, node);
    for (guint bin = layout->first_bin; bin < layout->first_bin + layout->nodes[node].bin_count; bin++)
        room[bin] &= -(Amount)((gint32)layout->jobs_per_gpu - free_now[bin] <= most_jobs);
}

/* Whether the index tells which nodes can hold the shape, but for those that a promise or barrier is on, and
 * plan_choose() would take the tightest one. */
static gboolean can_choose_by_index(const Plan *plan, const Shape *shape)
{
    return bitset_has(plan->timelines.occupancy->index.exact_shapes, shape->index) && shape->nodes_max == 1 &&
           shape_is_uniform(shape) && !shape->least_loaded && shape->reservation == 0 &&
           !plan->layout->has_weights && !plan->timelines.has_house_rules && plan->review == NULL;
}

static gboolean choose_by_index(Plan *plan, const Shape *shape, gint64 until, FreeKind gpus, gint64 *deadline)
{
    const Timelines *timelines = &plan->timelines;
    const Candidates *candidates = &plan->candidates;
    if (!occupancy_select(timelines->occupancy, shape, gpus, candidates->nodes))
        return FALSE;
    for (guint word = shape->first_word; word < shape->end_word; word++) {
        candidates->lowered[word] = candidates->nodes[word] & timelines_claimed(timelines, word);
        for (Bitset rest = candidates->lowered[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            Amount room[MAX_WIDTH];
            Offer offer;
            find_lasting_room(timelines, shape, node, until, room, deadline);
            if (gpus == FREE_IDLE_GPUS)
                keep_gpus_with(plan, node, 0, room);
            if (!make_offer(plan->layout, shape, node, room, &offer))
                bitset_remove(candidates->nodes, node);
            candidates->spare_cpus[node] = room[FIRST_ROW];
        }
    }
    int node = find_tightest(timelines->occupancy, shape, candidates);
    plan->chosen.items[0] = (Offer){.node = (guint32)node, shape->cpus.node_min, shape->gpus.node_min};
    plan->chosen.count = node >= 0;
    return node >= 0;
}

static gboolean choose_among_gpus_with(Plan *plan, const Shape *shape, gint64 until, gint32 most_jobs)
{
    const Occupancy *occupancy = plan->timelines.occupancy;
    gint64 deadline = ALREADY;
    if (most_jobs == 0 && can_choose_by_index(plan, shape))
        return choose_by_index(plan, shape, until, FREE_IDLE_GPUS, &deadline);

    Offers *trial = &plan->trial;
    trial->count = 0;
    guint count = occupancy_list(occupancy, shape, most_jobs == 0 ? FREE_IDLE_GPUS : FREE_GPUS);
    for (guint i = 0; i < count && count >= (guint)shape->nodes_needed; i++) {
        guint node = occupancy->listed[i];
        Amount room[MAX_WIDTH];
        find_lasting_room(&plan->timelines, shape, node, until, room, &deadline);
        keep_gpus_with(plan, node, most_jobs, room);
        trial->count += (guint)make_offer(plan->layout, shape, node, room, &trial->items[trial->count]);
    }
    return plan_choose(plan, shape, trial);
}

/* Looks for room around the reservations as they stand, and raises `*deadline` to the last in its way. */
static gboolean choose_room(Plan *plan, const Shape *shape, gint64 until, gint64 *deadline)
{
    for (guint jobs = 0; jobs + 1 < plan->layout->jobs_per_gpu && shape->gpus.node_min > 0; jobs++)
        if (choose_among_gpus_with(plan, shape, until, (gint32)jobs))
            return TRUE;
    if (can_choose_by_index(plan, shape))
        return choose_by_index(plan, shape, until, FREE_GPUS, deadline);
    occupancy_gather(plan->timelines.occupancy, shape, G_MAXUINT, &plan->offers);
    if (!offers_add_up(shape, &plan->offers))
        return FALSE;
    narrow_offers(plan, shape, until, deadline);
    return offers_add_up(shape, &plan->offers) && plan_choose(plan, shape, &plan->offers);
}

RoomResult plan_find_room(Plan *plan, const Shape *shape, gint64 until, gint64 *deadline)
{
    *deadline = ALREADY;
    if (!choose_room(plan, shape, until, deadline)) {
        if (*deadline == ALREADY)
            return ROOM_TAKEN;
        if (!plan_move_heads(plan, shape, until) || !choose_room(plan, shape, until, deadline)) {
            plan_settle(plan, FALSE);
            return ROOM_RESERVED;
        }
    }
    plan_fill_placement(plan, shape, plan->timelines.now, until, 0, &plan->found);
    return ROOM_FOUND;
}

RoomResult plan_probe_room(Plan *plan, const Shape *shape, gint64 until, gint64 *deadline)
{
    if (!plan_promises_near(plan, shape) && shape_is_uniform(shape) &&
        !timelines_restrict_any(&plan->timelines)) {
        occupancy_gather(plan->timelines.occupancy, shape, (guint)shape->nodes_min, &plan->chosen);
        return plan->chosen.count == (guint)shape->nodes_min ? ROOM_FOUND : ROOM_TAKEN;
    }
    RoomResult result = plan_find_room(plan, shape, until, deadline);
    if (plan_settle(plan, FALSE))
        plan->chosen.count = 0;
    return result;
}

gboolean plan_fits_if_empty(Plan *plan, const Shape *shape, gint64 until)
{
    const Layout *layout = plan->layout;
    Timelines *timelines = &plan->timelines;
    if (!timelines->closures->any && !bitset_overlaps(shape->nodes, timelines->closed, layout->node_count) &&
        !bitset_overlaps(shape->nodes, timelines->fenced, layout->node_count))
        return TRUE;

    gboolean has_house_rules = timelines->has_house_rules;
    guint enough = shape_is_uniform(shape) ? (guint)shape->nodes_min : G_MAXUINT;
    Offers *offers = &plan->offers;
    timelines->has_house_rules = FALSE; /* they concern the jobs that are there */
    offers->count = 0;
    for (guint word = 0; word < bitset_words(layout->node_count); word++)
        for (Bitset rest = shape->nodes[word] & ~timelines->closed[word]; rest != 0 && offers->count < enough;
             rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            Amount room[MAX_WIDTH];
            amounts_copy(room, layout_capacity(layout, node), layout->width);
            timeline_restrict(timelines, node, shape, timelines->now, until, room);
            offers->count += (guint)make_offer(layout, shape, node, room, &offers->items[offers->count]);
        }
    timelines->has_house_rules = has_house_rules;
    return choose_nodes(layout, shape, CHOOSE_FEWEST, offers, &plan->chosen);
}
