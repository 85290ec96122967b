#include "engine/resources/proposals.h"

#include <gpusim/devices.h>

/* Which of a node's GPUs a proposal may draw on. */
typedef struct {
    Name type;          /* 0 for any */
    gboolean only_idle; /* where the policy shares GPUs */
    guint first_bin, end_bin;
} GpuFilter;

#define ALL_GPUS ((GpuFilter){.end_bin = MAX_BINS})

/* The proposals for one job, and the best so far. */
typedef struct {
    const Placing *placing;
    const Layout *layout;
    Amount *rooms;
    const Offers *given;
    Offers filtered, trial, picked;
    Placement proposed;

    double best_rank;
    Offers *chosen;
    Placement *placement;
} Contest;

/* Only one GPU of a node serves mps at a time, so that one must still look as if it did. */
static void withhold(const Shape *shape, const Bin *bin, Amount *room)
{
    *room = shape->mps && *room > 0 && *room < bin->capacity;
}

void keep_named_gpus(const Layout *layout, const Shape *shape, guint node, const Bitset *gpus,
                     const guint32 *held, Amount *room)
{
    const NodeLayout *own = &layout->nodes[node];
    for (guint i = 0; i < own->bin_count && !shape->exclusive; i++) {
        const Bin *bin = &own->bins[i];
        guint first = (guint)own->first_device + (guint)bin->first_device;
        Amount named = 0;
        for (guint device = first; device < first + (guint)bin->devices; device++)
            named += bitset_has(gpus, device) && (bin->devices == 1 || held == NULL || held[device] == 0);
        if (bin->devices > 1)
            room[layout->first_bin + i] = MIN(room[layout->first_bin + i], named);
        else if (named == 0)
            withhold(shape, bin, &room[layout->first_bin + i]);
    }
}

static Amount *room_on(const Contest *contest, guint node)
{
    return contest->rooms + (gsize)node * contest->layout->width;
}

static void filter_room(const Contest *contest, GpuFilter filter, guint node, Amount *room)
{
    const Layout *layout = contest->layout;
    const NodeLayout *own = &layout->nodes[node];
    amounts_copy(room, room_on(contest, node), layout->width);
    for (guint i = 0; i < own->bin_count; i++) {
        const Bin *bin = &own->bins[i];
        Amount *left = &room[layout->first_bin + i];
        if (i < filter.first_bin || i >= filter.end_bin || (filter.type != 0 && bin->type != filter.type) ||
            (filter.only_idle && *left < bin->capacity))
            withhold(contest->placing->shape, bin, left);
    }
}

/* What the node of a given offer has left to offer under a filter. */
static gboolean filter_offer(const Contest *contest, GpuFilter filter, const Offer *given, Offer *offer)
{
    Amount room[MAX_WIDTH];
    filter_room(contest, filter, given->node, room);
    if (!make_offer(contest->layout, contest->placing->shape, given->node, room, offer))
        return FALSE;
    offer->rank = contest->placing->is_reservation ? given->rank : offer->rank;
    return TRUE;
}

static void fill_proposal(Contest *contest, GpuFilter filter)
{
    const Placing *placing = contest->placing;
    Placement *proposed = &contest->proposed;
    placement_begin(proposed, contest->layout, contest->picked.count);
    for (guint i = 0; i < proposed->count; i++) {
        const Offer *offer = &contest->picked.items[i];
        Amount room[MAX_WIDTH];
        filter_room(contest, placing->shape->exclusive ? ALL_GPUS : filter, offer->node, room);
        GpusToLeave to_leave = {occupancy_free(placing->occupancy, offer->node), 0};
        proposed->nodes[i] = offer->node;
        take_offer(contest->layout, placing->shape, offer, room, placing->is_reservation ? &to_leave : NULL,
                   placement_amounts(proposed, contest->layout, i), &proposed->totals);
    }
}

/* Proposes what the engine would choose if these were the only offers. */
static void propose(Contest *contest, GpuFilter filter, const Offer *offers, guint count)
{
    const Placing *placing = contest->placing;
    const Ranking *ranking = placing->ranking;
    Offers *trial = &contest->trial;
    trial->count = count;
    memcpy(trial->items, offers, count * sizeof *offers);
    if (placing->is_reservation && !ranks_nodes(ranking)
            ? !choose_nodes(contest->layout, placing->shape, CHOOSE_BY_RANK, trial, &contest->picked)
            : !select_nodes(placing->occupancy, placing->shape, ranking, trial, &contest->picked))
        return;
    fill_proposal(contest, filter);
    Proposal proposal = {&contest->proposed, placing->start, contest->rooms};
    double rank = ranks_placements(ranking) ? ranking->of_placement(&proposal, ranking->data) : 0;
    if (!(rank > contest->best_rank))
        return;

    contest->best_rank = rank;
    contest->chosen->count = contest->picked.count;
    memcpy(contest->chosen->items, contest->picked.items, contest->picked.count * sizeof(Offer));
    Placement beaten = *contest->placement;
    *contest->placement = contest->proposed;
    contest->proposed = beaten;
}

