#include "engine/resources/selection.h"

#include <math.h>

/* An integer that falls as the number rises. The bits of a double are in the order of its magnitude. */
static gint64 reversed_order(double number)
{
    gint64 bits = 0;
    memcpy(&bits, &(double){fabs(number)}, sizeof bits);
    return number < 0 ? bits : -bits;
}

/* After weight, Slurm prefers nodes with more of the GPUs that a --gpus job wants, or under LLN idler ones.
 */
static void rank_as_slurm(const Occupancy *occupancy, const Shape *shape, Offers *offers)
{
    const Layout *layout = occupancy->layout;
    gboolean by_gpus = shape->gpus.node_min != shape->gpus.node_max && !shape->first_fit;
    for (Offer *offer = offers->items;
         (by_gpus || shape->least_loaded) && offer < offers->items + offers->count; offer++) {
        gint64 idle = idle_cpus(layout, occupancy_free(occupancy, offer->node));
        gint64 merit = shape->least_loaded ? (idle << 15) / layout->nodes[offer->node].cpus : offer->gpus;
        offer->rank = (offer->rank << 16) - merit;
    }
}

gboolean select_nodes(const Occupancy *occupancy, const Shape *shape, const Ranking *ranking, Offers *offers,
                      Offers *chosen)
{
    gboolean is_ranked = ranks_nodes(ranking);
    if (!is_ranked)
        rank_as_slurm(occupancy, shape, offers);
    for (guint i = 0; is_ranked && i < offers->count; i++)
        offers->items[i].rank = reversed_order(ranking->of_node(offers->items[i].node, ranking->data));
    return choose_nodes(occupancy->layout, shape,
                        is_ranked || shape->least_loaded ? CHOOSE_BY_RANK : CHOOSE_BEST_FIT, offers, chosen);
}

void offers_get_nodes(const Layout *layout, const Offers *offers, Bitset *nodes)
{
    memset(nodes, 0, bitset_words(layout->node_count) * sizeof *nodes);
    for (guint i = 0; i < offers->count; i++)
        bitset_add(nodes, offers->items[i].node);
}
