#include "analysis/advice/bottleneck.h"

#include "analysis/waits.h"
#include "model/record.h"

#include <string.h>

/* Another pool is worth naming if it has this share of the jobs, and they wait this many times less. */
#define LEAST_SHARE_OF_JOBS 0.02
#define LEAST_CONTRAST 3

static void pool_free(gpointer data)
{
    Pool *pool = data;
    g_free(pool->name);
    g_free(pool->nodes);
    g_free(pool);
}

static gboolean is_in_pool(const Pool *pool, const Node *node, guint32 device)
{
    return node_gpu_type(node, device) == pool->gpu_type;
}

gint32 pool_count_on(const Pool *pool, const Node *node)
{
    gint32 count = 0;
    for (guint i = 0; i < node->group_count; i++)
        count += node->groups[i].type == pool->gpu_type ? node->groups[i].count : 0;
    return node->down ? 0 : pool->is_of_gpus ? count : node->cpus - node->system_cpus;
}

static gboolean is_same_kind(const Pool *a, const Pool *b)
{
    return a->is_of_gpus == b->is_of_gpus && a->gpu_type == b->gpu_type;
}

/* `wanted` has its kind and its partition. */
static Pool *find_or_add_pool(GPtrArray *pools, const GpusimCluster *cluster, Pool wanted)
{
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    BITSET_FOREACH (node, cluster->partitions[wanted.partition].nodes, cluster->node_count)
        if (pool_count_on(&wanted, &cluster->nodes[node]) > 0)
            bitset_add(nodes, node);
    for (guint i = 0; i < pools->len; i++) {
        Pool *pool = pools->pdata[i];
        if (is_same_kind(pool, &wanted) &&
            memcmp(pool->nodes, nodes, bitset_words(cluster->node_count) * sizeof *nodes) == 0)
            return pool;
    }
    Pool *pool = g_new(Pool, 1);
    *pool = wanted;
    pool->nodes = g_steal_pointer(&nodes);
    g_ptr_array_add(pools, pool);
    return pool;
}

/* A job belongs to the pool of its first GPU, or else to that of its partition's CPUs. */
static Pool kind_of_run(const GpusimSchedule *schedule, const Run *run)
{
    Pool kind = {.partition = (guint)run->partition};
    FOREACH_SITE (site, schedule, run)
        if (site->gpus > 0 && !kind.is_of_gpus) {
            kind.is_of_gpus = TRUE;
            kind.gpu_type = node_gpu_type(&schedule->cluster->nodes[site->node], site->devices[0]);
        }
    return kind;
}

static gboolean is_placed(const Run *run)
{
    return run_started(run) && run->sites != 0 && run->partition >= 0;
}

/* Returns each job's pool, or NULL if its wait does not count. The caller frees the array. */
static const Pool **sort_jobs(GPtrArray *pools, const GpusimSchedule *schedule)
{
    const Pool **of_job = g_new0(const Pool *, schedule->trace->jobs->len + 1);
    gsize kinds = 1 + (gsize)names_count(schedule->cluster->gpu_types);
    g_autofree Pool **known = g_new0(Pool *, kinds * schedule->cluster->partition_count);
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        if (!is_placed(&schedule->runs[i]) || !job_is_measured(schedule, i))
            continue;
        Pool kind = kind_of_run(schedule, &schedule->runs[i]);
        Pool **pool = &known[kinds * kind.partition + (kind.is_of_gpus ? 1 + kind.gpu_type : 0)];
        if (*pool == NULL)
            *pool = find_or_add_pool(pools, schedule->cluster, kind);
        (*pool)->jobs++;
        (*pool)->waited_s += service_of(schedule, i, UNTIL_START).wait_s;
        of_job[i] = *pool;
    }
    return of_job;
}

