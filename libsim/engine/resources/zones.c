#include "engine/resources/zones.h"

static guint32 find_root(guint32 *links, guint32 node)
{
    while (links[node] != node)
        node = links[node] = links[links[node]];
    return node;
}

guint32 *find_zones(const GPtrArray *shapes, guint node_count)
{
    guint32 *links = g_new0(guint32, node_count);
    for (guint node = 0; node < node_count; node++)
        links[node] = node;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < shapes->len; i++) {
        const Bitset *nodes = ((const Shape *)g_ptr_array_index(shapes, i))->nodes;
        guint32 root = find_root(links, bitset_next(nodes, node_count, 0));
        if (g_hash_table_add(seen, (gpointer)nodes))
            BITSET_FOREACH (node, nodes, node_count)
                links[find_root(links, node)] = root;
    }

    for (guint node = 0; node < node_count; node++)
        links[node] = find_root(links, node);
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
