/* Starting a job on nodes that the policy names. */
#include "base/hostlist.h"
#include "engine/passes/state.h"

static gboolean could_hold(const Replay *replay, const Shape *shape, const Bitset *nodes)
{
    const Layout *layout = replay->layout;
    g_autofree Offer *items = g_new(Offer, (gsize)2 * layout->node_count);
    Offers offers = {items, 0};
    Offers chosen = {items + layout->node_count, 0};
    BITSET_FOREACH (node, nodes, layout->node_count)
        offers.count +=
            (guint)make_offer(layout, shape, node, layout_capacity(layout, node), &items[offers.count]);
    return choose_nodes(layout, shape, CHOOSE_FEWEST, &offers, &chosen);
}

/* Returns NULL, or why the job can never run on the node. The caller frees that. */
static char *object_to_node(const GpusimPass *pass, const QueueEntry *entry, const char *name)
{
    const GpusimCluster *cluster = pass->replay->cluster;
    const Partition *partition = &cluster->partitions[entry->shape->partition];
    int number = cluster_find_node(cluster, name);
    if (number < 0)
        return g_strdup_printf("the cluster has no node %.80s", name);
    if (!bitset_has(partition->nodes, (guint)number))
        return g_strdup_printf("%s is not in its partition, %s", name, partition->name);
    if (bitset_has(entry->shape->nodes, (guint)number))
        return NULL;

    GpusimJobInfo job = {.size = sizeof job};
    GpusimNodeInfo node = {.size = sizeof node};
    gpusim_pass_get_job(pass, entry, &job);
    gpusim_pass_get_node(pass, (gsize)number, &node);
    return g_strdup_printf(
        "%s is too small or of the wrong kind: it has cpus=%d mem=%dM gpus=%d, and the job "
        "asks for nodes=%d cpus=%d mem=%" G_GINT64_FORMAT "M gpus=%d",
        name, (int)node.cpus, (int)node.mem_mb, (int)node.gpus, (int)job.nodes, (int)job.cpus, job.mem_mb,
        (int)job.gpus);
}

/* Fills in `nodes` and returns NULL, or returns why the job can never run there. The caller frees that. */
static char *read_nodes(const GpusimPass *pass, const QueueEntry *entry, const char *list, Bitset *nodes)
{
    g_autoptr(GPtrArray) names = hostlist_expand(list, NULL);
    if (names == NULL)
        return g_strdup("that is no host list, such as g[1-2],h1");
    if (entry->is_component)
        return g_strdup(
            "the components of a heterogeneous job start together, on nodes of the engine's choice");
    for (guint i = 0; i < names->len; i++) {
        char *objection = object_to_node(pass, entry, g_ptr_array_index(names, i));
        if (objection != NULL)
            return objection;
        bitset_add(nodes, (guint)cluster_find_node(pass->replay->cluster, g_ptr_array_index(names, i)));
    }
    return could_hold(pass->replay, shape_without_switches(entry->shape), nodes)
               ? NULL
               : g_strdup(
                     "those nodes are too few, too small or too far apart for it, even when they are empty");
}

gboolean start_on_named_nodes(GpusimPass *pass, const QueueEntry *entry, const char *nodes, GError **error)
{
    if (nodes == NULL || entry == NULL || entry->state != ENTRY_WAITING)
        return gpusim_pass_try_start(pass, entry);
    g_autofree Bitset *named = bitset_new(pass->replay->layout->node_count);
    g_autofree char *objection = read_nodes(pass, entry, nodes, named);
    if (objection != NULL) {
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, "job %s cannot start on \"%.80s\": %s",
                    replay_job(pass->replay, entry)->id, nodes, objection);
        return FALSE;
    }
    return try_start_among(pass, entry, named);
}

gboolean gpusim_pass_try_start_on(GpusimPass *pass, const GpusimJob *job, const char *nodes)
{
    g_autoptr(GError) error = NULL;
    gboolean started = start_on_named_nodes(pass, job, nodes, &error);
    if (error != NULL)
        blame_policy(pass, "named the wrong nodes: %s", error->message);
    return started;
}
