#include "engine/resources/topology.h"

#include "engine/resources/domains.h"

static gboolean place_job(Choice *choice)
{
    const Topology *topology = choice->topology;
    for (guint i = 0; i < topology->trees->len; i++)
        count_open(choice, tree_at(topology, i));
    return topology->kind == TOPOLOGY_TREE ? place_in_tree(choice) : place_in_blocks(choice);
}

/* The ranks that are tried in turn. Lighter nodes may lie too far apart, and the first ones be too small. */
typedef enum {
    RANKS_GIVEN,
    RANKS_EQUAL,
    RANKS_BY_GPUS,
    RANKS_BY_CPUS,
} Ranks;

/* Copies the offers that are in a leaf to their leaves, and returns whether their ranks differ. */
static gboolean sort_offers(const Choice *choice, const Offers *offers, Ranks ranks)
{
    const gint32 *leaf_of = choice->topology->leaf_of;
    guint unit_count = choice->topology->units->len;
    memset(choice->units, 0, unit_count * sizeof(Unit));
    for (const Offer *offer = offers->items; offer < offers->items + offers->count; offer++)
        if (leaf_of[offer->node] >= 0)
            choice->units[leaf_of[offer->node]].open.nodes++;
    Offer *next = choice->offers;
    for (Unit *unit = choice->units; unit < choice->units + unit_count; next += unit++->open.nodes)
        unit->first = unit->end = next;
    gboolean differ = FALSE;
    const Offer *last = NULL;
    for (const Offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
        if (leaf_of[offer->node] < 0)
            continue;
        Offer *copy = choice->units[leaf_of[offer->node]].end++;
        *copy = *offer;
        if (ranks != RANKS_GIVEN)
            copy->rank = ranks == RANKS_EQUAL ? 0 : rank_by_size(offer, ranks == RANKS_BY_GPUS);
        differ |= last != NULL && copy->rank != last->rank;
        last = copy;
    }
    return differ;
}

gboolean choose_in_topology(const Shape *shape, const Offers *offers, Offers *chosen)
{
    g_autofree Unit *units = g_new(Unit, shape->topology->units->len);
    g_autofree Offer *copies = g_new(Offer, offers->count);
    g_autofree gint64 *ranks = g_new(gint64, offers->count);
    Choice choice = {shape->topology, shape,  shape->segment > 0 ? NULL : shape->required,
                     units,           copies, .ranks = ranks};
    gint64 fewest = MAX(shape->nodes_min, shape->nodes_needed);
    for (gint64 nodes = shape->widest ? MIN((gint64)offers->count, shape->nodes_max) : fewest;
         nodes >= fewest; nodes--)
        for (Ranks kind = RANKS_GIVEN; kind <= (shape_takes_set_amounts(shape) ? RANKS_EQUAL : RANKS_BY_CPUS);
             kind++) {
            gboolean differ = sort_offers(&choice, offers, kind);
            choice.need = (Need){nodes, shape->cpus.total, shape->gpus.total, shape->nodes_max, chosen};
            chosen->count = 0;
            if (place_job(&choice))
                return TRUE;
            kind += kind == RANKS_GIVEN && !differ;
        }
    return FALSE;
}

int find_in_fullest_leaf(const Topology *topology, const Shape *shape, const Bitset *nodes)
{
    const TopologyUnit *best = NULL;
    guint fewest = 0;
    for (guint i = 0; i < topology->units->len; i++) {
        const TopologyUnit *unit = topology_unit(topology, i);
        guint count = 0;
        for (guint word = MAX(unit->first_word, shape->first_word);
             word < MIN(unit->end_word, shape->end_word); word++)
            if (unit->nodes[word] & nodes[word])
                count += (guint)__builtin_popcountll(unit->nodes[word] & nodes[word]);
        if (count > 0 &&
            (best == NULL || unit->tree > best->tree ||
             (unit->tree == best->tree && count < fewest + (topology->kind == TOPOLOGY_BLOCK)))) {
            best = unit;
            fewest = count;
        }
    }
    for (guint word = best != NULL ? MAX(best->first_word, shape->first_word) : 0; best != NULL; word++)
        if (best->nodes[word] & nodes[word])
            return (int)(64 * word) + __builtin_ctzll(best->nodes[word] & nodes[word]);
    return -1;
}
