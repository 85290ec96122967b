#include "engine/requests/demand.h"

#include "base/quantity.h"

static gint32 capped(gint64 count)
{
    return (gint32)MIN(count, MAX_COUNT);
}

static gboolean is_pinned(const Request *request)
{
    return request->nodes_min == request->nodes_max;
}

/* A job that held all of its nodes though it asked for clearly less was most likely --exclusive. */
static gboolean looks_exclusive(const Layout *layout, const Partition *partition, const Request *request)
{
    const Totals *held = &request->held;
    gint64 nodes = MAX(1, held->nodes);
    gboolean more_gpus =
        is_pinned(request) && count_gpus(held->gpus) > count_gpus(request_totals(request).gpus);
    if (held->cpus == 0 || (held->cpus <= request->cpus && !more_gpus) ||
        (request->gpu_cpus > 0 && !more_gpus))
        return FALSE;
    BITSET_FOREACH (index, partition->nodes, layout->node_count) {
        const NodeLayout *node = &layout->nodes[index];
        gint64 rounded = divide_up(divide_up(request->cpus, nodes), node->unit) * node->unit;
        if (request->flags & REQUEST_ONE_THREAD)
            rounded = divide_up(request->cpus, nodes) * node->threads;
        if (node->cpus * nodes == held->cpus &&
            (more_gpus || (rounded < node->cpus && request->gpu_cpus == 0)) &&
            (count_gpus(held->gpus) == 0 ||
             count_gpus(held->gpus) == nodes * layout->cluster->nodes[index].gpus))
            return TRUE;
    }
    return FALSE;
}

static char *resolve_gpu_types(const GpusimCluster *cluster, const GpusimTrace *trace, Request *request)
{
    gboolean observed = (request->flags & REQUEST_TYPE_OBSERVED) != 0 || cluster->inferred;
    gboolean untyped =
        request->gpus[1].count > 0 && request->gpu_scope != GPUS_PER_NODE && request->nodes_max > 1;
    for (GpuCount *gpus = request->gpus; gpus < request->gpus + MAX_GPU_TYPES && gpus->count > 0; gpus++) {
        const char *type = trace_text(trace, gpus->type);
        gpus->type = cluster_find_gpu_type(cluster, type);
        if (gpus->type == 0 && *type != '\0' && !observed)
            return g_strdup_printf("asks for GPUs of type %s, which no node has", type);
        untyped |= gpus->type == 0 && *type != '\0';
    }
    if (untyped) {
        gint64 count = count_gpus(request->gpus);
        memset(request->gpus, 0, sizeof request->gpus);
        request->gpus[0].count = capped(count);
    }
    return NULL;
}

/* Without a default, Slurm gives all of a node's memory to a job that asks for none. Only its own settings
 * can show that there is none, and a plug-in may fill in what a job leaves out. A cap would refuse such a
 * job. */
static gboolean gives_all_memory(const GpusimCluster *cluster, const Partition *partition)
{
    return cluster->from_slurm_conf && !cluster->inferred && cluster->tracks_memory &&
           partition->max_mem.mb == 0 && *cluster_setting(cluster, "JobSubmitPlugins") == '\0' &&
           *cluster_setting(cluster, "CliFilterPlugins") == '\0';
}

