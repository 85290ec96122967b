#include "engine/requests/misfit.h"

#include "base/quantity.h"

/* The most that one of the nodes has, and what they have together. */
typedef struct {
    gint64 cpus, mem_mb, gpus;
    gint64 unrestricted; /* CPUs that the shape may have with its GPUs */
    gint64 all_cpus, all_gpus;
} Largest;

static Largest survey(const Layout *layout, const Shape *shape, const Bitset *nodes, Name type)
{
    Largest largest = {0};
    BITSET_FOREACH (index, nodes, layout->node_count) {
        const NodeLayout *node = &layout->nodes[index];
        gint64 cpus = node->cpus / (shape->one_thread ? node->threads : 1);
        if (shape->tallies[0] != 0)
            cpus = MIN(cpus, layout_capacity(layout, index)[shape->tallies[0]]);
        const Node *hardware = &layout->cluster->nodes[index];
        gint64 gpus = 0;
        for (guint i = 0; i < hardware->group_count; i++)
            gpus += group_suits(&hardware->groups[i], type) ? hardware->groups[i].count : 0;
        largest.cpus = MAX(largest.cpus, cpus);
        largest.unrestricted = MAX(largest.unrestricted,
                                   cpus - (gint64)node->restricted * (hardware->gpus - shape->gpus.node_min));
        largest.mem_mb = MAX(largest.mem_mb, node->mem_mb > 0 ? node->mem_mb : MAX_MEM_MB);
        largest.gpus = MAX(largest.gpus, gpus);
        largest.all_cpus += cpus;
        largest.all_gpus += gpus;
    }
    return largest;
}

static char *too_much(gint64 asked, const char *what, const char *where, gint64 most)
{
    if (most == 0)
        return g_strdup_printf("asks for %" G_GINT64_FORMAT " %s per node; no node %s has any", asked, what,
                               where);
    return g_strdup_printf("asks for %" G_GINT64_FORMAT
                           " %s per node; no node %s has more than %" G_GINT64_FORMAT,
                           asked, what, where, most);
}

static char *too_much_in_all(gint64 asked, const char *what, const char *where, gint64 most)
{
    return g_strdup_printf("asks for %" G_GINT64_FORMAT " %s; there are %" G_GINT64_FORMAT " %s", asked, what,
                           most, where);
}

static char *name_gpus(const Layout *layout, GpuCount gpus)
{
    const char *type = names_text(layout->cluster->gpu_types, gpus.type);
    return g_strdup_printf("%s%sGPU%s", type, *type != '\0' ? " " : "", plural(gpus.count));
}

