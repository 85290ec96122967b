/* Finding room for a job now: among what is free, what is not reserved, and the best of that. */
#include "engine/planner/state.h"

static gboolean is_restricted(const Planner *planner, const Search *search)
{
    return search->among != NULL || timelines_restrict_any(&planner->timelines);
}

gint64 restrict_room(const Planner *planner, const Search *search, guint node, Amount *room)
{
    const Timelines *timelines = &planner->timelines;
    if (search->among != NULL && !bitset_has(search->among, node)) {
        take_all_cpus(planner->layout, room);
        return ALREADY;
    }
    timeline_heed_clashes(timelines, node, search->shape, timelines->now, search->until, room);
    if (search->limit_ends > search->until && timelines->calendar->any)
        node_calendar_apply(timelines->calendar, node, search->shape, timelines->now, search->limit_ends,
                            room);
    return search->ignores_calendar
               ? ALREADY
               : timeline_heed_closures(timelines, node, search->shape, timelines->now, search->until, room);
}

/* Sets `room` to what the search may use of a node, and raises the miss's deadline to the start of the last
 * obstacle there. */
static inline void find_lasting_room(const Planner *planner, const Search *search, guint node, Amount *room,
                                     Miss *miss)
{
    const Timelines *timelines = &planner->timelines;
    gint64 reservation = ALREADY;
    if (timeline_is_reserved(timelines, node, search->until))
        reservation = timeline_room(timelines, node, timelines->now, search->until, room);
    else
        amounts_copy(room, occupancy_free(planner->occupancy, node), planner->layout->width);
    gint64 closure = is_restricted(planner, search) ? restrict_room(planner, search, node, room) : ALREADY;
    miss->deadline = MAX(miss->deadline, MAX(reservation, closure));
}

/* Lists what the nodes offer for the whole of the search's time, and returns whether that adds up. */
static gboolean gather_lasting_offers(Planner *planner, const Search *search, Miss *miss)
{
    const Shape *shape = search->shape;
    Offers *offers = &planner->offers;
    gboolean restricted = is_restricted(planner, search);
    occupancy_gather(planner->occupancy, shape, G_MAXUINT, offers);
    if (!offers_add_up(shape, offers) || (!restricted && !planner_has_reservation_near(planner, shape)))
        return offers_add_up(shape, offers);
    guint kept = 0;
    for (guint i = 0; i < offers->count; i++) {
        Offer offer = offers->items[i];
        if (restricted || timeline_is_reserved(&planner->timelines, offer.node, search->until)) {
            Amount room[MAX_WIDTH];
            find_lasting_room(planner, search, offer.node, room, miss);
            if (!make_offer(planner->layout, shape, offer.node, room, &offer))
                continue;
        }
        offers->items[kept++] = offer;
    }
    offers->count = kept;
    return offers_add_up(shape, offers);
}

/* Where GPUs are shared: leaves in a node's `room` only the GPUs that hold no more than so many jobs. */
static inline void keep_gpus_with(const Planner *planner, guint node, gint32 most_jobs, Amount *room)
{
    const Layout *layout = planner->layout;
    const Amount *free_now = occupancy_free(planner->occupancy, node);
    for (guint bin = layout->first_bin; bin < layout->first_bin + layout->nodes[node].bin_count; bin++)
        room[bin] &= -(Amount)((gint32)layout->jobs_per_gpu - free_now[bin] <= most_jobs);
}

/* Whether the index tells which nodes can hold the shape, but for those with a reservation or a closure, and
 * select_nodes() would take the tightest one. */
static gboolean can_choose_by_index(const Planner *planner, const Search *search)
{
    const Shape *shape = search->shape;
    return shape->simple && bitset_has(planner->occupancy->index.exact_shapes, shape->index) &&
           shape->nodes_max == 1 && shape_is_uniform(shape) && !shape->least_loaded &&
           shape->reservation == 0 && !planner->layout->has_weights && !planner->timelines.has_clashes &&
           search->ranking == NULL && search->among == NULL;
}

