#include "whatif/nodes.h"

#include "base/copies.h"
#include "base/words.h"

/* A node of the new list, and the one of the old that it is or copies. */
typedef struct {
    const char *name;
    guint source;
    gboolean is_copy;
} Successor;

static int compare_names(gconstpointer a, gconstpointer b)
{
    return compare_naturally(((const Successor *)a)->name, ((const Successor *)b)->name);
}

static void renumber_set(Bitset **set, const GArray *list, gboolean takes_copies)
{
    Bitset *renumbered = bitset_new(list->len);
    for (guint i = 0; i < list->len; i++) {
        const Successor *successor = &g_array_index(list, Successor, i);
        if (bitset_has(*set, successor->source) && (takes_copies || !successor->is_copy))
            bitset_add(renumbered, i);
    }
    g_free(*set);
    *set = renumbered;
}

static void renumber_devices(GArray **devices, const GArray *list)
{
    GArray *renumbered = g_array_new(FALSE, FALSE, sizeof(Device));
    for (guint node = 0; node < list->len; node++) {
        const Successor *successor = &g_array_index(list, Successor, node);
        guint count = 0;
        const Device *own = devices_on(*devices, successor->source, &count);
        for (guint i = 0; i < count && !successor->is_copy; i++)
            g_array_append_val(renumbered, ((Device){node, own[i].index}));
    }
    g_array_unref(*devices);
    *devices = renumbered;
}

/* A new node joins only a reservation of the whole cluster, such as one for maintenance. */
static void renumber_reservation(Reservation *reservation, guint old_count, const GArray *list)
{
    renumber_set(&reservation->nodes, list, bitset_count(reservation->nodes, old_count) == old_count);
    if (reservation->cpus == NULL)
        return;
    gint32 *cpus = g_new0(gint32, list->len + 1);
    BITSET_FOREACH (node, reservation->nodes, list->len)
        cpus[node] = reservation->cpus[g_array_index(list, Successor, node).source];
    g_free(reservation->cpus);
    reservation->cpus = cpus;
    if (reservation->gpus != NULL)
        renumber_devices(&reservation->gpus, list);
}

static gboolean is_same_stop(const Outage *a, const Outage *b)
{
    return a->from == b->from && a->until == b->until && a->kills == b->kills;
}

/* Likewise, a new node shares only an outage of the whole cluster. The nodes of one are listed together. */
static GArray *list_outages_of_copies(const GArray *outages, guint old_count, const GArray *list)
{
    const Outage *all = (const Outage *)outages->data;
    GArray *added = g_array_new(FALSE, FALSE, sizeof(Outage));
    for (guint first = 0, end = 0; first < outages->len; first = end) {
        for (end = first + 1;
             end < outages->len && is_same_stop(&all[first], &all[end]) && all[end].node > all[end - 1].node;)
            end++;
        Outage outage = all[first];
        for (outage.node = 0; end - first == old_count && outage.node < list->len; outage.node++)
            if (g_array_index(list, Successor, outage.node).is_copy)
                g_array_append_val(added, outage);
    }
    return added;
}

static void renumber_outages(GpusimCluster *cluster, const Node *old_nodes)
{
    Outage *outages = (Outage *)cluster->outages->data;
    guint kept = 0;
    for (guint i = 0; i < cluster->outages->len; i++) {
        int node = cluster_find_node(cluster, old_nodes[outages[i].node].name);
        if (node >= 0) {
            outages[kept] = outages[i];
            outages[kept++].node = (guint)node;
        }
    }
    g_array_set_size(cluster->outages, kept);
}

