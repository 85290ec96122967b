#include "engine/resources/choice.h"

#include "base/words.h"
#include "engine/resources/need.h"
#include "engine/resources/topology.h"

#include <stdlib.h>

gboolean offers_add_up(const Shape *shape, const Offers *offers)
{
    if (offers->count < (guint)shape->nodes_needed)
        return FALSE;
    gint64 cpus = 0;
    gint64 gpus = 0;
    for (guint i = 0; i < offers->count && (cpus < shape->cpus.total || gpus < shape->gpus.total); i++) {
        cpus += offers->items[i].cpus;
        gpus += offers->items[i].gpus;
    }
    return cpus >= shape->cpus.total && gpus >= shape->gpus.total;
}

/* Starts afresh with the nodes that the job named. FALSE if one of them is not on offer. */
static gboolean begin(Need *need, const Layout *layout, const Shape *shape, Offers *offers, Offers *chosen)
{
    *need = (Need){shape->widest ? MIN((gint64)offers->count, shape->nodes_max) : shape->nodes_min,
                   shape->cpus.total, shape->gpus.total, shape->nodes_max, chosen};
    chosen->count = 0;
    if (shape->required == NULL)
        return TRUE;
    for (guint i = 0; i < offers->count; i++)
        if (bitset_has(shape->required, offers->items[i].node))
            pick(need, &offers->items[i]);
    return chosen->count == bitset_count(shape->required, layout->node_count);
}

static void pick_in_order(Need *need, Offer *first, const Offer *end)
{
    for (Offer *offer = first; offer < end && need->allowed > 0 && !is_met(need); offer++)
        if (may_pick(need, offer))
            pick(need, offer);
}

/* Neighbouring nodes of equal rank. */
typedef struct {
    Offer *first, *end;
} Stretch;

static inline gboolean continues(const Offer *offer)
{
    return (offer->node == offer[-1].node + 1) & (offer->rank == offer[-1].rank);
}

/* The best rank, even if it is too small; within a rank the smallest that suffices, or else the largest.
 * Where stretches begin cannot be predicted, so sums are cleared by masks and not by branches. */
static Stretch best_stretch(const Need *need, Offers *offers)
{
    Stretch best = {0};
    gint64 best_rank = G_MAXINT64;
    gint64 best_cost = G_MAXINT64;
    gint64 nodes = 0;
    gint64 cpus = 0;
    gint64 gpus = 0;
    gint64 spare_cpus = 0;
    for (Offer *offer = offers->items, *last = offer + offers->count - 1; offer <= last; offer++) {
        nodes++;
        cpus += offer->cpus;
        gpus += offer->gpus;
        spare_cpus += offer->spare_cpus;
        gboolean goes_on = offer < last && (is_open(offer) & is_open(offer + 1) & continues(offer + 1));
        gboolean suffices = (nodes >= need->nodes) & (cpus >= need->cpus) & (gpus >= need->gpus);
        gint64 cost = spare_cpus ^ (-(gint64)!suffices & G_MAXINT64 / 2);
        if (G_UNLIKELY(is_open(offer) & !goes_on &
                       ((offer->rank < best_rank) | ((offer->rank == best_rank) & (cost < best_cost))))) {
            best = (Stretch){offer + 1 - nodes, offer + 1};
            best_rank = offer->rank;
            best_cost = cost;
        }
        nodes &= -(gint64)goes_on;
        cpus &= -(gint64)goes_on;
        gpus &= -(gint64)goes_on;
        spare_cpus &= -(gint64)goes_on;
    }
    return best;
}

/* The same for the commonest case, in which any one offer suffices, followed by the choice of the tightest.
 * A stretch is one number, its spare CPUs and then its place, so that the least is the best. */
