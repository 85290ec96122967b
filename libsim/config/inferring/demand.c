/* A cluster from demand alone: for each GPU type, and for jobs without GPUs, enough alike nodes. */
#include "config/inferring/infer.h"

#include "base/quantity.h"
#include "model/cluster.h"

#include <math.h>

enum {
    CPUS,
    MEMORY,
    GPUS,
    MEASURES
};

enum {
    USUAL_NODE_CPUS = 64,
    USUAL_NODE_GPUS = 8
};

/* The share of a made-up cluster that the trace keeps busy. */
static const double target_load = 0.8;

typedef struct {
    Name type;
    gboolean has_gpus;
    gint64 widest;             /* nodes of one job */
    gint64 per_node[MEASURES]; /* the most that one job needs of a node */
    double work[MEASURES];     /* amount x seconds */
    GArray *use[MEASURES];
} Pool;

static void pool_clear(gpointer data)
{
    for (int m = 0; m < MEASURES; m++)
        g_array_unref(((Pool *)data)->use[m]);
}

static Pool *find_pool(GArray *pools, gboolean has_gpus, Name type)
{
    for (guint i = 0; i < pools->len; i++) {
        Pool *pool = &g_array_index(pools, Pool, i);
        if (pool->has_gpus == has_gpus && pool->type == type)
            return pool;
    }
    Pool pool = {.type = type, .has_gpus = has_gpus};
    for (int m = 0; m < MEASURES; m++)
        pool.use[m] = g_array_new(FALSE, FALSE, sizeof(Change));
    g_array_append_val(pools, pool);
    return &g_array_index(pools, Pool, pools->len - 1);
}

static void add_job(GArray *pools, const GpusimTrace *trace, const Job *job)
{
    Totals held = request_held(trace_request(trace, job));
    gint64 amounts[MEASURES] = {MAX(1, held.cpus), held.mem_mb, count_gpus(held.gpus)};
    gint64 nodes = held.nodes;
    if (nodes == 0)
        nodes = amounts[GPUS] > 0 ? divide_up(amounts[GPUS], USUAL_NODE_GPUS)
                                  : divide_up(amounts[CPUS], USUAL_NODE_CPUS);

    Pool *pool = find_pool(pools, amounts[GPUS] > 0, held.gpus[0].type);
    pool->widest = MAX(pool->widest, nodes);
    for (int m = 0; m < MEASURES; m++) {
        pool->per_node[m] = MAX(pool->per_node[m], divide_up(amounts[m], nodes));
        pool->work[m] += (double)amounts[m] * (double)job->run_s;
        if (job->start != GPUSIM_NO_TIME)
            add_recorded_use(pool->use[m], job, amounts[m]);
    }
}

/* GPUs set the number of nodes, or CPUs where there are none; the rest is made large enough. */
static void write_pool(const GpusimTrace *trace, Pool *pool, guint number, double span_s, GString *conf)
{
    gint64 needed[MEASURES];
    for (int m = 0; m < MEASURES; m++)
        needed[m] = span_s > 0 ? (gint64)MIN(ceil(pool->work[m] / span_s / target_load), (double)MAX_MEM_MB)
                               : peak_use(pool->use[m]);
    int scarce = pool->has_gpus ? GPUS : CPUS;
    gint64 nodes = MAX(pool->widest, divide_up(needed[scarce], pool->per_node[scarce]));
    gint64 size[MEASURES];
    for (int m = 0; m < MEASURES; m++) {
        gint64 spare = m != scarce && span_s > 0 ? 2 : 1;
        size[m] = MAX(pool->per_node[m], spare * divide_up(needed[m], nodes));
    }
    size[CPUS] = MAX(size[CPUS], size[GPUS]);

    if (pool->has_gpus) {
        g_string_append_printf(conf, "NodeName=gpu%u-[1-%" G_GINT64_FORMAT "] Gres=\"", number, nodes);
        append_gpus(conf, trace_text(trace, pool->type), size[GPUS]);
        g_string_append_c(conf, '"');
    } else {
        g_string_append_printf(conf, "NodeName=cpu[1-%" G_GINT64_FORMAT "] Weight=0", nodes);
    }
    g_string_append_printf(conf, " CPUs=%" G_GINT64_FORMAT " RealMemory=%" G_GINT64_FORMAT "\n", size[CPUS],
                           MIN(size[MEMORY], MAX_NODE_MEM_MB));
}

void infer_from_demand(const GpusimTrace *trace, gboolean from_peak, GString *conf)
{
    g_autoptr(GArray) pools = g_array_new(FALSE, FALSE, sizeof(Pool));
    g_array_set_clear_func(pools, pool_clear);
    guint count = trace->jobs->len;
    gint64 span_s = 1;
    for (guint i = 0; i < count; i++) {
        const Job *job = trace_job(trace, i);
        if (job->fate != FATE_REFUSED)
            add_job(pools, trace, job);
        span_s = MAX(span_s, MAX(job->run_s, job->submit - trace_job(trace, trace->by_submit[0])->submit));
    }
    if (pools->len == 0)
        g_string_append(conf, "NodeName=cpu1 CPUs=1");
    for (guint i = 0, gpu_pools = 0; i < pools->len; i++) {
        Pool *pool = &g_array_index(pools, Pool, i);
        gpu_pools += (guint)pool->has_gpus;
        write_pool(trace, pool, gpu_pools, from_peak ? 0 : (double)span_s, conf);
    }
}
