#include "engine/resources/tightest.h"

#include "engine/resources/topology.h"

typedef struct {
    const Occupancy *occupancy;
    const Shape *shape;
    const Candidates *candidates;
    gint64 best_cpus; /* of the best stretch so far */
    int best_node;
    const Bitset *too_free; /* nodes that have as many on their own, or NULL */
} Search;

static inline Amount spare_cpus(const Search *search, guint node)
{
    if (search->shape->no_best_fit)
        return search->shape->cpus.node_min;
    return bitset_has(search->candidates->lowered, node) ? search->candidates->spare_cpus[node]
                                                         : occupancy_free(search->occupancy, node)[FIRST_ROW];
}

static inline void try_stretch(Search *search, guint first)
{
    gint64 cpus = 0;
    Amount fewest = G_MAXINT32;
    guint tightest = first;
    for (guint node = first;
         node < 64 * search->shape->end_word && bitset_has(search->candidates->nodes, node); node++) {
        Amount spare = spare_cpus(search, node);
        if ((cpus += spare) >= search->best_cpus)
            return;
        tightest = spare < fewest ? node : tightest;
        fewest = MIN(fewest, spare);
    }
    search->best_cpus = cpus;
    search->best_node = (int)tightest;
    if (!search->shape->no_best_fit)
        search->too_free = free_index_nodes_with(&search->occupancy->index, FREE_CPUS, cpus);
}

int find_tightest(const Occupancy *occupancy, const Shape *shape, const Candidates *candidates)
{
    Search search = {occupancy, shape, candidates, G_MAXINT64, -1, NULL};
    const Bitset *nodes = candidates->nodes;
    if (shape->first_fit) {
        guint first = bitset_next(nodes, 64 * shape->end_word, 64 * shape->first_word);
        return first < 64 * shape->end_word ? (int)first : -1;
    }
    int in_leaf = shape->topology != NULL ? find_in_fullest_leaf(shape->topology, shape, nodes) : -1;
    if (in_leaf >= 0)
        return in_leaf;
    gint64 least = shape->cpus.node_min;
    for (guint word = shape->first_word; word < shape->end_word && search.best_cpus > least; word++) {
        Bitset firsts =
            nodes[word] & ~(nodes[word] << 1 | (word > shape->first_word ? nodes[word - 1] >> 63 : 0));
        while (firsts != 0 && search.best_cpus > least) {
            if (search.too_free != NULL)
                firsts &= ~search.too_free[word] | candidates->lowered[word];
            if (search.best_cpus <= 2 * least)
                firsts &= ~(nodes[word] >> 1);
            if (firsts != 0)
                try_stretch(&search, 64 * word + (guint)__builtin_ctzll(firsts));
            firsts &= firsts - 1;
        }
    }
    return search.best_node;
}