static const Offer *best_single(const Offers *offers)
{
    guint64 best = G_MAXUINT64;
    guint64 stretch = G_MAXUINT64;
    gint64 rank = offers->items[0].rank;
    guint32 next_node = G_MAXUINT32;
    for (guint i = 0; i < offers->count; i++) {
        const Offer *offer = &offers->items[i];
        if (offer->rank > rank)
            continue;
        if (G_UNLIKELY(offer->rank < rank)) {
            rank = offer->rank;
            best = stretch = G_MAXUINT64;
            next_node = G_MAXUINT32;
        }
        guint64 goes_on = -(guint64)(offer->node == next_node);
        best = MIN(best, stretch | goes_on);
        stretch = (stretch & goes_on) + (i & ~goes_on) + (guint64)offer->spare_cpus * MAX_NODES;
        next_node = offer->node + 1;
    }
    const Offer *tightest = &offers->items[MIN(best, stretch) % MAX_NODES];
    for (const Offer *offer = tightest + 1; offer < offers->items + offers->count && continues(offer);
         offer++)
        tightest = offer->spare_cpus < tightest->spare_cpus ? offer : tightest;
    return tightest;
}

static void pick_best_fit(Need *need, Offers *offers)
{
    for (Stretch stretch;
         need->allowed > 0 && !is_met(need) && (stretch = best_stretch(need, offers)).first != NULL;) {
        Offer *tightest = NULL;
        for (Offer *offer = stretch.first; offer < stretch.end && need->nodes <= 1; offer++)
            if (would_meet(need, offer) && (tightest == NULL || offer->spare_cpus < tightest->spare_cpus))
                tightest = offer;
        if (tightest != NULL)
            pick(need, tightest);
        pick_in_order(need, stretch.first, stretch.end);
        for (Offer *offer = stretch.first; offer < stretch.end && !is_met(need); offer++)
            offer->cpus = -ABS(offer->cpus);
    }
}

/* --contiguous needs one stretch that suffices, whatever the ranks. */
static gboolean pick_contiguous(Need *need, Offers *offers)
{
    for (guint i = 0; i < offers->count; i++)
        offers->items[i].rank = 0;
    Stretch stretch = best_stretch(need, offers);
    for (Offer *offer = stretch.first; offer < stretch.end && need->allowed > 0 && !is_met(need); offer++)
        pick(need, offer);
    return is_met(need);
}

static int compare_nodes(const void *a, const void *b)
{
    return COMPARE(((const Offer *)a)->node, ((const Offer *)b)->node);
}

static int compare_ranks(const void *a, const void *b)
{
    int order = COMPARE(((const Offer *)a)->rank, ((const Offer *)b)->rank);
    return order != 0 ? order : compare_nodes(a, b);
}

/* Even if all offers are taken their order counts, since the first give most where the shape may vary. */
static void pick_by_rank(Need *need, const Shape *shape, Offers *offers)
{
    Offer *best = NULL;
    for (Offer *offer = offers->items; offer < offers->items + offers->count && need->allowed == 1; offer++)
        if (is_open(offer) && would_meet(need, offer) && (best == NULL || compare_ranks(offer, best) < 0))
            best = offer;
    if (best != NULL && !is_met(need))
        pick(need, best);
    if (!is_met(need) && (need->nodes < offers->count || !shape_is_uniform(shape)))
        qsort(offers->items, offers->count, sizeof(Offer), compare_ranks);
    pick_in_order(need, offers->items, offers->items + offers->count);
}

/* The largest offers, by GPUs or by CPUs. If they do not meet the need, no others do. */
static gboolean pick_largest(Need *need, const Layout *layout, const Shape *shape, Offers *offers,
                             gboolean by_gpus)
{
    for (Offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
        offer->cpus = ABS(offer->cpus);
        offer->rank = rank_by_size(offer, by_gpus);
    }
    begin(need, layout, shape, offers, need->chosen);
    pick_by_rank(need, shape, offers);
    return is_met(need);
}

static gboolean in_order_of_node(const Offers *offers)
{
    for (guint i = 1; i < offers->count; i++)
        if (offers->items[i - 1].node > offers->items[i].node)
            return FALSE;
    return TRUE;
}

static gint32 least_cpus(const Shape *shape, const Offer *offer)
{
    gint64 with_gpus =
        shape->gpu_step_cpus > 0 ? (gint64)offer->gpus / shape->gpus.step * shape->gpu_step_cpus : 0;
    return (gint32)MAX(shape->cpus.node_min, with_gpus);
}