static void apply_default_memory(const GpusimCluster *cluster, const Partition *partition, Request *request)
{
    /* ReqTRES holds the default that Slurm filled in. It is a rule again where the total cannot be trusted.
     */
    const MemoryRule *rule = &partition->default_mem;
    gint64 default_mb = rule->mb * (rule->per_cpu ? request->cpus : MAX(1, request->nodes_min));
    gboolean held_tells =
        request->held.mem_mb > 0 && is_pinned(request) && !(request->flags & REQUEST_EXCLUSIVE);
    if (request->mem_scope == MEMORY_PER_JOB && held_tells)
        request->mem_mb = request->held.mem_mb;
    else if (request->mem_scope == MEMORY_PER_JOB && request->mem_mb == default_mb &&
             (request->flags & REQUEST_FROM_TRES))
        request->mem_scope = MEMORY_UNSTATED;

    if (request->mem_scope != MEMORY_UNSTATED)
        return;
    if (partition->default_gpu_mem_mb > 0 && request->gpus[0].count > 0) {
        request->mem_scope = MEMORY_PER_GPU;
        request->mem_mb = partition->default_gpu_mem_mb;
    } else if (rule->mb > 0) {
        request->mem_scope = rule->per_cpu ? MEMORY_PER_CPU : MEMORY_PER_NODE;
        request->mem_mb = rule->mb;
    } else if ((request->flags & REQUEST_NO_MEMORY) && gives_all_memory(cluster, partition)) {
        request->mem_scope = MEMORY_WHOLE_NODE;
    }
}

static void raise_cpus(Request *request, gint64 cpus)
{
    if (cpus <= request->cpus)
        return;
    request->cpus = capped(cpus);
    if (request->tasks > 0 && request->cpus % request->tasks == 0)
        request->task_cpus = request->cpus / request->tasks;
    else
        request->tasks = request->task_cpus = request->node_tasks = 0;
}

/* Whether a total of memory was asked for by the GPU, as its default or the site's cap on what it held shows.
 */
static gboolean is_memory_by_gpu(const GpusimCluster *cluster, const Partition *partition,
                                 const Request *request)
{
    gint64 gpus = count_gpus(request_totals(request).gpus);
    if (request->mem_scope != MEMORY_PER_JOB || gpus == 0)
        return FALSE;
    const GpusimCluster *site = cluster_site(cluster);
    int own = cluster_find_partition(site, partition->name);
    const MemoryRule *cap = own >= 0 ? &site->partitions[own].max_mem : &(MemoryRule){0};
    return request->mem_mb == gpus * partition->default_gpu_mem_mb ||
           (cap->per_cpu && cap->mb > 0 && request->held.cpus > 0 &&
            request->held.mem_mb > cap->mb * request->held.cpus);
}

/* Under MaxMemPerCPU a job pays for more memory with more CPUs, the same for each task. Memory by the GPU is
 * exempt. */
static void apply_memory_cap(const GpusimCluster *cluster, const Partition *partition, Request *request)
{
    gint64 cap_mb = partition->max_mem.mb;
    gint64 nodes = MAX(1, request->nodes_min);
    if (cap_mb == 0 || !partition->max_mem.per_cpu || is_memory_by_gpu(cluster, partition, request))
        return;
    if (request->mem_scope == MEMORY_PER_CPU && request->mem_mb > cap_mb) {
        gint64 factor = capped(divide_up(request->mem_mb, cap_mb));
        request->mem_mb = divide_up(request->mem_mb, factor);
        raise_cpus(request, request->cpus * factor);
    } else if (request->mem_scope == MEMORY_PER_NODE || request->mem_scope == MEMORY_PER_JOB) {
        gint64 cpus = nodes * divide_up(request_totals(request).mem_mb / nodes, cap_mb);
        gint64 tasks = MAX(1, request->tasks);
        raise_cpus(request, tasks * divide_up(cpus, tasks));
    }
}

/* What the rules do not explain, the job is taken to have needed. */
static void raise_to_held(Request *request)
{
    const Totals *held = &request->held;
    if (!is_pinned(request) || (request->flags & (REQUEST_EXCLUSIVE | REQUEST_ONE_THREAD)))
        return;
    if (held->cpus > request->cpus && request->mem_scope == MEMORY_PER_CPU && held->mem_mb > 0) {
        request->mem_scope = MEMORY_PER_JOB;
        request->mem_mb = held->mem_mb;
    }
    raise_cpus(request, held->cpus);
    if (count_gpus(held->gpus) > count_gpus(request_totals(request).gpus) && request->gpus[1].count == 0) {
        request->gpu_scope = GPUS_SPREAD_EVENLY;
        request->gpus[0].count = capped(count_gpus(held->gpus));
    }
}

