#include "engine/observers/shortage.h"

enum {
    ALL_COUNTERS = SHORT_OF_GPUS | SHORT_OF_CPUS | SHORT_OF_MEMORY | SHORT_OF_CPUS_UNDER_CAP
};

static Shortage kind_of_counter(const Layout *layout, guint counter)
{
    if (counter == MEMORY)
        return SHORT_OF_MEMORY;
    if (counter < layout->first_bin)
        return SHORT_OF_CPUS;
    if (counter < layout->first_tally)
        return SHORT_OF_GPUS;
    return counter < layout->first_socket + layout->socket_count || counter == layout->unrestricted_tally
               ? SHORT_OF_CPUS
               : SHORT_OF_CPUS_UNDER_CAP;
}

/* Whether the shape would fit if running jobs held only these resources, and gave the others back. */
static gboolean fits_beside(Clearing *clearing, guint held)
{
    const Layout *layout = clearing->replay->layout;
    BITSET_FOREACH (node, clearing->search.shape->nodes, layout->node_count) {
        const Amount *now = occupancy_free(clearing->replay->occupancy, node);
        for (guint i = 0; i < layout->width; i++)
            clearing->rooms[(gsize)node * layout->width + i] =
                held & kind_of_counter(layout, i) ? now[i] : layout_capacity(layout, node)[i];
    }
    return clearing_fits(clearing);
}

static gboolean fits_on_flat_network(Clearing *clearing)
{
    const Shape *shape = clearing->search.shape;
    Shape flat = *shape;
    flat.topology = NULL;
    flat.switches = flat.confined = 0;
    clearing->search.shape = &flat;
    gboolean fits = fits_beside(clearing, ALL_COUNTERS);
    clearing->search.shape = shape;
    return fits;
}

Shortage find_shortage(Clearing *clearing)
{
    if (shape_is_confined(clearing->search.shape) && fits_on_flat_network(clearing))
        return SHORT_OF_NEIGHBOURS;
    if (clearing->search.shape->exclusive || !fits_beside(clearing, 0))
        return SHORT_OF_NODES;
    guint alone = 0;
    for (guint kind = 1; kind & ALL_COUNTERS; kind <<= 1)
        alone |= fits_beside(clearing, kind) ? 0 : kind;
    if (alone != 0)
        return (Shortage)alone;

    /* The fewest resources that keep it out between them. */
    guint together = ALL_COUNTERS;
    for (guint kind = SHORT_OF_CPUS_UNDER_CAP; kind != 0; kind >>= 1)
        if (!fits_beside(clearing, together & ~kind))
            together &= ~kind;
    return (Shortage)(together | SHORT_TOGETHER);
}

static void append_gpus(GString *out, const GpusimCluster *cluster, gint64 count, const char *unit, Name type)
{
    g_string_append_printf(out, "%" G_GINT64_FORMAT " %s%s", count, unit, plural(count));
    if (type != 0)
        g_string_append_printf(out, " of type %s", names_text(cluster->gpu_types, type));
}

static void append_devices(GString *out, const GpusimCluster *cluster, const Shape *shape)
{
    if (shape->shards.count > 0) {
        append_gpus(out, cluster, shape->shards.count, shape->mps ? "mps share" : "shard",
                    shape->shards.type);
        g_string_append(out, " on one GPU");
        return;
    }
    append_gpus(out, cluster, shape->gpus.total, "GPU", shape->gpu_type);
    for (int i = 0; i < MAX_GPU_TYPES - 1 && shape->more_gpus[i].count > 0; i++)
        append_gpus(g_string_append(out, " with "), cluster,
                    (gint64)shape->more_gpus[i].count * shape->nodes_min, "GPU", shape->more_gpus[i].type);
}

static void append_memory(GString *out, const Shape *shape)
{
    if (shape->mem_scope == MEMORY_WHOLE_NODE)
        g_string_append(out, "all of a node's memory");
    else
        g_string_append_printf(out, "%" G_GINT64_FORMAT " MiB of memory per %s", shape->mem_mb,
                               shape->mem_scope == MEMORY_PER_CPU   ? "CPU"
                               : shape->mem_scope == MEMORY_PER_GPU ? "GPU"
                                                                    : "node");
}

static void append_nodes(GString *out, const Shape *shape)
{
    gint32 count = shape->nodes_needed;
    if (shape->exclusive)
        g_string_append_printf(out, "%d whole node%s", count, plural(count));
    else
        g_string_append_printf(out, "%d node%s without jobs that it may not share with", count,
                               plural(count));
}

static void append_neighbours(GString *out, const Shape *shape)
{
    g_string_append_printf(out, "enough nodes had room, but it needed %d ", shape->nodes_needed);
    if (shape->switches > 0)
        g_string_append_printf(out, "on at most %d leaf switch%s", shape->switches,
                               shape->switches > 1 ? "es" : "");
    else if (shape->segment > 0)
        g_string_append_printf(out, "in segments of %d that each lie in one block", shape->segment);
    else
        g_string_append(out, shape->topology->kind == TOPOLOGY_TREE ? "below one switch" : "in one block");
}

void append_shortage(GString *out, const GpusimCluster *cluster, const Shape *shape, Shortage shortage)
{
    if (shortage == SHORT_OF_NEIGHBOURS) {
        append_neighbours(out, shape);
        return;
    }
    const char *separator = "it lacked ";
    for (guint kind = 1; kind < SHORT_TOGETHER; kind <<= 1) {
        if (!(shortage & kind))
            continue;
        g_string_append(out, separator);
        separator = " and ";
        if (kind == SHORT_OF_GPUS)
            append_devices(out, cluster, shape);
        else if (kind == SHORT_OF_MEMORY)
            append_memory(out, shape);
        else if (kind == SHORT_OF_NODES)
            append_nodes(out, shape);
        else
            g_string_append_printf(out, "%d CPU%s%s", shape->cpus.total, plural(shape->cpus.total),
                                   kind != SHORT_OF_CPUS ? " within its partition's share of a node"
                                   : shape->binding == BINDING_ENFORCED ? " on the sockets of its GPUs"
                                                                        : "");
    }
    if (shortage & SHORT_TOGETHER)
        g_string_append(out, ", which were free only on different nodes");
    else if (shape->nodes_min > 1 && shortage != SHORT_OF_NODES)
        g_string_append_printf(out, ", on %d nodes", shape->nodes_min);
}
