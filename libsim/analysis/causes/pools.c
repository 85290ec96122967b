#include "analysis/causes/pools.h"

#include "base/words.h"

#include <string.h>

/* A partition with less of the work, such as one for administrators, does not join two pools into one. */
#define LEAST_SHARE_TO_JOIN 0.02

typedef struct {
    guint partition;
    double work;
} PartitionWork;

static int compare_work(const void *a, const void *b)
{
    const PartitionWork *x = a;
    const PartitionWork *y = b;
    return x->work != y->work ? COMPARE(y->work, x->work) : COMPARE(x->partition, y->partition);
}

/* The busiest first, each with its share of the work. */
static PartitionWork *rank_partitions(const GpusimSchedule *schedule)
{
    guint count = schedule->cluster->partition_count;
    PartitionWork *ranked = g_new0(PartitionWork, count);
    double total = 1;
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        const Run *run = &schedule->runs[i];
        double work = (double)trace_job(schedule->trace, i)->run_s * MAX(1, run->cpus);
        ranked[run->partition >= 0 ? (guint)run->partition : schedule->cluster->default_partition].work +=
            work;
        total += work;
    }
    for (guint i = 0; i < count; i++)
        ranked[i] = (PartitionWork){i, ranked[i].work / total};
    qsort(ranked, count, sizeof *ranked, compare_work);
    return ranked;
}

/* Gives each partition the number of the busiest partition of its pool. */
static guint *find_leaders(const GpusimSchedule *schedule, const PartitionWork *ranked)
{
    const GpusimCluster *cluster = schedule->cluster;
    guint *leaders = g_new(guint, cluster->partition_count);
    for (guint i = 0; i < cluster->partition_count; i++) {
        guint own = ranked[i].partition;
        leaders[own] = own;
        for (guint j = 0; j < i && ranked[j].work >= LEAST_SHARE_TO_JOIN; j++) {
            guint other = leaders[ranked[j].partition];
            if (!bitset_overlaps(cluster->partitions[own].nodes,
                                 cluster->partitions[ranked[j].partition].nodes, cluster->node_count))
                continue;
            if (leaders[own] == own)
                leaders[own] = other;
            for (guint k = 0; k < i && ranked[i].work >= LEAST_SHARE_TO_JOIN; k++)
                if (leaders[ranked[k].partition] == other)
                    leaders[ranked[k].partition] = leaders[own];
        }
    }
    return leaders;
}

static Pool gather_pool(const GpusimCluster *cluster, const PartitionWork *ranked, const guint *leaders,
                        guint leader)
{
    Bitset *nodes = bitset_new(cluster->node_count);
    for (const PartitionWork *each = ranked; each < ranked + cluster->partition_count; each++)
        if (each->partition == leader ||
            (leaders[each->partition] == leader && each->work >= LEAST_SHARE_TO_JOIN))
            BITSET_FOREACH (node, cluster->partitions[each->partition].nodes, cluster->node_count)
                if (!cluster->nodes[node].down)
                    bitset_add(nodes, node);
    return (Pool){nodes, bitset_count(nodes, cluster->node_count), .stays = g_ptr_array_new()};
}

/* Where a pool has nodes with GPUs and without, the former become a pool of their own, which is returned. */
static guint split_off_gpus(History *history, const GpusimCluster *cluster, guint index)
{
    Pool *pool = &history->pools[index];
    g_autofree Bitset *with_gpus = bitset_new(cluster->node_count);
    BITSET_FOREACH (node, pool->nodes, cluster->node_count)
        if (cluster->nodes[node].gpus > 0)
            bitset_add(with_gpus, node);
    guint count = bitset_count(with_gpus, cluster->node_count);
    if (count == 0 || count == pool->node_count)
        return index;
    BITSET_FOREACH (node, with_gpus, cluster->node_count)
        bitset_remove(pool->nodes, node);
    pool->node_count -= count;
    history->pools[history->pool_count] =
        (Pool){g_steal_pointer(&with_gpus), count, .stays = g_ptr_array_new()};
    return history->pool_count++;
}

void divide_into_pools(History *history, const GpusimSchedule *schedule)
{
    const GpusimCluster *cluster = schedule->cluster;
    g_autofree PartitionWork *ranked = rank_partitions(schedule);
    g_autofree guint *leaders = find_leaders(schedule, ranked);
    g_autofree guint *pools = g_new0(guint, cluster->partition_count);
    g_autofree guint *gpu_pools = g_new0(guint, cluster->partition_count);
    history->pools = g_new0(Pool, 2 * (gsize)cluster->partition_count);
    for (guint leader = 0; leader < cluster->partition_count; leader++)
        if (leaders[leader] == leader) {
            pools[leader] = history->pool_count;
            history->pools[history->pool_count++] = gather_pool(cluster, ranked, leaders, leader);
            gpu_pools[leader] = split_off_gpus(history, cluster, pools[leader]);
        }

    for (Stay *stay = history->stays; stay < history->stays + history->count; stay++) {
        stay->pool = (stay->amounts[RESOURCE_GPUS] > 0 ? gpu_pools : pools)[leaders[stay->partition]];
        g_ptr_array_add(history->pools[stay->pool].stays, stay);
    }
}

void pool_find_scarcest(Pool *pool, const GpusimCluster *cluster)
{
    double capacity[RESOURCE_COUNT] = {0};
    BITSET_FOREACH (i, pool->nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[i];
        capacity[RESOURCE_GPUS] += node->gpus;
        capacity[RESOURCE_CPUS] += node->cpus - node->system_cpus;
        capacity[RESOURCE_MEMORY] += cluster->tracks_memory ? node->mem_mb : 0;
    }
    pool->scarcest = RESOURCE_CPUS;
    double most = 0;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        double used = 0;
        for (guint i = 0; capacity[resource] > 0 && i < pool->stays->len; i++) {
            const Stay *stay = pool->stays->pdata[i];
            used += stay->amounts[resource] * (double)stay->job->run_s / capacity[resource];
        }
        pool->scarcest = used > most ? resource : pool->scarcest;
        most = MAX(most, used);
    }
    pool->of_node = MAX(1, capacity[pool->scarcest]) / MAX(1, pool->node_count);
}

static gboolean are_alike(const Node *a, const Node *b)
{
    return a->cpus == b->cpus && a->gpus == b->gpus &&
           (a->gpus == 0 || node_gpu_type(a, 0) == node_gpu_type(b, 0));
}

/* They are the middle ones of each kind, since a what-if that removes nodes is likely to take the first or
 * the last, and would then take nodes that are away already. */
Bitset *pool_pick_nodes(const Pool *pool, const GpusimCluster *cluster, guint count)
{
    Bitset *picked = bitset_new(cluster->node_count);
    guint seen = 0;
    guint taken = 0;
    for (guint first = bitset_next(pool->nodes, cluster->node_count, 0), after = first;
         first < cluster->node_count; first = after) {
        guint alike = 0;
        for (; after < cluster->node_count && are_alike(&cluster->nodes[first], &cluster->nodes[after]);
             alike++)
            after = bitset_next(pool->nodes, cluster->node_count, after + 1);
        seen += alike;
        guint due = (guint)(((guint64)seen * count + pool->node_count / 2) / pool->node_count) - taken;
        guint skipped = (alike - due) / 2;
        for (guint place = 0, node = first; place < skipped + due;
             place++, node = bitset_next(pool->nodes, cluster->node_count, node + 1))
            if (place >= skipped)
                bitset_add(picked, node);
        taken += due;
    }
    return picked;
}
