#include "analysis/causes/history.h"

#include "analysis/causes/pools.h"
#include "base/duration.h"
#include "base/words.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

enum {
    SHORTEST_LAG_S = 4,
    LONGEST_LAG_S = 10 * MINUTE_S,
    /* Records are written by several clocks, so an end may follow the start that it made room for. */
    SKEW_S = 1,
};

/* The queue's length from a time on, and all waiting up to that time. */
typedef struct {
    gint64 time;
    double jobs, waited_s;
} QueueStep;

static void measure(Stay *stay, const GpusimTrace *trace, const Run *run)
{
    Totals held = request_held(trace_request(trace, stay->job));
    stay->amounts[RESOURCE_GPUS] = (double)count_gpus(held.gpus);
    stay->amounts[RESOURCE_JOBS] = 1;
    stay->amounts[RESOURCE_NODES] = held.nodes > 0 ? held.nodes : run->nodes;
    stay->amounts[RESOURCE_CPUS] = MAX(held.cpus, run->cpus);
    stay->amounts[RESOURCE_MEMORY] = (double)MAX(held.mem_mb, run->mem_mb);
}

static Stay find_stay(History *history, const GpusimSchedule *schedule, Record *record, guint index)
{
    const Job *job = trace_job(schedule->trace, index);
    const Run *run = &schedule->runs[index];
    Stay stay = {job,
                 run->eligible,
                 run->start,
                 run->end,
                 run->limit_s,
                 .first_node = history->nodes->len,
                 .partition =
                     run->partition >= 0 ? (guint)run->partition : schedule->cluster->default_partition};
    if (record != NULL) {
        const GArray *nodes = record_nodes(record, job->node_list);
        g_array_append_vals(history->nodes, nodes->data, nodes->len);
        stay.start = job->start;
        stay.end = record_end(record, job);
        /* The replay knows of dependencies, which Slurm's Eligible holds already. */
        stay.eligible = job->eligible == job->submit && request_depends(trace_request(schedule->trace, job))
                            ? job->start
                            : job->eligible;
    } else if (run->sites != 0) {
        FOREACH_SITE (site, schedule, run)
            g_array_append_val(history->nodes, site->node);
    }
    stay.ready = stay.eligible = CLAMP(stay.eligible, MIN(job->submit, stay.start), stay.start);
    stay.limit_s = CLAMP(stay.limit_s, 0, MAX_DURATION_S);
    stay.node_count = history->nodes->len - stay.first_node;
    measure(&stay, schedule->trace, run);
    return stay;
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Stay *)a)->start, ((const Stay *)b)->start);
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(Stay *const *)a)->end, (*(Stay *const *)b)->end);
}

static void gather_stays(History *history, const GpusimSchedule *schedule, Record *record)
{
    const GpusimTrace *trace = schedule->trace;
    GArray *stays = g_array_new(FALSE, FALSE, sizeof(Stay));
    for (guint i = 0; i < trace->jobs->len; i++) {
        guint index = trace->by_submit[i];
        if (trace_job(trace, index)->start == GPUSIM_NO_TIME ||
            (record == NULL && !run_started(&schedule->runs[index])))
            continue;
        Stay stay = find_stay(history, schedule, record, index);
        g_array_append_val(stays, stay);
        history->waited_s += (double)(stay.start - stay.eligible);
    }
    g_array_sort(stays, compare_starts);
    history->count = stays->len;
    history->stays = (Stay *)g_array_free(stays, FALSE);

    GPtrArray *by_end = g_ptr_array_sized_new(history->count);
    for (guint i = 0; i < history->count; i++)
        g_ptr_array_add(by_end, &history->stays[i]);
    g_ptr_array_sort(by_end, compare_ends);
    history->by_end = (Stay **)g_ptr_array_free(by_end, FALSE);
}

/* Takes the time from the latest end in a pool to each start of a job that was waiting at that end. */
static void find_lag(History *history)
{
    g_autoptr(GArray) lags = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree const Stay **latest = g_new0(const Stay *, history->pool_count);
    guint ended = 0;
    double mean_run_s = 0;
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++) {
        for (; ended < history->count && history->by_end[ended]->end <= stay->start + SKEW_S; ended++)
            if (history->by_end[ended]->start < stay->start)
                latest[history->by_end[ended]->pool] = history->by_end[ended];
        const Stay *before = latest[stay->pool];
        mean_run_s += (double)(stay->end - stay->start) / history->count;
        if (before != NULL && stay->eligible < before->end)
            g_array_append_vals(lags, &(double){(double)MAX(0, stay->start - before->end)}, 1);
    }
    double *sorted = (double *)lags->data;
    gsl_sort(sorted, 1, lags->len);
    double long_lag_s = 2 * gsl_stats_quantile_from_sorted_data(sorted, 1, lags->len, 0.75);
    history->lag_s = (gint64)CLAMP(MIN(long_lag_s, mean_run_s / 8), SHORTEST_LAG_S, LONGEST_LAG_S);
    history->usual_lag_s = (gint64)gsl_stats_median_from_sorted_data(sorted, 1, lags->len);
}

static void add_amounts(double *sums, const Stay *stay, double sign)
{
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        sums[resource] += sign * stay->amounts[resource];
}

