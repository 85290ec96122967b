#include "analysis/maintenance/cost.h"

#include "base/duration.h"

#include <gpusim/census.h>

/* The cluster has caught up when it owes no more than this share of the most work that it owed. */
static const double least_owed_share = 0.05;

/* What sums of fractions leave of 0. */
static const double rounding = 1e-6;

enum {
    WAITING,
    GPUS,
    CPUS,
    QUANTITIES
};

static const char *const quantities[] = {[WAITING] = "waiting", [GPUS] = "gpus", [CPUS] = "cpus"};

/* How much more of a quantity there is with the stop than without, in each of `count` equal parts of a time,
 * in job-hours, GPU-hours or CPU-hours. */
static void find_excess(const GpusimSchedule *without, const GpusimSchedule *with, int quantity,
                        TimeRange time, double *excess, guint count)
{
    g_autofree double *usual = g_new0(double, count);
    gpusim_schedule_get_series(without, quantities[quantity], time.from, time.to, usual, count);
    gpusim_schedule_get_series(with, quantities[quantity], time.from, time.to, excess, count);
    for (guint i = 0; i < count; i++)
        excess[i] = (excess[i] - usual[i]) * (double)(time.to - time.from) / count / HOUR_S;
}

/* GPU-hours and CPU-hours together, as hours of the whole cluster. */
static double work_of(const GpusimClusterInfo *cluster, double gpu_hours, double cpu_hours)
{
    return gpu_hours / (double)MAX(1, cluster->gpus) + cpu_hours / (double)MAX(1, cluster->cpus);
}

/* An empty queue is not enough, since jobs that started late still hold nodes that others will want. So the
 * work that was put off must be done too, or be gone: the jobs that an outage kills may never come back. */
static void follow_recovery(Cost *cost, const GpusimSchedule *without, const GpusimSchedule *with,
                            TimeRange after)
{
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(with->cluster, &cluster);
    guint hours = (guint)((after.to - after.from) / HOUR_S);
    g_autofree double *series = g_new0(double, (gsize)hours *(QUANTITIES + 1));
    double *excess[QUANTITIES];
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        excess[quantity] = series + (gsize)quantity * hours;
        find_excess(without, with, quantity, after, excess[quantity], hours);
    }
    double *queue = series + (gsize)QUANTITIES * hours;
    gpusim_schedule_get_series(with, quantities[WAITING], after.from, after.to, queue, hours);

    double owed = work_of(&cluster, cost->drain_gpu_hours + cost->stop_gpu_hours,
                          cost->drain_cpu_hours + cost->stop_cpu_hours);
    double most_owed = 0;
    for (guint hour = 0; hour < hours; hour++) {
        double repaid = work_of(&cluster, excess[GPUS][hour], excess[CPUS][hour]);
        most_owed = MAX(most_owed, owed);
        gboolean owes_nothing = owed <= least_owed_share * most_owed + rounding ||
                                (queue[hour] <= rounding && repaid <= rounding);
        cost->has_recovered = owes_nothing && excess[WAITING][hour] <= rounding;
        if (cost->has_recovered)
            return;
        owed -= repaid;
        cost->extra_wait_hours += excess[WAITING][hour];
        cost->recovery_s += HOUR_S;
    }
}

static double count_killed(const GpusimSchedule *schedule)
{
    double count = 0;
    for (guint i = 0; i < schedule->trace->jobs->len; i++)
        count += schedule->runs[i].lost_node;
    return count;
}

Cost measure_cost(const GpusimSchedule *without, const GpusimSchedule *with, gint64 since, TimeRange stop,
                  gint64 horizon_s)
{
    double before[QUANTITIES] = {0};
    double during[QUANTITIES] = {0};
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        if (since < stop.from)
            find_excess(without, with, quantity, (TimeRange){since, stop.from}, &before[quantity], 1);
        find_excess(without, with, quantity, stop, &during[quantity], 1);
    }
    Cost cost = {.extra_wait_hours = before[WAITING] + during[WAITING],
                 .drain_gpu_hours = -before[GPUS],
                 .drain_cpu_hours = -before[CPUS],
                 .stop_gpu_hours = -during[GPUS],
                 .stop_cpu_hours = -during[CPUS],
                 .jobs_killed = MAX(0, count_killed(with) - count_killed(without))};
    follow_recovery(&cost, without, with, (TimeRange){stop.to, stop.to + horizon_s});
    return cost;
}