/* The partition is named only where the kind does not tell the pool from others. */
static char *name_pool(const Pool *pool, const GPtrArray *pools, const GpusimCluster *cluster)
{
    guint alike = 0;
    for (guint i = 0; i < pools->len; i++)
        alike += is_same_kind(pools->pdata[i], pool);
    const char *type = pool->is_of_gpus ? names_text(cluster->gpu_types, pool->gpu_type) : "";
    g_autofree char *name =
        g_strconcat(type, *type != '\0' ? " " : "", pool->is_of_gpus ? "GPUs" : "CPUs",
                    alike > 1 ? " of the partition " : NULL, cluster->partitions[pool->partition].name, NULL);
    return g_utf8_make_valid(name, -1);
}

static double count_held(const Pool *pool, const GpusimSchedule *schedule, const Run *run)
{
    double held = 0;
    FOREACH_SITE (site, schedule, run) {
        if (!bitset_has(pool->nodes, site->node))
            continue;
        held += pool->is_of_gpus ? 0 : (double)run->cpus / run->nodes;
        for (guint32 i = 0; pool->is_of_gpus && i < site->gpus; i++)
            held += is_in_pool(pool, &schedule->cluster->nodes[site->node], site->devices[i]);
    }
    return held;
}

/* The share of the pool that is in use, as a mean over the time that each of its jobs waits. */
static double find_busy_share(const Pool *pool, const GpusimSchedule *schedule, const Pool *const *of_job)
{
    guint jobs = schedule->trace->jobs->len;
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    for (guint i = 0; i < jobs; i++) { /* the subject of a wait is `jobs` */
        const Run *run = &schedule->runs[i];
        if (is_placed(run) && count_held(pool, schedule, run) > 0)
            events_add_span(events, i, run->start, run->end);
        if (of_job[i] == pool)
            events_add_span(events, jobs, run->eligible, run->start);
    }
    events_sort(events);
    double size = 0;
    BITSET_FOREACH (node, pool->nodes, schedule->cluster->node_count)
        size += pool_count_on(pool, &schedule->cluster->nodes[node]);
    double held = 0;
    double waiting = 0;
    double waited_s = 0;
    double busy_s = 0;
    for (guint i = 0; i + 1 < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        double sign = event->kind == JOB_STARTS ? 1 : -1;
        if (event->subject == jobs)
            waiting += sign;
        else
            held += sign * count_held(pool, schedule, &schedule->runs[event->subject]);
        double seconds = waiting * (double)(event[1].time - event->time);
        waited_s += seconds;
        busy_s += seconds * MIN(1, held / MAX(1, size));
    }
    return waited_s > 0 ? busy_s / waited_s : 0;
}

static const Pool *find_easiest(const GPtrArray *pools, const Pool *tightest, double all_jobs)
{
    const Pool *easiest = NULL;
    double bound_s = tightest->waited_s / tightest->jobs / LEAST_CONTRAST;
    for (guint i = 0; i < pools->len; i++) {
        const Pool *pool = pools->pdata[i];
        if (pool->jobs >= LEAST_SHARE_OF_JOBS * all_jobs && pool->waited_s / pool->jobs < bound_s) {
            easiest = pool;
            bound_s = pool->waited_s / pool->jobs;
        }
    }
    return easiest;
}

void bottleneck_init(Bottleneck *bottleneck, const GpusimSchedule *schedule)
{
    GPtrArray *pools = g_ptr_array_new_with_free_func(pool_free);
    g_autofree const Pool **of_job = sort_jobs(pools, schedule);
    const Pool *tightest = NULL;
    double jobs = 0;
    double waited_s = 0;
    for (guint i = 0; i < pools->len; i++) {
        Pool *pool = pools->pdata[i];
        pool->name = name_pool(pool, pools, schedule->cluster);
        jobs += pool->jobs;
        waited_s += pool->waited_s;
        tightest = pool->waited_s > (tightest != NULL ? tightest->waited_s : 0) ? pool : tightest;
    }
    *bottleneck = (Bottleneck){.pools = pools};
    if (tightest != NULL)
        *bottleneck =
            (Bottleneck){pools, tightest, find_easiest(pools, tightest, jobs), tightest->waited_s / waited_s,
                         find_busy_share(tightest, schedule, of_job)};
}

void bottleneck_clear(Bottleneck *bottleneck)
{
    g_clear_pointer(&bottleneck->pools, g_ptr_array_unref);
}