/* Leaves the offers that pass the filter in `filtered`. */
static void propose_among_all(Contest *contest, GpuFilter filter)
{
    Offers *filtered = &contest->filtered;
    filtered->count = 0;
    for (guint i = 0; i < contest->given->count; i++)
        filtered->count += (guint)filter_offer(contest, filter, &contest->given->items[i],
                                               &filtered->items[filtered->count]);
    propose(contest, filter, filtered->items, filtered->count);
}

/* From each of the filtered offers on, the shortest run that adds up to the job. */
static void propose_neighbours(Contest *contest, GpuFilter filter)
{
    const Offers *filtered = &contest->filtered;
    const Shape *shape = contest->placing->shape;
    for (guint first = 0, end = 0; first < filtered->count; first++) {
        while (end <= first || !offers_add_up(shape, &(Offers){filtered->items + first, end - first}))
            if (++end > filtered->count)
                return;
        propose(contest, filter, filtered->items + first, end - first);
    }
}

static gboolean needs_gpus(const Shape *shape)
{
    return shape->gpus.total > 0 || shape->shards.count > 0;
}

/* From each of a node's bins on, the shortest run of them that holds the job. */
static void propose_on_node(Contest *contest, const Offer *given)
{
    const Shape *shape = contest->placing->shape;
    guint bins = contest->layout->nodes[given->node].bin_count;
    Offer offer;
    if (!needs_gpus(shape) || shape->exclusive) {
        if (filter_offer(contest, ALL_GPUS, given, &offer))
            propose(contest, ALL_GPUS, &offer, 1);
        return;
    }
    for (GpuFilter filter = {0}; filter.first_bin < bins; filter.first_bin++) {
        while (filter.end_bin <= filter.first_bin || !filter_offer(contest, filter, given, &offer) ||
               !offers_add_up(shape, &(Offers){&offer, 1}))
            if (++filter.end_bin > bins)
                return;
        propose(contest, filter, &offer, 1);
    }
}

static void propose_all(Contest *contest)
{
    const Shape *shape = contest->placing->shape;
    gboolean is_judged = ranks_placements(contest->placing->ranking);
    gboolean may_share = contest->layout->jobs_per_gpu > 1 && shape->gpus.total > 0;
    guint types = names_count(contest->layout->cluster->gpu_types);
    if (!is_judged || !needs_gpus(shape) || shape->gpu_type != 0 || shape->nodes_max == 1)
        types = 1;
    for (int only_idle = may_share; only_idle >= 0; only_idle--)
        for (Name type = 0; type < types; type++) {
            GpuFilter filter = {type, only_idle, 0, MAX_BINS};
            propose_among_all(contest, filter);
            if (is_judged && shape->nodes_max > 1)
                propose_neighbours(contest, filter);
        }
    for (guint i = 0; is_judged && shape->nodes_max == 1 && i < contest->given->count; i++)
        propose_on_node(contest, &contest->given->items[i]);
}

gboolean select_placement(const Placing *placing, const Offers *offers, Offers *chosen, Placement *placement)
{
    const Layout *layout = placing->occupancy->layout;
    if (!offers_add_up(placing->shape, offers))
        return FALSE;
    g_autofree Amount *rooms = g_new(Amount, (gsize)layout->node_count * layout->width);
    g_autofree Offer *items = g_new(Offer, (gsize)3 * offers->count);
    Contest contest = {
        .placing = placing,
        .layout = layout,
        .rooms = rooms,
        .given = offers,
        .filtered.items = items,
        .trial.items = items + offers->count,
        .picked.items = items + (gsize)2 * offers->count,
        .best_rank = GPUSIM_REFUSE,
        .chosen = chosen,
        .placement = placement,
    };
    for (guint i = 0; i < offers->count; i++)
        placing->find_room(offers->items[i].node, room_on(&contest, offers->items[i].node), placing->data);
    propose_all(&contest);
    placement_clear(&contest.proposed);
    return contest.best_rank > GPUSIM_REFUSE;
}
