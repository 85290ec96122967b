/* A made-up workload with the traits of real GPU traces: most jobs are small and short while a few long
 * ones hold most of the time, a few users submit most, work comes in bursts and by day, and limits are
 * round numbers well above the run times. */
#include "base/duration.h"
#include "base/quantity.h"
#include "base/sized.h"
#include "base/words.h"
#include "model/cluster.h"

#include <gpusim/generate.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum {
    FIRST_DAY = 1736121600, /* Monday 2025-01-06 */
    MOST_JOBS = 10000000,
    SAMPLE_JOBS = 100000, /* from which the whole can be foreseen */
    USERS = 48,
    ACCOUNTS = 8,
    LARGEST_SWEEP = 24,
};

static const gint64 usual_limits_s[] = {1800, 3600, 7200, 14400, 28800, 43200, 86400, 172800, 259200};

/* Alike nodes of one partition, seen as so many units: GPUs of one type, or CPUs where there are none. */
typedef struct {
    const Partition *partition;
    const Node *node;
    Name type;
    gint64 nodes, node_units;
    double work_s; /* how long the jobs drawn so far would keep it full */
} Pool;

/* Jobs that one user submits together. */
typedef struct {
    const Pool *pool;
    gint64 submit, limit_s;
    gint64 nodes, cpus, mem_mb, gpus;
    guint user, priority;
    guint count;
    gint32 run_s[LARGEST_SWEEP];
} Burst;

static gint64 usable_cpus(const Node *node)
{
    return node->cpus - node->system_cpus;
}

static void add_to_pool(GArray *pools, const Partition *partition, const Node *node, Name type, gint64 units)
{
    for (guint i = 0; i < pools->len; i++) {
        Pool *pool = &g_array_index(pools, Pool, i);
        if (pool->partition == partition && pool->type == type && pool->node_units == units &&
            pool->node->gpus == node->gpus && usable_cpus(pool->node) == usable_cpus(node) &&
            pool->node->mem_mb - pool->node->system_mem_mb == node->mem_mb - node->system_mem_mb) {
            pool->nodes++;
            return;
        }
    }
    Pool pool = {partition, node, type, 1, units, 0};
    g_array_append_val(pools, pool);
}

/* Each node gets its work through one partition: the default, or else the first that has it. */
static GArray *find_pools(const GpusimCluster *cluster)
{
    GArray *pools = g_array_new(FALSE, FALSE, sizeof(Pool));
    for (guint n = 0; n < cluster->node_count; n++) {
        const Node *node = &cluster->nodes[n];
        const Partition *home = NULL;
        for (guint p = 0; p < cluster->partition_count; p++) {
            const Partition *partition = &cluster->partitions[p];
            if (partition->up && partition->min_nodes <= 1 && partition->max_nodes >= 1 &&
                partition->max_limit_s > 0 && bitset_has(partition->nodes, n) &&
                (home == NULL || p == cluster->default_partition))
                home = partition;
        }
        if (home == NULL || node->down || usable_cpus(node) == 0)
            continue;
        for (guint g = 0; g < node->group_count; g++)
            add_to_pool(pools, home, node, node->groups[g].type, node->groups[g].count);
        if (node->gpus == 0)
            add_to_pool(pools, home, node, 0, usable_cpus(node));
    }
    return pools;
}

/* A power of two, each about a third as likely as the one before. */
static gint64 draw_units(gsl_rng *rng, const Pool *pool)
{
    gint64 most = pool->node_units * MAX(1, MIN(pool->nodes / 3, pool->partition->max_nodes));
    gint64 units = pool->node->gpus > 0 ? 1 : MAX(1, pool->node_units / 8);
    while (2 * units <= most && gsl_ran_bernoulli(rng, 0.38))
        units *= 2;
    return units > pool->node_units ? units / pool->node_units * pool->node_units : units;
}

