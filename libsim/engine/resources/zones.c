#include "engine/resources/zones.h"

static guint32 find_root(guint32 *links, guint32 node)
{
    while (links[node] != node)
        node = links[node] = links[links[node]];
    return node;
}

/* A job that has its base blocks to itself bears on all their nodes. */
static void link_blocks(guint32 *links, const Topology *topology)
{
    for (guint i = 0; i < topology->units->len; i++) {
        const TopologyUnit *block = topology_unit(topology, i);
        guint first = bitset_next(block->nodes, topology->node_count, 0);
        FOREACH_NODE_OF_LEAF (node, block)
            links[find_root(links, node)] = find_root(links, first);
    }
}

/* Gives the same number to all the nodes that the shapes link together, through one of their sets of nodes.
 */
static guint32 *link_nodes(const GPtrArray *shapes, guint node_count, gboolean by_allowed)
{
    guint32 *links = g_new0(guint32, node_count);
    for (guint node = 0; node < node_count; node++)
        links[node] = node;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < shapes->len; i++) {
        const Shape *shape = g_ptr_array_index(shapes, i);
        const Bitset *nodes = by_allowed ? shape->allowed : shape->nodes;
        if (shape->exclusive_blocks != NULL && g_hash_table_add(seen, (gpointer)shape->exclusive_blocks))
            link_blocks(links, shape->exclusive_blocks);
        guint32 root = find_root(links, bitset_next(nodes, node_count, 0));
        if (g_hash_table_add(seen, (gpointer)nodes))
            BITSET_FOREACH (node, nodes, node_count)
                links[find_root(links, node)] = root;
    }
    for (guint node = 0; node < node_count; node++)
        links[node] = find_root(links, node);
    return links;
}

guint32 *find_regions(const GPtrArray *shapes, guint node_count)
{
    return link_nodes(shapes, node_count, TRUE);
}

guint32 *find_zones(const GPtrArray *shapes, guint node_count)
{
    guint32 *links = link_nodes(shapes, node_count, FALSE);
    for (guint i = 0; i < shapes->len; i++) {
        Shape *shape = g_ptr_array_index(shapes, i);
        guint first = bitset_next(shape->nodes, node_count, 0);
        shape->zone = links[first];
        shape->first_word = first / 64;
        for (shape->end_word = bitset_words(node_count); shape->nodes[shape->end_word - 1] == 0;)
            shape->end_word--;
    }
    return links;
}