static gboolean choose_by_index(Planner *planner, const Search *search, FreeKind gpus, Miss *miss)
{
    const Shape *shape = search->shape;
    const Candidates *candidates = &planner->candidates;
    if (!occupancy_select(planner->occupancy, shape, gpus, candidates->nodes))
        return FALSE;
    for (guint word = shape->first_word; word < shape->end_word; word++) {
        candidates->lowered[word] = candidates->nodes[word] & timelines_claimed(&planner->timelines, word);
        for (Bitset rest = candidates->lowered[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            Amount room[MAX_WIDTH];
            Offer offer;
            find_lasting_room(planner, search, node, room, miss);
            if (gpus == FREE_IDLE_GPUS)
                keep_gpus_with(planner, node, 0, room);
            if (!make_offer(planner->layout, shape, node, room, &offer))
                bitset_remove(candidates->nodes, node);
            candidates->spare_cpus[node] = room[FIRST_ROW];
        }
    }
    int node = find_tightest(planner->occupancy, shape, candidates);
    planner->chosen.items[0] = (Offer){.node = (guint32)node, shape->cpus.node_min, shape->gpus.node_min};
    planner->chosen.count = node >= 0;
    return node >= 0;
}

static gboolean choose_among_gpus_with(Planner *planner, const Search *search, gint32 most_jobs)
{
    const Occupancy *occupancy = planner->occupancy;
    const Shape *shape = search->shape;
    Miss miss = {ALREADY, MISS_UNPROVEN};
    if (most_jobs == 0 && can_choose_by_index(planner, search))
        return choose_by_index(planner, search, FREE_IDLE_GPUS, &miss);

    Offers *trial = &planner->trial;
    trial->count = 0;
    guint count = occupancy_list(occupancy, shape, most_jobs == 0 ? FREE_IDLE_GPUS : FREE_GPUS);
    for (guint i = 0; i < count && count >= (guint)shape->nodes_needed; i++) {
        guint node = occupancy->listed[i];
        Amount room[MAX_WIDTH];
        find_lasting_room(planner, search, node, room, &miss);
        keep_gpus_with(planner, node, most_jobs, room);
        trial->count += (guint)make_offer(planner->layout, shape, node, room, &trial->items[trial->count]);
    }
    return select_nodes(occupancy, shape, search->ranking, trial, &planner->chosen);
}

/* Looks for room around the reservations as they stand, and leaves it in `chosen`. */
static gboolean choose_room(Planner *planner, const Search *search, Miss *miss)
{
    const Shape *shape = search->shape;
    gboolean is_steered = search_is_steered(search);
    for (guint jobs = 0; jobs + 1 < planner->layout->jobs_per_gpu && shape->gpus.node_min > 0 && !is_steered;
         jobs++)
        if (choose_among_gpus_with(planner, search, (gint32)jobs))
            return TRUE;
    if (can_choose_by_index(planner, search))
        return choose_by_index(planner, search, FREE_GPUS, miss);
    if (planner->occupancy->has_exclusive_blocks) /* what happens on other nodes can make room */
        miss->certainty = MISS_UNPROVEN;
    if (!gather_lasting_offers(planner, search, miss))
        return FALSE;
    if (!shape_search_is_exact(shape) || is_steered)
        miss->certainty = MISS_UNPROVEN;
    return is_steered
               ? steer_start(planner, search)
               : select_nodes(planner->occupancy, shape, search->ranking, &planner->offers, &planner->chosen);
}

static void swap_reservations(Planner *planner, const Search *search, gboolean to_unavoidable)
{
    for (Movable *movable = planner->movables; movable < planner->movables + planner->movable_count;
         movable++)
        if (could_make_way(movable, search)) {
            withdraw_reservation(planner, &movable->span,
                                 to_unavoidable ? &movable->placement : &movable->unavoidable);
            enter_reservation(planner, &movable->span,
                              to_unavoidable ? &movable->unavoidable : &movable->placement);
        }
}

/* Whether there would be enough on offer if the reservations that could move took only what they must. */
static gboolean moves_could_help(Planner *planner, const Search *search)
{
    swap_reservations(planner, search, TRUE);
    gboolean adds_up = gather_lasting_offers(planner, search, &(Miss){ALREADY, MISS_UNPROVEN});
    swap_reservations(planner, search, FALSE);
    return adds_up;
}

/* Moving one reservation aside finds room if there is any, provided that both jobs are regular. */
static gboolean choose_room_after_moves(Planner *planner, const Search *search, Miss *miss)
{
    Movable *end = planner->movables + planner->movable_count;
    guint moves = 0;
    gboolean is_exact = shape_is_regular(search->shape);
    for (const Movable *movable = planner->movables; movable < end; movable++)
        if (could_make_way(movable, search))
            is_exact &= moves++ == 0 && shape_is_regular(movable->span.shape);
    if (moves == 0 || (!is_exact && !moves_could_help(planner, search)))
        return FALSE;

    for (Movable *movable = planner->movables; movable < end; movable++)
        if (could_make_way(movable, search))
            make_way(planner, movable, search);
    if (choose_room(planner, search, miss))
        return TRUE;
    planner_settle(planner, FALSE);
    miss->certainty = is_exact ? miss->certainty : MISS_UNPROVEN;
    return FALSE;
}

static gboolean search_room(Planner *planner, const Search *search, Miss *miss)
{
    const Timelines *timelines = &planner->timelines;
    gint64 closure =
        timelines->calendar->any && !search->ignores_calendar
            ? node_calendar_first_closure(timelines->calendar, search->shape, timelines->now, search->until)
            : NEVER;
    *miss = (Miss){closure != NEVER ? closure : ALREADY, MISS_PROVEN};
    if (closure != NEVER)
        return FALSE;
    if (choose_room(planner, search, miss) ||
        (miss->deadline != ALREADY && choose_room_after_moves(planner, search, miss)))
        return TRUE;
    if (miss->certainty == MISS_UNPROVEN && search->until > planner->last_start && search->ranking == NULL &&
        !is_restricted(planner, search))
        miss->certainty = MISS_REPEATS; /* a longer job would meet no further obstacle */
    return FALSE;
}

const Placement *planner_find_room(Planner *planner, const Search *search, Miss *miss)
{
    if (!search_room(planner, search, miss))
        return NULL;
    if (!search_is_steered(search))
        fill_placement(planner, search->shape, &planner->chosen,
                       (Period){planner->timelines.now, search->until}, 0, &planner->found);
    return &planner->found;
}

gboolean planner_has_room(Planner *planner, const Shape *shape, gint64 until, Bitset *nodes, Miss *miss)
{
    Search search = {.shape = shape, .until = until};
    if (!planner_has_reservation_near(planner, shape) && shape_is_uniform(shape) &&
        !is_restricted(planner, &search)) {
        *miss = (Miss){ALREADY, MISS_PROVEN};
        occupancy_gather(planner->occupancy, shape, (guint)shape->nodes_min, &planner->chosen);
        offers_get_nodes(planner->layout, &planner->chosen, nodes);
        return planner->chosen.count == (guint)shape->nodes_min;
    }
    gboolean found = search_room(planner, &search, miss);
    gboolean moved = FALSE;
    for (guint i = 0; i < planner->movable_count; i++)
        moved |= planner->movables[i].moved;
    planner_settle(planner, FALSE);
    if (found && !moved)
        offers_get_nodes(planner->layout, &planner->chosen, nodes);
    else
        memcpy(nodes, shape->nodes, bitset_words(planner->layout->node_count) * sizeof *nodes);
    return found;
}

gboolean planner_keeps_free(const Planner *planner, const Placement *placement, gint64 until)
{
    const Layout *layout = planner->layout;
    for (guint i = 0; i < placement->count; i++) {
        const Amount *wanted = placement_amounts(placement, layout, i);
        Amount room[MAX_WIDTH];
        timeline_room(&planner->timelines, placement->nodes[i], planner->timelines.now, until, room);
        for (guint at = 0; at < layout->width; at++)
            if (room[at] < wanted[at])
                return FALSE;
    }
    return TRUE;
}

gboolean planner_fits_if_empty(Planner *planner, const Shape *shape, gint64 until)
{
    const Layout *layout = planner->layout;
    const Timelines *timelines = &planner->timelines;
    if (!timelines->calendar->any && !bitset_overlaps(shape->nodes, timelines->closed, layout->node_count) &&
        !bitset_overlaps(shape->nodes, timelines->with_deadline, layout->node_count))
        return TRUE;
    if (node_calendar_first_closure(timelines->calendar, shape, timelines->now, until) != NEVER)
        return FALSE;

    guint enough = shape_is_uniform(shape) ? (guint)shape->nodes_min : G_MAXUINT;
    Offers *offers = &planner->offers;
    offers->count = 0;
    for (guint word = 0; word < bitset_words(layout->node_count); word++)
        for (Bitset rest = shape->nodes[word] & ~timelines->closed[word]; rest != 0 && offers->count < enough;
             rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            Amount room[MAX_WIDTH];
            amounts_copy(room, layout_capacity(layout, node), layout->width);
            timeline_heed_closures(timelines, node, shape, timelines->now, until, room);
            offers->count += (guint)make_offer(layout, shape, node, room, &offers->items[offers->count]);
        }
    return choose_nodes(layout, shape, CHOOSE_FEWEST, offers, &planner->chosen);
}

gboolean planner_make_offer(const Planner *planner, const Search *search, guint node, const Amount *room,
                            Offer *offer)
{
    Amount open[MAX_WIDTH];
    if (!bitset_has(search->shape->nodes, node))
        return FALSE;
    amounts_copy(open, room, planner->layout->width);
    restrict_room(planner, search, node, open);
    return make_offer(planner->layout, search->shape, node, open, offer);
}

const Placement *planner_place(Planner *planner, const Shape *shape, const Offers *chosen)
{
    gint64 now = planner->timelines.now;
    fill_placement(planner, shape, chosen, (Period){now, now + 1}, 0, &planner->found);
    return &planner->found;
}
