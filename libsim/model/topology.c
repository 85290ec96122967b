#include "model/topology.h"

#include <string.h>

static void clear_unit(gpointer data)
{
    TopologyUnit *unit = data;
    g_free(unit->nodes);
    g_clear_pointer(&unit->children, g_array_unref);
}

Topology *topology_new(const char *name, TopologyKind kind)
{
    Topology *topology = g_new(Topology, 1);
    *topology = (Topology){.name = name,
                           .kind = kind,
                           .units = g_array_new(FALSE, FALSE, sizeof(TopologyUnit)),
                           .trees = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_array_set_clear_func(topology->units, clear_unit);
    return topology;
}

void topology_free(Topology *topology)
{
    g_array_unref(topology->units);
    g_ptr_array_unref(topology->trees);
    g_free(topology->leaf_of);
    g_free(topology);
}

static void index_nodes(Topology *topology, guint node_count)
{
    topology->node_count = node_count;
    topology->leaf_of = g_renew(gint32, topology->leaf_of, node_count);
    memset(topology->leaf_of, -1, node_count * sizeof(gint32));
    for (guint i = 0; i < topology->units->len; i++) {
        TopologyUnit *unit = topology_unit(topology, i);
        *unit = (TopologyUnit){unit->name, unit->nodes, unit->children, .parent = -1};
        BITSET_FOREACH (node, unit->nodes, unit->nodes != NULL ? node_count : 0) {
            topology->leaf_of[node] = (gint32)i;
            unit->first_word = unit->end_word == 0 ? node / 64 : unit->first_word;
            unit->end_word = node / 64 + 1;
        }
    }
}

/* Puts each switch one level above its children. Returns one whose level that changed, or NULL. */
static const TopologyUnit *raise_switches(Topology *topology)
{
    const TopologyUnit *raised = NULL;
    for (guint i = 0; i < topology->units->len; i++) {
        TopologyUnit *unit = topology_unit(topology, i);
        for (guint each = 0; unit->children != NULL && each < unit->children->len; each++) {
            TopologyUnit *child = topology_unit(topology, g_array_index(unit->children, guint, each));
            child->parent = (int)i;
            raised = unit->level <= child->level ? unit : raised;
            unit->level = MAX(unit->level, child->level + 1);
        }
    }
    return raised;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_SWITCH_LEVELS deep */
static void mark_below(const Topology *topology, guint index, Bitset *below)
{
    const GArray *children = bitset_has(below, index) ? NULL : topology_unit(topology, index)->children;
    bitset_add(below, index);
    for (guint i = 0; children != NULL && i < children->len; i++)
        mark_below(topology, g_array_index(children, guint, i), below);
}

/* The spines of a fat tree all have the same leaves, and make one tree. `top` is -1 for all the leaves. */
static void add_tree(Topology *topology, int top)
{
    g_autofree Bitset *below = bitset_new(topology->units->len);
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(guint));
    if (top >= 0)
        mark_below(topology, (guint)top, below);
    for (guint i = 0; i < topology->units->len; i++)
        if (topology_unit(topology, i)->nodes != NULL && (top < 0 || bitset_has(below, i)))
            g_array_append_val(leaves, i);
    const GArray *last = topology->trees->len > 0 ? topology->trees->pdata[topology->trees->len - 1] : NULL;
    if (leaves->len == 0 || (last != NULL && last->len == leaves->len &&
                             memcmp(last->data, leaves->data, leaves->len * sizeof(guint)) == 0))
        return;
    for (guint i = 0; i < leaves->len; i++)
        topology_unit(topology, g_array_index(leaves, guint, i))->tree = topology->trees->len;
    g_ptr_array_add(topology->trees, g_steal_pointer(&leaves));
}

const TopologyUnit *topology_index(Topology *topology, guint node_count)
{
    index_nodes(topology, node_count);
    for (const TopologyUnit *raised; (raised = raise_switches(topology)) != NULL;)
        for (guint i = 0; i < topology->units->len; i++)
            if (topology_unit(topology, i)->level > MAX_SWITCH_LEVELS)
                return raised;

    g_ptr_array_set_size(topology->trees, 0);
    if (topology->kind == TOPOLOGY_BLOCK)
        add_tree(topology, -1);
    for (guint level = 0; topology->kind == TOPOLOGY_TREE && level <= MAX_SWITCH_LEVELS; level++)
        for (guint i = 0; i < topology->units->len; i++)
            if (topology_unit(topology, i)->parent < 0 && topology_unit(topology, i)->level == level)
                add_tree(topology, (int)i);
    return NULL;
}

void topology_fill_leaves(const Topology *topology, Bitset *nodes)
{
    for (guint i = 0; i < topology->units->len; i++) {
        const TopologyUnit *unit = topology_unit(topology, i);
        for (guint word = topology_unit_overlaps(unit, nodes) ? unit->first_word : unit->end_word;
             word < unit->end_word; word++)
            nodes[word] |= unit->nodes[word];
    }
}