static void draw_request(gsl_rng *rng, Burst *burst, gint64 units)
{
    const Pool *pool = burst->pool;
    const Node *node = pool->node;
    burst->nodes = divide_up(units, pool->node_units);
    burst->gpus = node->gpus > 0 ? units : 0;

    /* Of each node, the part that matches its GPUs, or a half or a quarter of that. */
    gint64 node_units = units / burst->nodes;
    gint64 whole = node->gpus > 0 ? node->gpus : pool->node_units;
    gint64 cpus =
        node->gpus > 0 ? usable_cpus(node) * node_units / whole >> gsl_rng_uniform_int(rng, 3) : node_units;
    gint64 mem_mb =
        (gint64)(node->mem_mb - node->system_mem_mb) * node_units / whole >> gsl_rng_uniform_int(rng, 3);
    cpus = MAX(1, cpus);
    MemoryRule most = pool->partition->max_mem;
    if (most.mb > 0)
        mem_mb = MIN(mem_mb, most.per_cpu ? most.mb * cpus : most.mb);
    burst->cpus = burst->nodes * cpus;
    burst->mem_mb = burst->nodes * (mem_mb > 1024 ? mem_mb / 1024 * 1024 : mem_mb);
}

static Burst draw_burst(gsl_rng *rng, Pool *pool, gint64 jobs_left)
{
    Burst burst = {.pool = pool};
    gint64 units = draw_units(rng, pool);
    draw_request(rng, &burst, units);
    burst.user = (guint)(USERS * pow(gsl_rng_uniform(rng), 2.5));
    burst.priority = 100 * (1 + gsl_ran_binomial(rng, 0.15, 2));
    double sweep = burst.gpus > 1 ? 1 : gsl_ran_pareto(rng, 1.3, 1);
    burst.count = (guint)MIN(sweep, (double)MIN(jobs_left, LARGEST_SWEEP));

    double typical_s = gsl_ran_lognormal(rng, log(1.5 * HOUR_S), 1.5);
    double asked_s = typical_s * gsl_ran_flat(rng, 1.2, 5);
    for (gsize i = 0; i < G_N_ELEMENTS(usual_limits_s) && (double)burst.limit_s < asked_s; i++)
        burst.limit_s = usual_limits_s[i];
    burst.limit_s = MIN(burst.limit_s, pool->partition->max_limit_s);
    for (guint i = 0; i < burst.count; i++) {
        gboolean fails_early = (gboolean)gsl_ran_bernoulli(rng, 0.12);
        double run_s = fails_early ? gsl_ran_flat(rng, 5, 120) : typical_s * gsl_ran_flat(rng, 0.6, 1.4);
        burst.run_s[i] = (gint32)MIN(1 + run_s, (double)burst.limit_s);
        pool->work_s += (double)units * burst.run_s[i] / (double)(pool->nodes * pool->node_units);
    }
    return burst;
}

/* Most work arrives by day and on weekdays. */
static gint64 draw_submit(gsl_rng *rng, double span_s)
{
    for (;;) {
        gint64 at = (gint64)gsl_ran_flat(rng, 0, span_s);
        gint64 hour = at % DAY_S / HOUR_S;
        if (gsl_ran_bernoulli(rng, (hour >= 9 && hour < 19 ? 1 : 0.4) * (at / DAY_S % 7 < 5 ? 1 : 0.5)))
            return FIRST_DAY + at;
    }
}

static Pool *least_loaded(GArray *pools)
{
    Pool *least = &g_array_index(pools, Pool, 0);
    for (guint i = 1; i < pools->len; i++)
        if (g_array_index(pools, Pool, i).work_s < least->work_s)
            least = &g_array_index(pools, Pool, i);
    return least;
}

/* How long the jobs drawn so far would keep all GPUs busy, or all CPUs if there are no GPUs. */
static double drawn_work_s(const GArray *pools)
{
    double work[2] = {0};
    double units[2] = {0};
    for (guint i = 0; i < pools->len; i++) {
        const Pool *pool = &g_array_index(pools, Pool, i);
        units[pool->node->gpus > 0] += (double)(pool->nodes * pool->node_units);
        work[pool->node->gpus > 0] += (double)(pool->nodes * pool->node_units) * pool->work_s;
    }
    return units[1] > 0 ? work[1] / units[1] : work[0] / units[0];
}

static int compare_submits(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Burst *)a)->submit, ((const Burst *)b)->submit);
}

