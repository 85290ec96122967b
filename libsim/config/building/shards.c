/* The shards or mps of each GPU. Gres= gives a node's total, which is split evenly unless its types,
 * GpuShards= or the File= of gres.conf's lines say which GPU has how many. */
#include "config/building/build.h"

#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"
#include "config/draft/values.h"

/* As Slurm splits a count over the GPUs of a type, or over all for 0: the later ones get the remainder. */
static gboolean split_evenly(const Node *node, Name type, gint64 count, gint32 *parts)
{
    gint32 left = node_count_gpus(node, type);
    gboolean has_gpus = left > 0;
    count = MIN(count, MAX_COUNT);
    for (gint32 device = 0; device < node->gpus && left > 0; device++) {
        if (type != 0 && node_gpu_type(node, (guint32)device) != type)
            continue;
        gint64 share = count / left--;
        parts[device] = (gint32)MIN(parts[device] + share, MAX_COUNT);
        count -= share;
    }
    return has_gpus;
}

static gint64 sum_of(const gint32 *parts, gint32 count)
{
    gint64 sum = 0;
    for (gint32 i = 0; i < count; i++)
        sum += parts[i];
    return sum;
}

/* `parts` has a count for each GPU. They must add up to what the node has, since a change of Gres= may have
 * outdated them. Returns whether they did. */
static gboolean redistribute(Node *node, const gint32 *parts)
{
    if (sum_of(parts, node->gpus) != node_count_parts(node))
        return FALSE;
    memcpy(node->gpu_parts, parts, (gsize)node->gpus * sizeof *parts);
    return TRUE;
}

static void read_totals(GpusimCluster *cluster, Node *node, Values values)
{
    g_autofree char *text = g_strdup(value_text(values, "Gres", ""));
    g_autoptr(GArray) resources = gres_parse(text);
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (!is_one_of(resource->name, "shard|mps") || resource->count == 0 ||
            !values_spend(values, node->gpus / 16))
            continue;
        if (node->gpus == 0) {
            warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                    "%s: the node has no GPUs, so its shards or mps are left out.",
                    entry_get(values.entry, "Gres")->origin.place);
            return;
        }
        if (node->gpu_parts == NULL)
            node->gpu_parts = g_new0(gint32, node->gpus);
        if (!split_evenly(node, cluster_find_gpu_type(cluster, resource->type), resource->count,
                          node->gpu_parts))
            split_evenly(node, 0, resource->count, node->gpu_parts);
        *(same_word(resource->name, "mps") ? &node->mps : &node->shards) = 1;
    }
    if (node->shards > 0 && node->mps > 0)
        values_refuse(values, "Gres", "shard or mps, not both");
}

static void read_stated_counts(Node *node, Values values)
{
    g_auto(GStrv) counts = g_strsplit(value_text(values, "GpuShards", ""), ",", -1);
    if (node->gpu_parts == NULL || g_strv_length(counts) != (guint)node->gpus)
        return;
    g_autofree gint32 *parts = g_new0(gint32, node->gpus);
    for (gint32 i = 0; i < node->gpus; i++) {
        gint64 count = 0;
        if (!parse_count(counts[i], &count))
            values_refuse(values, "GpuShards", "a count for each GPU, such as 8,8,2,0");
        parts[i] = (gint32)count;
    }
    redistribute(node, parts);
}

/* What gres.conf says of one node. */
typedef struct {
    GPtrArray *files; /* of its GPUs, in their order */
    gint32 *parts;    /* of each GPU; NULL until a line names a file */
} Listed;

/* With AutoDetect no line lists the GPUs, and the number in a name such as /dev/nvidia2 tells which is meant.
 */
static gint64 device_of(const Listed *listed, const char *file)
{
    guint index = 0;
    if (listed->files->len > 0)
        return g_ptr_array_find_with_equal_func(listed->files, file, g_str_equal, &index) ? (gint64)index
                                                                                          : -1;
    gint64 number = 0;
    return parse_count(file + strcspn(file, "0123456789"), &number) ? number : -1;
}