/* New nodes join their original's switch, but make new blocks. */
static void renumber_topology(GpusimCluster *cluster, Topology *topology, const GArray *list)
{
    if (topology->kind == TOPOLOGY_FLAT)
        return;
    for (guint i = 0; i < topology->units->len; i++)
        if (topology_unit(topology, i)->nodes != NULL)
            renumber_set(&topology_unit(topology, i)->nodes, list, topology->kind == TOPOLOGY_TREE);
    for (guint node = 0, added = 0; node < list->len && topology->kind == TOPOLOGY_BLOCK; node++) {
        const Successor *successor = &g_array_index(list, Successor, node);
        if (!successor->is_copy || topology->leaf_of[successor->source] < 0)
            continue;
        if (added++ % (guint)topology->base_size == 0)
            g_array_append_vals(topology->units,
                                &(TopologyUnit){cluster->nodes[node].name, .nodes = bitset_new(list->len)},
                                1);
        bitset_add(topology_unit(topology, topology->units->len - 1)->nodes, node);
    }
    topology_index(topology, list->len);
}

/* Makes the list the cluster's nodes, and brings all that refers to them in line. */
static void renumber(GpusimCluster *cluster, GArray *list)
{
    g_autofree Node *old_nodes = cluster->nodes;
    guint old_count = cluster->node_count;
    g_array_sort(list, compare_names);
    cluster->nodes = g_new(Node, list->len);
    cluster->node_count = list->len;
    g_hash_table_remove_all(cluster->node_index);
    for (guint i = 0; i < list->len; i++) {
        const Successor *successor = &g_array_index(list, Successor, i);
        Node *node = &cluster->nodes[i];
        *node = old_nodes[successor->source];
        node->name = successor->name;
        node->down = node->down && !successor->is_copy;
        node->groups = copy_of(node->groups, node->group_count * sizeof(GpuGroup));
        node->gpu_sockets = copy_of(node->gpu_sockets, (gsize)node->gpus * sizeof(gint32));
        node->gpu_parts = copy_of(node->gpu_parts, (gsize)node->gpus * sizeof(gint32));
        g_hash_table_insert(cluster->node_index, (gpointer)node->name, node);
    }
    for (guint i = 0; i < cluster->partition_count; i++)
        renumber_set(&cluster->partitions[i].nodes, list, TRUE);
    for (guint i = 0; i < cluster->reservations->len; i++)
        renumber_reservation(&g_array_index(cluster->reservations, Reservation, i), old_count, list);
    for (guint i = 0; i < cluster->topologies->len; i++)
        renumber_topology(cluster, cluster->topologies->pdata[i], list);
    g_autoptr(GArray) shared = list_outages_of_copies(cluster->outages, old_count, list);
    renumber_outages(cluster, old_nodes);
    g_array_append_vals(cluster->outages, shared->data, shared->len);
    for (guint i = 0; i < old_count; i++) {
        g_free(old_nodes[i].groups);
        g_free(old_nodes[i].gpu_sockets);
        g_free(old_nodes[i].gpu_parts);
    }
}

/* `but` may be NULL. */
static GArray *list_nodes(const GpusimCluster *cluster, const Bitset *but)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Successor));
    for (guint i = 0; i < cluster->node_count; i++)
        if (but == NULL || !bitset_has(but, i))
            g_array_append_vals(list, &(Successor){cluster->nodes[i].name, i, FALSE}, 1);
    return list;
}

Bitset *add_nodes_like(GpusimCluster *cluster, guint original, guint count)
{
    g_autoptr(GArray) list = list_nodes(cluster, NULL);
    for (guint number = 1; list->len < cluster->node_count + count; number++) {
        g_autofree char *name = g_strdup_printf("new%u", number);
        if (cluster_find_node(cluster, name) < 0)
            g_array_append_vals(list,
                                &(Successor){g_string_chunk_insert(cluster->text, name), original, TRUE}, 1);
    }
    renumber(cluster, list);
    Bitset *added = bitset_new(list->len);
    for (guint i = 0; i < list->len; i++)
        if (g_array_index(list, Successor, i).is_copy)
            bitset_add(added, i);
    return added;
}

void remove_nodes(GpusimCluster *cluster, const Bitset *nodes)
{
    g_autoptr(GArray) list = list_nodes(cluster, nodes);
    renumber(cluster, list);
}