/* One that the partition allows. The caller frees it. */
static char *account_of(const Burst *burst)
{
    const char *allowed = burst->pool->partition->accounts.allow;
    if (allowed == NULL || *allowed == '\0')
        return g_strdup_printf("lab%u", burst->user % ACCOUNTS + 1);
    g_auto(GStrv) names = g_strsplit(allowed, ",", -1);
    return g_strdup(names[burst->user % g_strv_length(names)]);
}

static void write_burst(const GpusimCluster *cluster, const Burst *burst, guint *job_id, GString *csv)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(burst->submit);
    g_autofree char *submit = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *account = account_of(burst);
    for (guint i = 0; i < burst->count; i++)
        g_string_append_printf(csv, "%u,%s,%d,%d,%d,%d,%" G_GINT64_FORMAT ",%d,%s,user%02u,%s,%s,%u\n",
                               ++*job_id, submit, burst->run_s[i], (int)burst->limit_s, (int)burst->nodes,
                               (int)burst->cpus, burst->mem_mb, (int)burst->gpus,
                               names_text(cluster->gpu_types, burst->pool->type), burst->user + 1, account,
                               burst->pool->partition->name, burst->priority);
}

/* Whether the whole will be far over the limits, going by the jobs drawn so far. */
static gboolean is_out_of_reach(const GArray *pools, const GpusimWorkload *workload, gint64 drawn)
{
    if (drawn < SAMPLE_JOBS)
        return FALSE;
    double gap_s = drawn_work_s(pools) / workload->load / (double)drawn;
    double jobs = workload->jobs > 0 ? (double)workload->jobs : workload->days * DAY_S / gap_s;
    return jobs > 1.1 * MOST_JOBS || jobs * gap_s > 1.1 * (double)MAX_DURATION_S;
}

static gboolean draw_bursts(GArray *pools, const GpusimWorkload *workload, GArray *bursts, GError **error)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, workload->seed);
    gint64 most = workload->jobs > 0 ? workload->jobs : MOST_JOBS;
    gint64 left = most;
    gboolean too_much = FALSE;
    while (left > 0 && !too_much &&
           (workload->jobs > 0 || drawn_work_s(pools) < workload->days * DAY_S * workload->load)) {
        Burst burst = draw_burst(rng, least_loaded(pools), left);
        left -= burst.count;
        g_array_append_val(bursts, burst);
        too_much = is_out_of_reach(pools, workload, most - left);
    }
    double span_s = drawn_work_s(pools) / workload->load;
    too_much |= span_s >= (double)MAX_DURATION_S || (left == 0 && workload->jobs == 0);
    for (guint i = 0; i < bursts->len && !too_much; i++)
        g_array_index(bursts, Burst, i).submit = draw_submit(rng, span_s);
    g_array_sort(bursts, compare_submits);
    gsl_rng_free(rng);
    return !too_much ||
           fail(error, "that takes more than %d jobs or 100 years; ask for fewer jobs or days", MOST_JOBS);
}

char *gpusim_generate(const GpusimCluster *cluster, const GpusimWorkload *workload, GError **error)
{
    GpusimWorkload wanted = {.size = sizeof wanted};
    sized_copy(&wanted, workload);
    g_autoptr(GArray) pools = find_pools(cluster);
    g_autoptr(GArray) bursts = g_array_new(FALSE, FALSE, sizeof(Burst));
    const char *fault = NULL;
    if (!(wanted.load >= 0.001 && wanted.load <= 100))
        fault = "the load must be between 0.001 and 100, such as 0.8";
    else if (wanted.jobs < 0 || wanted.jobs > MOST_JOBS || (wanted.jobs == 0 && !(wanted.days > 0)))
        fault = "ask for 1 to 10000000 jobs, or for a number of days above 0";
    else if (pools->len == 0)
        fault = "no node of the cluster is up and in a partition that takes one-node jobs";
    if (fault != NULL)
        set_input_error(error, "%s", fault);
    if (fault != NULL || !draw_bursts(pools, &wanted, bursts, error))
        return NULL;

    GString *csv = g_string_new(
        "job_id,submit,runtime,time_limit,nodes,cpus,mem,gpus,gpu_type,user,account,partition,priority\n");
    guint job_id = 0;
    for (guint i = 0; i < bursts->len; i++)
        write_burst(cluster, &g_array_index(bursts, Burst, i), &job_id, csv);
    return g_string_free(csv, FALSE);
}