static char *explain_one_node(const Layout *layout, const Shape *shape, const Bitset *allowed,
                              const char *where)
{
    for (int i = -1; i < MAX_GPU_TYPES - 1; i++) {
        GpuCount gpus = i < 0 ? (GpuCount){shape->gpu_type, shape->gpus.node_min} : shape->more_gpus[i];
        gint64 most = survey(layout, shape, allowed, gpus.type).gpus;
        g_autofree char *what = name_gpus(layout, gpus);
        g_autofree char *all = name_gpus(layout, (GpuCount){shape->gpu_type, shape->gpus.total});
        if (most == 0 && gpus.count > 0 && shape->gpus.node_max > shape->gpus.node_min)
            return g_strdup_printf("asks for %d %s; no node %s has any", shape->gpus.total, all, where);
        if (gpus.count > most)
            return too_much(gpus.count, what, where, most);
    }
    gint32 shards = 0;
    BITSET_FOREACH (node, allowed, layout->node_count)
        shards =
            MAX(shards, shape->mps ? layout->cluster->nodes[node].mps : layout->cluster->nodes[node].shards);
    if (shape->shards.count > shards)
        return too_much(shape->shards.count, shape->mps ? "mps of one GPU" : "shards of one GPU", where,
                        shards);
    Largest largest = survey(layout, shape, allowed, 0);
    gint64 cpus =
        MAX(shape->cpus.node_min, (gint64)shape->gpus.node_min / shape->gpus.step * shape->gpu_step_cpus);
    gint64 mem_mb = shape->mem_mb * (shape->mem_scope == MEMORY_PER_CPU   ? cpus
                                     : shape->mem_scope == MEMORY_PER_GPU ? shape->gpus.node_min
                                                                          : 1);
    if (cpus > largest.cpus)
        return too_much(cpus, shape->one_thread ? "cores" : "CPUs", where, largest.cpus);
    if (mem_mb > largest.mem_mb)
        return too_much(mem_mb, "MiB of memory", where, largest.mem_mb);
    if (shape->binding == BINDING_ENFORCED)
        return g_strdup_printf("asks for %" G_GINT64_FORMAT
                               " CPUs on the sockets of %d GPU%s; no node %s has "
                               "so many there",
                               cpus, shape->gpus.node_min, plural(shape->gpus.node_min), where);
    if (cpus > largest.unrestricted)
        return too_much(cpus, "CPUs outside RestrictedCoresPerGPU", where, largest.unrestricted);
    if (shape->mem_scope == MEMORY_PER_CPU && shape->exclusive)
        return g_strdup_printf("asks for whole nodes with %" G_GINT64_FORMAT
                               " MiB of memory per CPU; no node %s that "
                               "suits it has that much",
                               shape->mem_mb, where);
    return g_strdup_printf(
        "asks for %" G_GINT64_FORMAT " CPU%s, %" G_GINT64_FORMAT " MiB of memory and %d GPU%s per node; "
        "no node %s has all of that",
        cpus, plural(cpus), mem_mb, shape->gpus.node_min, plural(shape->gpus.node_min), where);
}

char *explain_misfit(const Layout *layout, const Shape *shape, const Bitset *allowed, const char *constraint)
{
    const GpusimCluster *cluster = layout->cluster;
    guint count = layout->node_count;
    g_autofree char *where =
        g_strdup_printf("in %s%s%s%s", cluster->takes_any_partition ? "the cluster" : "partition ",
                        cluster->takes_any_partition ? "" : cluster->partitions[shape->partition].name,
                        *constraint != '\0' ? " with " : "", constraint);
    if (bitset_count(allowed, count) == 0)
        return g_strdup_printf("there is no usable node %s", where);
    if (bitset_count(shape->nodes, count) == 0)
        return explain_one_node(layout, shape, allowed, where);
    for (guint node = 0; shape->required != NULL && node < count; node++)
        if (bitset_has(shape->required, node) && !bitset_has(shape->nodes, node))
            return g_strdup_printf("asks for node %s, which is down, too small for it or not %s",
                                   cluster->nodes[node].name, where);

    g_autofree char *suitable = g_strdup_printf("%s on the nodes that suit it", where);
    g_autofree char *gpus = name_gpus(layout, (GpuCount){shape->gpu_type, shape->gpus.total});
    Largest largest = survey(layout, shape, shape->nodes, shape->gpu_type);
    if (bitset_count(shape->nodes, count) < (guint)shape->nodes_min)
        return g_strdup_printf("asks for %d nodes; only %u %s can hold its share", shape->nodes_min,
                               bitset_count(shape->nodes, count), where);
    if (shape->gpus.total > largest.all_gpus)
        return too_much_in_all(shape->gpus.total, gpus, suitable, largest.all_gpus);
    if (shape->cpus.total > largest.all_cpus)
        return too_much_in_all(shape->cpus.total, "CPUs", suitable, largest.all_cpus);
    if (divide_up(shape->gpus.total, shape->nodes_max) > largest.gpus)
        return too_much(divide_up(shape->gpus.total, shape->nodes_max), gpus, where, largest.gpus);
    if (divide_up(shape->cpus.total, shape->nodes_max) > largest.cpus)
        return too_much(divide_up(shape->cpus.total, shape->nodes_max), "CPUs", where, largest.cpus);
    return g_strdup_printf("asks for %d CPUs and %d GPU%s with their memory; no %d nodes %s have all of that",
                           shape->cpus.total, shape->gpus.total, plural(shape->gpus.total),
                           (int)MIN((guint)shape->nodes_max, bitset_count(shape->nodes, count)), where);
}