Holding *history_find_holdings(const History *history, const guint *holders)
{
    guint last_holder = 0;
    for (guint i = 0; i < history->count; i++)
        last_holder = MAX(last_holder, holders[i]);
    g_autofree Holding *now = g_new0(Holding, last_holder + 1);
    Holding *holdings = g_new(Holding, history->count + 1);
    const Stay *stays = history->stays;
    Stay *const *by_end = history->by_end;
    for (guint i = 0, started = 0, ended = 0, forgotten = 0; i < history->count; i++) {
        gint64 time = stays[i].start;
        for (; started < history->count && stays[started].start <= time + SKEW_S; started++)
            add_amounts(now[holders[started]].held, &stays[started], 1);
        for (; ended < history->count && by_end[ended]->end <= time + SKEW_S; ended++) {
            add_amounts(now[holders[by_end[ended] - stays]].held, by_end[ended], -1);
            add_amounts(now[holders[by_end[ended] - stays]].freed, by_end[ended], 1);
        }
        for (; forgotten < ended && by_end[forgotten]->end < time - history->lag_s; forgotten++)
            add_amounts(now[holders[by_end[forgotten] - stays]].freed, by_end[forgotten], -1);
        holdings[i] = now[holders[i]];
    }
    return holdings;
}

static void find_use_of_pools(History *history, const GpusimCluster *cluster)
{
    g_autofree guint *pools = g_new(guint, history->count + 1);
    for (guint i = 0; i < history->count; i++)
        pools[i] = history->stays[i].pool;
    g_autofree Holding *holdings = history_find_holdings(history, pools);
    for (Pool *pool = history->pools; pool < history->pools + history->pool_count; pool++) {
        pool_find_scarcest(pool, cluster);
        for (guint i = 0; i < pool->stays->len; i++) {
            Stay *stay = pool->stays->pdata[i];
            stay->size = stay->amounts[pool->scarcest] / pool->of_node;
            stay->busy = holdings[stay - history->stays].held[pool->scarcest] / pool->of_node;
            stay->freed = holdings[stay - history->stays].freed[pool->scarcest] / pool->of_node;
            stay->usable = pool->node_count;
        }
    }
}

static int compare_steps(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const QueueStep *)a)->time, ((const QueueStep *)b)->time);
}

static GArray *find_queue_steps(const GPtrArray *stays)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(QueueStep));
    for (guint i = 0; i < stays->len; i++) {
        const Stay *stay = stays->pdata[i];
        if (stay->start > stay->eligible)
            g_array_append_vals(steps, (QueueStep[]){{stay->eligible, 1, 0}, {stay->start, -1, 0}}, 2);
    }
    g_array_sort(steps, compare_steps);
    for (guint i = 1; i < steps->len; i++) {
        QueueStep *step = &g_array_index(steps, QueueStep, i);
        step->waited_s = step[-1].waited_s + step[-1].jobs * (double)(step->time - step[-1].time);
        step->jobs += step[-1].jobs;
    }
    return steps;
}

static double waiting_until(const GArray *steps, gint64 time)
{
    guint after = 0;
    for (guint end = steps->len; after < end;) {
        guint middle = (after + end) / 2;
        if (g_array_index(steps, QueueStep, middle).time <= time)
            after = middle + 1;
        else
            end = middle;
    }
    const QueueStep *step = after > 0 ? &g_array_index(steps, QueueStep, after - 1) : NULL;
    return step != NULL ? step->waited_s + step->jobs * (double)(time - step->time) : 0;
}

double pool_waiting_s(const Pool *pool, gint64 from, gint64 until)
{
    return waiting_until(pool->waiting, until) - waiting_until(pool->waiting, from);
}

guint pool_first_start(const Pool *pool, gint64 time)
{
    guint first = 0;
    for (guint end = pool->stays->len; first < end;) {
        guint middle = (first + end) / 2;
        if (((const Stay *)pool->stays->pdata[middle])->start < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* A few jobs are submitted long before the rest, so the period begins when the first of them all starts. */
static TimeRange find_period(const History *history, const GpusimTrace *trace)
{
    if (history->count == 0)
        return (TimeRange){0, 1};
    gint64 from =
        MAX(replay_start(trace), trace->window_start == GPUSIM_NO_TIME ? history->stays[0].start : 0);
    return (TimeRange){from, MAX(from + 1, history->stays[history->count - 1].start)};
}

History *history_new(const GpusimSchedule *schedule, Record *record)
{
    History *history = g_new0(History, 1);
    history->nodes = g_array_new(FALSE, FALSE, sizeof(guint));
    gather_stays(history, schedule, record);
    history->period = find_period(history, schedule->trace);
    divide_into_pools(history, schedule);
    find_lag(history);
    find_use_of_pools(history, schedule->cluster);
    for (guint i = 0; i < history->pool_count; i++)
        history->pools[i].waiting = find_queue_steps(history->pools[i].stays);
    return history;
}

void history_free(History *history)
{
    for (Pool *pool = history->pools; pool < history->pools + history->pool_count; pool++) {
        g_free(pool->nodes);
        g_ptr_array_unref(pool->stays);
        g_array_unref(pool->waiting);
    }
    g_free(history->pools);
    g_array_unref(history->nodes);
    g_free(history->by_end);
    g_free(history->stays);
    g_free(history);
}

gboolean stay_fits_in(const Stay *stay, const Stay *other)
{
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (stay->amounts[resource] > other->amounts[resource])
            return FALSE;
    return stay->pool == other->pool && stay->limit_s <= other->limit_s;
}