static void note_line(const Node *node, Listed *listed, const GPtrArray *files, Values values)
{
    const char *name = value_text(values, "Name", "");
    if (!values_spend(values, (gint64)files->len * (1 + listed->files->len / 16)))
        return;
    for (guint i = 0; i < files->len; i++) {
        if (same_word(name, "gpu")) {
            g_ptr_array_add(listed->files, g_strdup(files->pdata[i]));
            continue;
        }
        if (listed->parts == NULL)
            listed->parts = g_new0(gint32, node->gpus);
        gint64 device = device_of(listed, files->pdata[i]);
        if (device >= 0 && device < node->gpus)
            listed->parts[device] =
                (gint32)(value_count(values, "Count", MAX_COUNT, files->len) / files->len);
    }
}

/* Goes through gres.conf's lines for these GRES, and those of their nodes that have shards or mps. */
static void read_lines(GpusimCluster *cluster, const Draft *draft, const char *names, Listed *listed,
                       GError **error)
{
    for (guint line = 0; line < draft->gres->len; line++) {
        Values values = {draft->gres->pdata[line], error};
        if (!is_one_of(value_text(values, "Name", ""), names))
            continue;
        g_autoptr(GPtrArray) files = value_hosts(values, "File");
        g_autoptr(GPtrArray) hosts = value_hosts(values, "NodeName");
        const char *several = value_text(values, "MultipleFiles", NULL);
        if (files->len == 0 && several != NULL)
            g_ptr_array_add(files, g_strdup(several));
        guint count = hosts->len > 0 ? hosts->len : cluster->node_count;
        for (guint i = 0; i < count && (i > 0 || values_spend(values, count)); i++) {
            int node = hosts->len > 0 ? cluster_find_node(cluster, hosts->pdata[i]) : (int)i;
            if (node >= 0 && listed[node].files != NULL)
                note_line(&cluster->nodes[node], &listed[node], files, values);
        }
    }
}

/* Sets the most that a GPU has, and drops the counts of each if they are all the same. */
static void settle(Node *node)
{
    gint32 most = 0;
    for (gint32 device = 0; device < node->gpus; device++)
        most = MAX(most, node->gpu_parts[device]);
    *(node->mps > 0 ? &node->mps : &node->shards) = most;
    if (node_count_parts(node) == (gint64)most * node->gpus)
        g_clear_pointer(&node->gpu_parts, g_free);
}

gboolean build_shards(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    g_autofree Listed *listed = g_new0(Listed, cluster->node_count);
    g_autofree Bitset *at_odds = bitset_new(cluster->node_count);
    gboolean any = FALSE;
    for (guint i = 0; i < cluster->node_count; i++) {
        Node *node = &cluster->nodes[i];
        read_totals(cluster, node, (Values){g_hash_table_lookup(draft->nodes, node->name), error});
        listed[i].files = node->gpu_parts != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
        any |= node->gpu_parts != NULL;
    }
    if (!any)
        return *error == NULL;
    read_lines(cluster, draft, "gpu", listed, error);
    read_lines(cluster, draft, "shard|mps", listed, error);

    for (guint i = 0; i < cluster->node_count; i++) {
        Node *node = &cluster->nodes[i];
        const Entry *entry = g_hash_table_lookup(draft->nodes, node->name);
        if (node->gpu_parts == NULL)
            continue;
        if (listed[i].parts != NULL && !redistribute(node, listed[i].parts) &&
            !entry_get(entry, "Gres")->origin.change)
            bitset_add(at_odds, i);
        read_stated_counts(node, (Values){entry, error});
        settle(node);
        g_ptr_array_unref(listed[i].files);
        g_free(listed[i].parts);
    }
    warn_about_nodes(cluster, at_odds, "gres.conf and Gres= disagree about the shards or mps of",
                     "; Gres= is used.");
    return *error == NULL;
}