char *apply_partition_rules(const Layout *layout, const GpusimTrace *trace, const Partition *partition,
                            Request *request, Assumptions *assumed)
{
    const GpusimCluster *cluster = layout->cluster;
    gboolean shares = partition->oversubscribe == SHARE_FORCE ||
                      (partition->oversubscribe == SHARE_YES && (request->flags & REQUEST_OVERSUBSCRIBE));
    request->flags =
        shares ? request->flags | REQUEST_OVERSUBSCRIBE : request->flags & ~REQUEST_OVERSUBSCRIBE;
    if (partition->oversubscribe == SHARE_EXCLUSIVE || (cluster->cpu_unit == UNIT_NODE && !shares))
        request->flags |= REQUEST_EXCLUSIVE;
    if (cluster->one_task_per_core && request->task_cpus == 1)
        request->flags |= REQUEST_ONE_THREAD;
    if (request->gpu_cpus == 0 && !(request->flags & REQUEST_CPUS_PER_TASK) && request->gpus[0].count > 0 &&
        (request->held.cpus == 0 || request->held.cpus > request->cpus) &&
        !(request->flags & REQUEST_PLAIN_CPUS))
        request->gpu_cpus = (gint32)partition->default_gpu_cpus;

    if (request->shards.count > 0 && !(request->flags & REQUEST_TIME_SLICED) &&
        (cluster->inferred || request->gpus[0].count > 0)) {
        request->shards = (GpuCount){0};
        *assumed |= ASSUMED_NO_SHARDS;
    }
    request->shards.type = cluster_find_gpu_type(cluster, trace_text(trace, request->shards.type));

    if (cluster->inferred) {
        /* Its nodes are as large as what jobs held, and know nothing of what was asked. */
        *assumed |= request->constraint != 0 ? ASSUMED_ANY_FEATURES : 0;
        request->constraint = request->excluded_nodes = 0;
        if (request->mem_scope == MEMORY_WHOLE_NODE) {
            request->mem_scope = request->held.mem_mb > 0 ? MEMORY_PER_JOB : MEMORY_UNSTATED;
            request->mem_mb = request->held.mem_mb;
        }
    } else if (!(request->flags & REQUEST_EXCLUSIVE) &&
               partition->max_mem.mb * partition->max_mem.per_cpu == 0 &&
               looks_exclusive(layout, partition, request)) {
        request->flags |= REQUEST_EXCLUSIVE;
        *assumed |= ASSUMED_EXCLUSIVE;
    }

    apply_default_memory(cluster, partition, request);
    *assumed |= request->mem_scope == MEMORY_UNSTATED ? ASSUMED_NO_MEMORY : 0;
    apply_memory_cap(cluster, partition, request);
    char *reason = resolve_gpu_types(cluster, trace, request);
    raise_to_held(request);
    return reason;
}

static Spread spread_evenly(gint64 total, gint64 nodes)
{
    return (Spread){capped(total), capped(MAX(1, total / nodes)), capped(divide_up(total, nodes)), 1};
}

static Spread spread_freely(gint64 total, gint64 step)
{
    return (Spread){capped(total), capped(step), capped(total), capped(step)};
}

