#include "engine/requests/topology.h"

#include "engine/resources/choice.h"

static guint count_nodes_in(const Topology *topology, const GArray *leaves, const Bitset *nodes)
{
    guint count = 0;
    for (guint i = 0; i < leaves->len; i++) {
        const TopologyUnit *leaf = topology_unit(topology, g_array_index(leaves, guint, i));
        for (guint word = leaf->first_word; word < leaf->end_word; word++)
            count += (guint)__builtin_popcountll(leaf->nodes[word] & nodes[word]);
    }
    return count;
}

static gboolean fits_if_empty(const Layout *layout, const Shape *shape)
{
    g_autofree Offer *items = g_new(Offer, layout->node_count);
    Offers offers = {items, 0};
    BITSET_FOREACH (node, shape->nodes, layout->node_count)
        offers.count +=
            (guint)make_offer(layout, shape, node, layout_capacity(layout, node), &items[offers.count]);
    return offers_suffice(layout, shape, &offers);
}

/* Blocks overrule the other ways to choose nodes, and a job gets its fewest. */
static char *apply_blocks(const Layout *layout, const Request *request, Shape *shape)
{
    gint32 nodes = MAX(shape->nodes_min, shape->nodes_needed);
    shape->least_loaded = shape->contiguous = shape->widest = FALSE;
    shape->confined = shape->nodes_max > 1;
    if ((request->flags & REQUEST_EXCLUSIVE_TOPO) ||
        layout->cluster->partitions[shape->partition].exclusive_topo)
        shape->exclusive_blocks = shape->topology;
    if (request->segment > 0 && request->segment < nodes) {
        if (nodes % request->segment != 0)
            return g_strdup_printf("asks for %d nodes, which --segment=%d does not divide", nodes,
                                   request->segment);
        shape->segment = request->segment;
        shape->segment_rule = (guint8)request->segment_rule;
        if (shape->required != NULL && bitset_count(shape->required, layout->node_count) < (guint)nodes)
            return g_strdup("has segments and names only some of its nodes");
    }
    return !shape->confined || fits_if_empty(layout, shape)
               ? NULL
               : g_strdup_printf(
                     "asks for %d nodes, and the blocks do not have so many together that suit it", nodes);
}

char *apply_topology(const Layout *layout, const Request *request, Shape *shape)
{
    const GpusimCluster *cluster = layout->cluster;
    const Topology *topology = cluster->partitions[shape->partition].topology;
    guint most = 0;
    for (guint i = 0; i < topology->trees->len; i++) {
        guint count = count_nodes_in(topology, topology->trees->pdata[i], shape->nodes);
        most = MAX(most, count);
    }
    if (most == 0 ||
        (topology->kind == TOPOLOGY_TREE && (shape->contiguous || shape->least_loaded ||
                                             (cluster->topology_is_optional && request->switches == 0))))
        return NULL;
    shape->topology = topology;
    if (topology->kind == TOPOLOGY_BLOCK)
        return apply_blocks(layout, request, shape);

    shape->confined = shape->nodes_max > 1 && most < bitset_count(shape->nodes, layout->node_count);
    if (shape->confined && !fits_if_empty(layout, shape))
        return g_strdup_printf("asks for %d nodes, and no switch has so many below it that suit it",
                               MAX(shape->nodes_min, shape->nodes_needed));
    gint32 wait_s = (gint32)MIN(request->switch_wait_s, cluster->max_switch_wait_s);
    if (request->switches > 0 && request->switches < shape->nodes_max && wait_s > 0) {
        shape->switches = request->switches;
        shape->switch_wait_s = wait_s;
    }
    return NULL;
}

void apply_first_fit(Shape *shape)
{
    if (shape->nodes_max > 1)
        return;
    shape->first_fit = TRUE;
    shape->least_loaded = FALSE;
    shape->topology = NULL;
}
