/* Starting a job, or reserving room for it, on nodes and GPUs that the policy names. */
#include "base/hostlist.h"
#include "base/quantity.h"
#include "engine/passes/state.h"

static void named_clear(Named *named)
{
    g_free(named->nodes);
    g_free(named->gpus);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Named, named_clear)

static gboolean could_hold(const Replay *replay, const Shape *shape, Named named)
{
    const Layout *layout = replay->layout;
    g_autofree Offer *items = g_new(Offer, (gsize)2 * layout->node_count);
    Offers offers = {items, 0};
    Offers chosen = {items + layout->node_count, 0};
    BITSET_FOREACH (node, named.nodes, layout->node_count) {
        Amount room[MAX_WIDTH];
        amounts_copy(room, layout_capacity(layout, node), layout->width);
        if (named.gpus != NULL)
            keep_named_gpus(layout, shape, node, named.gpus, NULL, room);
        offers.count += (guint)make_offer(layout, shape, node, room, &items[offers.count]);
    }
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

/* Adds a node's GPUs of a list such as "0,2-3", or for NULL all. Returns as object_to_node() does. */
static char *read_gpus(const Layout *layout, guint number, const char *list, Bitset *gpus)
{
    const Node *node = &layout->cluster->nodes[number];
    do {
        gint64 first = 0;
        gint64 last = node->gpus - 1;
        gboolean is_read = list == NULL || scan_digits(&list, &first) > 0;
        last = list != NULL ? first : last;
        if (list != NULL && *list == '-') {
            list++;
            is_read &= scan_digits(&list, &last) > 0 && last >= first;
        }
        if (!is_read || (list != NULL && *list != ',' && *list != '\0'))
            return g_strdup("that is no list of GPUs, such as g1:0,1;g2:2-3");
        if (last >= node->gpus)
            return g_strdup_printf("%s has %d GPU%s, and their indices begin at 0", node->name, node->gpus,
                                   plural(node->gpus));
        for (gint64 index = first; index <= last; index++)
            bitset_add(gpus, (guint)layout->nodes[number].first_device + (guint)index);
    } while (list != NULL && *list++ == ',');
    return NULL;
}

/* Adds a host list and, after a colon, which of their GPUs. Returns as object_to_node() does. */
static char *read_part(const GpusimPass *pass, const QueueEntry *entry, const char *part, Named named)
{
    const char *colon = strchr(part, ':');
    g_autofree char *hosts = g_strndup(part, strcspn(part, ":"));
    g_autoptr(GPtrArray) names = hostlist_expand(hosts, NULL);
    if (names == NULL)
        return g_strdup("that is no host list, such as g[1-2],h1");
    char *objection = NULL;
    for (guint i = 0; i < names->len && objection == NULL; i++) {
        if ((objection = object_to_node(pass, entry, names->pdata[i])) != NULL)
            break;
        guint node = (guint)cluster_find_node(pass->replay->cluster, names->pdata[i]);
        bitset_add(named.nodes, node);
        if (named.gpus != NULL)
            objection = read_gpus(pass->replay->layout, node, colon != NULL ? colon + 1 : NULL, named.gpus);
    }
    return objection;
}

/* Fills in `named`, or fails with why the job can never run there. */
static gboolean read_named(const GpusimPass *pass, const QueueEntry *entry, const char *list, Named *named,
                           GError **error)
{
    const Replay *replay = pass->replay;
    named->nodes = bitset_new(replay->layout->node_count);
    named->gpus = strchr(list, ':') != NULL ? bitset_new((guint)replay->layout->device_count) : NULL;
    g_autofree char *objection = NULL;
    if (entry->is_component)
        objection =
            g_strdup("the components of a heterogeneous job start together, on nodes of the engine's choice");
    g_auto(GStrv) parts = g_strsplit(list, ";", -1);
    for (char **part = parts; *part != NULL && objection == NULL; part++)
        objection = read_part(pass, entry, *part, *named);
    if (objection == NULL && !could_hold(replay, shape_without_switches(entry->shape), *named))
        objection = g_strdup_printf(
            "those %s are too few, too small or too far apart for it, even when they are empty",
            named->gpus != NULL ? "GPUs" : "nodes");
    if (objection != NULL)
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, "job %s cannot start on \"%.80s\": %s",
                    replay_job(replay, entry)->id, list, objection);
    return objection == NULL;
}

gboolean start_on_named_nodes(GpusimPass *pass, const QueueEntry *entry, const char *nodes, GError **error)
{
    if (nodes == NULL || entry == NULL || entry->state != ENTRY_WAITING)
        return gpusim_pass_try_start(pass, entry);
    g_auto(Named) named = {0};
    return read_named(pass, entry, nodes, &named, error) && try_start_among(pass, entry, named);
}

gboolean gpusim_pass_try_start_on(GpusimPass *pass, const GpusimJob *job, const char *nodes)
{
    g_autoptr(GError) error = NULL;
    gboolean started = start_on_named_nodes(pass, job, nodes, &error);
    if (error != NULL)
        blame_policy(pass, "named the wrong nodes: %s", error->message);
    return started;
}

gint64 gpusim_pass_reserve_on(GpusimPass *pass, const GpusimJob *job, const char *nodes)
{
    g_autoptr(GError) error = NULL;
    g_auto(Named) named = {0};
    if (nodes == NULL || job == NULL || job->state != ENTRY_WAITING ||
        read_named(pass, job, nodes, &named, &error))
        return reserve_among(pass, job, named);
    blame_policy(pass, "named the wrong nodes: %s", error->message);
    return GPUSIM_NO_TIME;
}