static void spread_gpus(const Request *request, gboolean loosely, Shape *shape)
{
    /* An untyped count is the one that may vary, since it can take what the typed ones leave. */
    int varying = 0;
    for (int i = 0; i < MAX_GPU_TYPES && request->gpus[i].count > 0; i++)
        varying = request->gpus[i].type == 0 ? i : varying;
    for (int i = 0, more = 0; i < MAX_GPU_TYPES; i++)
        if (i != varying)
            shape->more_gpus[more++] = request->gpus[i];

    gint64 count = request->gpus[varying].count;
    shape->gpu_type = request->gpus[varying].type;
    shape->gpu_step_cpus = count > 0 ? request->gpu_cpus : 0;
    if (count == 0) {
        shape->gpus.step = 1;
    } else if (request->gpu_scope == GPUS_PER_NODE) {
        shape->gpus = (Spread){capped(count * shape->nodes_min), capped(count), capped(count), 1};
    } else if (request->gpu_scope == GPUS_PER_TASK) {
        shape->gpus = spread_freely(count * MAX(request->tasks, shape->nodes_min), count);
        shape->gpu_step_cpus = capped(MAX(request->task_cpus, count * request->gpu_cpus));
        if (request->node_tasks > 0)
            shape->gpus.node_max = capped(count * request->node_tasks);
    } else {
        gboolean freely = loosely || request->gpu_scope == GPUS_PER_JOB || count < shape->nodes_min;
        shape->gpus = freely ? spread_freely(count, 1) : spread_evenly(count, shape->nodes_min);
    }
}

static void spread_cpus(const Request *request, gboolean loosely, Shape *shape)
{
    gint64 cpus = MAX(request->cpus, shape->nodes_min);
    if (request->tasks > 0) {
        shape->cpus = spread_freely(cpus, request->task_cpus);
        if (request->node_tasks > 0)
            shape->cpus.node_max = capped((gint64)request->node_tasks * request->task_cpus);
        shape->nodes_max = MAX(shape->nodes_min, MIN(shape->nodes_max, request->tasks));
    } else {
        shape->cpus = loosely ? spread_freely(cpus, 1) : spread_evenly(cpus, shape->nodes_min);
    }
}

/* Makes the bounds as tight as the totals imply, so that what can only be uniform is seen to be. */
static void tighten(Spread *spread, const Shape *shape)
{
    if (spread->total == 0 || spread->node_min >= spread->node_max)
        return;
    gint64 least = spread->total - (gint64)(shape->nodes_max - 1) * spread->node_max;
    gint64 most = spread->total - (gint64)(shape->nodes_min - 1) * spread->node_min;
    spread->node_min = capped(MAX(spread->node_min, least));
    spread->node_max = capped(MAX(spread->node_min, MIN(spread->node_max, most)));
}

void spread_request(const Request *request, gboolean loosely, Shape *shape)
{
    shape->nodes_min = shape->nodes_needed = request->nodes_min;
    shape->nodes_max = request->nodes_max;
    spread_cpus(request, loosely, shape);
    spread_gpus(request, loosely, shape);
    if (shape->gpus.total > 0 && request->gpu_scope != GPUS_PER_NODE)
        shape->nodes_max = MAX(shape->nodes_min, MIN(shape->nodes_max, shape->gpus.total / shape->gpus.step));
    tighten(&shape->cpus, shape);
    tighten(&shape->gpus, shape);
    if (shape->gpus.total > 0 && shape->gpus.total < shape->nodes_min)
        shape->gpus.node_min = 0; /* fewer GPUs than nodes, which only a plain table can say */

    shape->mem_scope = request->mem_scope;
    shape->mem_mb = MIN(request->mem_mb, (gint64)MAX_NODE_MEM_MB + 1);
    if (request->mem_scope == MEMORY_PER_JOB) {
        gboolean by_cpu = shape->nodes_max > 1 && (loosely || shape->nodes_max > shape->nodes_min) &&
                          shape->cpus.node_max > shape->cpus.node_min;
        shape->mem_scope = by_cpu ? MEMORY_PER_CPU : MEMORY_PER_NODE;
        shape->mem_mb = CLAMP(request->mem_mb / (by_cpu ? shape->cpus.total : shape->nodes_min), 1,
                              (gint64)MAX_NODE_MEM_MB + 1);
    }
    if (shape->mem_scope == MEMORY_PER_GPU && shape->gpus.total == 0) {
        shape->mem_scope = MEMORY_UNSTATED;
        shape->mem_mb = 0;
    }
}
