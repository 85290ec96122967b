/* A cluster's nodes and partitions as slurm.conf lines. */
#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "model/cluster.h"

static char *describe_hardware(const GpusimCluster *cluster, const Node *node)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, " CPUs=%d", node->cpus);
    if (node->sockets != node->cpus)
        g_string_append_printf(out, " Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d", node->sockets,
                               node->cpus / node->sockets / node->threads, node->threads);
    if (node->mem_mb > 0)
        g_string_append_printf(out, " RealMemory=%d", node->mem_mb);
    for (guint i = 0; i < node->group_count; i++) {
        const char *type = names_text(cluster->gpu_types, node->groups[i].type);
        g_string_append_printf(out, "%sgpu:%s%s%d", i == 0 ? " Gres=" : ",", type, *type != '\0' ? ":" : "",
                               node->groups[i].count);
    }
    if (*node->features != '\0')
        g_string_append_printf(out, " Features=%s", node->features);
    if (node->weight != 1)
        g_string_append_printf(out, " Weight=%" G_GINT64_FORMAT, node->weight);
    if (node->down)
        g_string_append(out, " State=DOWN");
    return g_string_free(out, FALSE);
}

static void add_line(GPtrArray *lines, const GString *line)
{
    g_ptr_array_add(lines, g_utf8_make_valid(line->str, -1));
}

/* One line for each kind of node. */
static void describe_nodes(const GpusimCluster *cluster, GPtrArray *lines)
{
    g_autoptr(Names) kinds = names_new();
    g_autofree Name *kind_of = g_new(Name, cluster->node_count);
    for (guint i = 0; i < cluster->node_count; i++) {
        g_autofree char *hardware = describe_hardware(cluster, &cluster->nodes[i]);
        kind_of[i] = names_intern(kinds, hardware);
    }
    for (Name kind = 1; kind < names_count(kinds); kind++) {
        g_autofree Bitset *nodes = bitset_new(cluster->node_count);
        for (guint i = 0; i < cluster->node_count; i++)
            if (kind_of[i] == kind)
                bitset_add(nodes, i);
        g_autoptr(GString) line = g_string_new("NodeName=");
        cluster_append_nodes(cluster, nodes, line);
        add_line(lines, g_string_append(line, names_text(kinds, kind)));
    }
}

static void append_count(GString *line, const char *key, gint64 value, gint64 usual)
{
    if (value != usual)
        g_string_append_printf(line, " %s=%" G_GINT64_FORMAT, key, value);
}

static void append_limit(GString *line, const char *key, gint64 seconds, gint64 usual)
{
    g_autofree char *text = format_slurm_duration(seconds);
    if (seconds != usual)
        g_string_append_printf(line, " %s=%s", key, text);
}

static void describe_partition(const GpusimCluster *cluster, guint index, GPtrArray *lines)
{
    const Partition *partition = &cluster->partitions[index];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "PartitionName=%s Nodes=", partition->name);
    cluster_append_nodes(cluster, partition->nodes, line);
    if (g_str_has_suffix(line->str, "="))
        g_string_append(line, "\"\"");
    if (cluster->has_default_partition && index == cluster->default_partition)
        g_string_append(line, " Default=YES");
    append_count(line, "PriorityTier", partition->tier, 1);
    append_limit(line, "DefaultTime", partition->default_limit_s, 0);
    append_limit(line, "MaxTime", partition->max_limit_s, GPUSIM_UNLIMITED);
    append_count(line, "MinNodes", partition->min_nodes, 0);
    append_count(line, "MaxNodes", partition->max_nodes, MAX_COUNT);
    append_count(line, partition->default_mem.per_cpu ? "DefMemPerCPU" : "DefMemPerNode",
                 partition->default_mem.mb, 0);
    append_count(line, partition->max_mem.per_cpu ? "MaxMemPerCPU" : "MaxMemPerNode", partition->max_mem.mb,
                 0);
    append_count(line, "DefMemPerGPU", partition->default_gpu_mem_mb, 0);
    append_count(line, "DefCpuPerGPU", partition->default_gpu_cpus, 0);
    if (partition->oversubscribe == SHARE_EXCLUSIVE)
        g_string_append(line, " OverSubscribe=EXCLUSIVE");
    else if (partition->oversubscribe != SHARE_NO)
        g_string_append_printf(line, " OverSubscribe=%s:%d",
                               partition->oversubscribe == SHARE_YES ? "YES" : "FORCE",
                               partition->jobs_per_core);
    if (!partition->up)
        g_string_append(line, " State=DOWN");
    add_line(lines, line);
}

char **gpusim_cluster_describe(const GpusimCluster *cluster)
{
    GPtrArray *lines = g_ptr_array_new();
    describe_nodes(cluster, lines);
    for (guint i = 0; i < cluster->partition_count && !cluster->takes_any_partition; i++)
        describe_partition(cluster, i, lines);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}
