#include "engine/placement/layout.h"

static guint count_bins(const Node *node, guint jobs_per_gpu)
{
    return jobs_per_gpu > 1 ? (guint)node->gpus : node->group_count;
}

static void fill_bins(const Node *node, gint32 jobs_per_gpu, Bin *bin)
{
    gint32 device = 0;
    for (guint i = 0; i < node->group_count; i++) {
        const GpuGroup *group = &node->groups[i];
        for (gint32 end = device + group->count; device < end; device += bin++->devices)
            *bin = jobs_per_gpu > 1 ? (Bin){group->type, device, 1, jobs_per_gpu}
                                    : (Bin){group->type, device, group->count, group->count};
    }
}

static gint32 cpus_per_unit(const GpusimCluster *cluster, const Node *node)
{
    gint32 usable = node->cpus - node->system_cpus;
    if (cluster->cpu_unit == UNIT_NODE)
        return MAX(1, usable);
    if (cluster->cpu_unit == UNIT_SOCKET && usable >= node->sockets)
        return usable / node->sockets;
    return node->threads;
}

static void lay_out_node(Layout *layout, guint index, Bin *bins)
{
    const Node *node = &layout->cluster->nodes[index];
    gint32 unit = cpus_per_unit(layout->cluster, node);
    NodeLayout *own = &layout->nodes[index];
    *own = (NodeLayout){
        .cpus = (node->cpus - node->system_cpus) / unit * unit,
        .mem_mb = node->mem_mb > 0 ? MAX(1, node->mem_mb - node->system_mem_mb) : 0,
        .threads = node->threads,
        .unit = unit,
        .weight = node->weight,
        .bin_count = count_bins(node, layout->jobs_per_gpu),
        .bins = bins,
        .first_device = layout->device_count,
    };
    fill_bins(node, (gint32)layout->jobs_per_gpu, bins);
    layout->device_count += (gsize)node->gpus;

    Amount *capacity = layout->capacity + (gsize)index * layout->width;
    capacity[MEMORY] = own->mem_mb;
    for (guint row = 0; row < layout->rows; row++)
        capacity[FIRST_ROW + row] = own->cpus;
    for (guint i = 0; i < own->bin_count; i++)
        capacity[layout->first_bin + i] = bins[i].capacity;
}

gboolean layout_init(Layout *layout, const GpusimCluster *cluster, guint rows, guint jobs_per_gpu,
                     GError **error)
{
    gsize all_bins = 0;
    guint most_bins = 0;
    for (guint i = 0; i < cluster->node_count; i++) {
        guint bins = count_bins(&cluster->nodes[i], jobs_per_gpu);
        if (bins > MAX_BINS)
            return fail(error,
                        "node %s has more than %d GPUs to share, or GPU types; split it into several nodes",
                        cluster->nodes[i].name, MAX_BINS);
        all_bins += bins;
        most_bins = MAX(most_bins, bins);
    }
    *layout = (Layout){
        .cluster = cluster,
        .node_count = cluster->node_count,
        .rows = rows,
        .first_bin = FIRST_ROW + rows,
        .width = (FIRST_ROW + rows + MAX(1, most_bins) + 3) / 4 * 4,
        .jobs_per_gpu = jobs_per_gpu,
        .nodes = g_new(NodeLayout, cluster->node_count),
        .bins = g_new(Bin, all_bins + 1),
    };
    layout->capacity = g_new0(Amount, (gsize)layout->node_count * layout->width);
    Bin *bins = layout->bins;
    for (guint i = 0; i < cluster->node_count; bins += layout->nodes[i++].bin_count)
        lay_out_node(layout, i, bins);
    return TRUE;
}

void layout_clear(Layout *layout)
{
    g_free(layout->nodes);
    g_free(layout->capacity);
    g_free(layout->bins);
}
