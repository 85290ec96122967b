#include "engine/resources/layout.h"

static gboolean has_sockets(const Node *node)
{
    return node->gpu_sockets != NULL && node->sockets > 1 && node->sockets <= MAX_SOCKETS;
}

static guint socket_of(const Node *node, gint32 device)
{
    return has_sockets(node) ? (guint)node->gpu_sockets[device] : 0;
}

/* Returns how many bins the node has, and writes them unless `bins` is NULL. A GPU that is held whole gives
 * no shards, and the reverse. With mps one part is kept back, which only a whole GPU takes, so that it shows
 * which GPU serves mps. */
static guint fill_bins(const Node *node, gint32 jobs_per_gpu, Bin *bins)
{
    gboolean is_divided = node->shards > 0 || node->mps > 0;
    guint count = 0;
    gint32 device = 0;
    for (const GpuGroup *group = node->groups; group < node->groups + node->group_count; group++)
        for (gint32 end = device + group->count; device < end; count++) {
            Bin bin = {group->type, device++, 1, jobs_per_gpu, 1, group->by_name, 0};
            bin.socket = socket_of(node, bin.first_device);
            if (is_divided)
                bin.capacity = bin.unit = MAX(1, node_gpu_parts(node, bin.first_device) + (node->mps > 0));
            for (; !is_divided && jobs_per_gpu == 1 && device < end && socket_of(node, device) == bin.socket;
                 device++)
                bin.capacity = ++bin.devices;
            if (bins != NULL)
                bins[count] = bin;
        }
    return count;
}

/* Each reservation takes the first lane that none beside it has. Past the last, they share that one. */
static void assign_lanes(Layout *layout, guint most_bins)
{
    const GArray *reservations = layout->cluster->reservations;
    layout->lanes = g_new0(guint8, reservations->len);
    for (guint i = 0; i < reservations->len; i++) {
        const Reservation *own = &g_array_index(reservations, Reservation, i);
        gboolean follows = i > 0 && own[-1].continues; /* a later period has the lane of the first */
        layout->lanes[i] = follows ? layout->lanes[i - 1] : 0;
        if (own->cpus == NULL)
            continue;
        guint taken = 0;
        for (guint earlier = 0; earlier < i && own->guest_list == 0 && !follows; earlier++) {
            const Reservation *other = &g_array_index(reservations, Reservation, earlier);
            if (other->cpus != NULL && reservations_coincide(own, other) &&
                bitset_overlaps(own->nodes, other->nodes, layout->node_count))
                taken |= 1U << layout->lanes[earlier];
        }
        layout->lanes[i] += (guint8)MIN(__builtin_ctz(~taken), MAX_LANES - 1);
        layout->lane_count = MAX(layout->lane_count, layout->lanes[i] + 1U);
        layout->lane_bins = own->gpus != NULL ? most_bins : layout->lane_bins;
    }
    layout->first_tally += layout->lane_count * layout->lane_bins;
}

static gboolean place_tallies(Layout *layout, GError **error)
{
    const GpusimCluster *cluster = layout->cluster;
    gboolean restricts = FALSE;
    for (const Node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++) {
        layout->socket_count = MAX(layout->socket_count, has_sockets(node) ? (guint)node->sockets : 0);
        restricts |= node->restricted_cores > 0 && node->gpus > 0;
    }
    layout->first_socket = layout->first_tally + layout->lane_count;
    guint next = layout->first_socket + layout->socket_count;
    layout->unrestricted_tally = restricts ? next++ : 0;
    for (guint i = 0; i < cluster->partition_count; i++)
        layout->partition_tallies[i] = cluster->partitions[i].max_node_cpus > 0 ? next++ : 0;
    layout->audience_tally = cluster->audience_count > 0 ? next : 0;
    next += cluster->audience_count;
    layout->tally_count = next - layout->first_tally;
    layout->width = (next + 3) / 4 * 4;
    return layout->tally_count - layout->socket_count - (guint)restricts <= MAX_TALLIES ||
           fail(error, "more than %d partitions have MaxCPUsPerNode", MAX_TALLIES - MAX_LANES);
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
        .restricted = node->gpus > 0 ? node->restricted_cores * node->threads : 0,
        .has_sockets = has_sockets(node),
        .weight = node->weight,
        .bin_count = fill_bins(node, (gint32)layout->jobs_per_gpu, bins),
        .bins = bins,
        .first_device = layout->device_count,
    };
    layout->has_weights |= node->weight != layout->cluster->nodes[0].weight;
    layout->device_count += (gsize)node->gpus;

    Amount *capacity = layout->capacity + (gsize)index * layout->width;
    capacity[MEMORY] = own->mem_mb;
    for (guint row = 0; row < layout->rows; row++)
        capacity[FIRST_ROW + row] = own->cpus;
    for (guint i = 0; i < own->bin_count; i++)
        capacity[layout->first_bin + i] = bins[i].capacity;
    for (guint lane = 0; lane < layout->lane_count; lane++) {
        capacity[lane_tally(layout, lane)] = own->cpus;
        for (guint i = 0; i < own->bin_count && layout->lane_bins > 0; i++)
            capacity[lane_first_bin(layout, lane) + i] = bins[i].capacity;
    }
    for (gint32 socket = 0; own->has_sockets && socket < node->sockets; socket++)
        capacity[layout->first_socket + (guint)socket] =
            (own->cpus / unit + node->sockets - 1 - socket) / node->sockets * unit;
    if (layout->unrestricted_tally != 0)
        capacity[layout->unrestricted_tally] =
            (Amount)MAX(0, own->cpus - (gint64)own->restricted * node->gpus);
    for (guint i = 0; i < layout->cluster->audience_count; i++)
        capacity[layout->audience_tally + i] = own->cpus;
    for (guint i = 0; i < layout->cluster->partition_count; i++)
        if (layout->partition_tallies[i] != 0)
            capacity[layout->partition_tallies[i]] =
                (Amount)MIN(layout->cluster->partitions[i].max_node_cpus / unit * unit, own->cpus);
}

gboolean layout_init(Layout *layout, const GpusimCluster *cluster, guint rows, guint jobs_per_gpu,
                     GError **error)
{
    gsize all_bins = 0;
    guint most_bins = 0;
    for (guint i = 0; i < cluster->node_count; i++) {
        guint bins = fill_bins(&cluster->nodes[i], (gint32)jobs_per_gpu, NULL);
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
        .first_tally = FIRST_ROW + rows + MAX(1, most_bins),
        .partition_tallies = g_new(guint, cluster->partition_count),
        .jobs_per_gpu = jobs_per_gpu,
        .nodes = g_new(NodeLayout, cluster->node_count),
        .bins = g_new(Bin, all_bins + 1),
    };
    assign_lanes(layout, most_bins);
    if (!place_tallies(layout, error)) {
        layout_clear(layout);
        return FALSE;
    }
    layout->capacity = g_new0(Amount, (gsize)layout->node_count * layout->width);
    Bin *bins = layout->bins;
    for (guint i = 0; i < cluster->node_count; bins += layout->nodes[i++].bin_count)
        lay_out_node(layout, i, bins);
    return TRUE;
}

void layout_copy(Layout *copy, const Layout *layout)
{
    *copy = *layout;
    copy->nodes = copy_items(layout->nodes, layout->node_count); /* power saving changes their weights */
    copy->is_copy = TRUE;
}

void layout_clear(Layout *layout)
{
    g_free(layout->nodes);
    if (layout->is_copy)
        return;
    g_free(layout->capacity);
    g_free(layout->bins);
    g_free(layout->lanes);
    g_free(layout->partition_tallies);
}