/* Each node in turn gives all that it can, leaving the least part for each later one: -N2 -n8 is 7 + 1. */
static void share_out(const Shape *shape, Offers *chosen)
{
    Offer *end = chosen->items + chosen->count;
    gint64 gpus_left = MAX(0, shape->gpus.total - (gint64)chosen->count * shape->gpus.node_min);
    gint64 cpus_left = shape->cpus.total;
    for (Offer *offer = chosen->items; offer < end; offer++) {
        offer->gpus = (gint32)MIN(offer->gpus, shape->gpus.node_min + gpus_left);
        gpus_left -= offer->gpus - shape->gpus.node_min;
        cpus_left -= least_cpus(shape, offer);
    }
    for (Offer *offer = chosen->items; offer < end; offer++) {
        gint32 least = least_cpus(shape, offer);
        offer->cpus = (gint32)MAX(least, MIN(offer->cpus, least + cpus_left));
        cpus_left -= offer->cpus - least;
    }
}

static gboolean choose_on_flat_network(const Layout *layout, const Shape *shape, Strategy strategy,
                                       Offers *offers, Offers *chosen)
{
    Need need;
    if (!begin(&need, layout, shape, offers, chosen) ||
        (shape->contiguous && !pick_contiguous(&need, offers)))
        return FALSE;
    if (strategy == CHOOSE_BEST_FIT)
        pick_best_fit(&need, offers);
    else if (strategy == CHOOSE_BY_RANK)
        pick_by_rank(&need, shape, offers);
    return is_met(&need) || pick_largest(&need, layout, shape, offers, TRUE) ||
           pick_largest(&need, layout, shape, offers, FALSE);
}

/* The nodes that are in no leaf are a flat network of their own, on which a job may go if it fits in none. */
static gboolean choose_in_any_network(const Layout *layout, const Shape *shape, Strategy strategy,
                                      Offers *offers, Offers *chosen)
{
    if (!shape_is_confined(shape))
        return (shape->topology != NULL && strategy == CHOOSE_BEST_FIT &&
                choose_in_topology(shape, offers, chosen)) ||
               choose_on_flat_network(layout, shape, strategy, offers, chosen);
    for (guint i = 0; strategy == CHOOSE_FEWEST && i < offers->count; i++)
        offers->items[i].rank = rank_by_size(&offers->items[i], TRUE);
    if (choose_in_topology(shape, offers, chosen))
        return TRUE;
    Offers outside = {offers->items, 0};
    for (guint i = 0; i < offers->count; i++)
        if (shape->topology->leaf_of[offers->items[i].node] < 0) {
            Offer inside = outside.items[outside.count];
            outside.items[outside.count++] = offers->items[i];
            offers->items[i] = inside;
        }
    return offers_add_up(shape, &outside) &&
           choose_on_flat_network(layout, shape, strategy, &outside, chosen);
}

gboolean choose_nodes(const Layout *layout, const Shape *shape, Strategy strategy, Offers *offers,
                      Offers *chosen)
{
    if (shape->first_fit && strategy == CHOOSE_BEST_FIT)
        strategy = CHOOSE_BY_RANK;
    if (shape->simple && shape->nodes_max == 1 && shape_is_uniform(shape) &&
        (offers->count == 1 ||
         (offers->count > 1 && strategy == CHOOSE_BEST_FIT && shape->topology == NULL))) {
        chosen->items[0] = *best_single(offers);
        chosen->count = 1;
        return TRUE;
    }
    if (!offers_add_up(shape, offers) || !choose_in_any_network(layout, shape, strategy, offers, chosen))
        return FALSE;
    share_out(shape, chosen);
    if (!in_order_of_node(chosen))
        qsort(chosen->items, chosen->count, sizeof(Offer), compare_nodes);
    return TRUE;
}

gboolean offers_suffice(const Layout *layout, const Shape *shape, Offers *offers)
{
    gboolean adds_up = offers_add_up(shape, offers);
    if (!adds_up || !shape_is_confined(shape))
        return adds_up;
    g_autofree Offer *items = g_new(Offer, offers->count);
    return choose_nodes(layout, shape, CHOOSE_FEWEST, offers, &(Offers){items, 0});
}
