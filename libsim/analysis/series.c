/* What charts are drawn from: quantities over time, and the spread of waits. */
#include "analysis/summary.h"

#include <gpusim/census.h>
#include <string.h>

/* A stretch of time in equal parts, each with the mean of some quantity. */
typedef struct {
    gint64 from, to;
    double *means;
    guint count;
    double *steps; /* by how much what covers a part whole is more than in the part before */
} Series;

static void series_add(const Series *series, gint64 from, gint64 to, double amount)
{
    if (MAX(from, series->from) >= MIN(to, series->to) || series->count == 0)
        return;
    double parts_per_s = series->count / (double)(series->to - series->from);
    double first = (double)(MAX(from, series->from) - series->from) * parts_per_s;
    double end = (double)(MIN(to, series->to) - series->from) * parts_per_s;
    guint first_part = MIN((guint)first, series->count - 1);
    guint last_part = MIN((guint)end, series->count - 1);
    series->means[first_part] += amount * (MIN(end, first_part + 1) - first);
    if (last_part == first_part)
        return;
    series->means[last_part] += amount * (end - last_part);
    series->steps[first_part + 1] += amount;
    series->steps[last_part] -= amount;
}

static void series_add_spells(const Series *series, const GArray *spells, double sign)
{
    for (guint i = 0; i < spells->len; i++) {
        const Spell *spell = &g_array_index(spells, Spell, i);
        series_add(series, spell->from, spell->to, sign * (double)spell->count);
    }
}

static void add_gpus(const Series *series, const Run *run, G_GNUC_UNUSED const Job *job)
{
    if (run_started(run))
        series_add(series, run->start, run->end, run->gpus);
}

static void add_cpus(const Series *series, const Run *run, G_GNUC_UNUSED const Job *job)
{
    if (run_started(run))
        series_add(series, run->start, run->end, run->cpus);
}

static void add_waiting(const Series *series, const Run *run, const Job *job)
{
    gint64 until = run_started(run)                  ? run->start
                   : run->state == RUN_CANCELLED     ? job->end
                   : run->state == RUN_NEVER_STARTED ? series->to
                                                     : GPUSIM_NO_TIME;
    if (run->eligible != GPUSIM_NO_TIME)
        series_add(series, run->eligible, until, 1);
}

static gboolean add_runs(const Series *series, const GpusimSchedule *schedule, const char *quantity)
{
    static const struct {
        const char *name;
        void (*add)(const Series *series, const Run *run, const Job *job);
    } quantities[] = {{"gpus", add_gpus}, {"cpus", add_cpus}, {"waiting", add_waiting}};
    for (gsize row = 0; row < G_N_ELEMENTS(quantities); row++) {
        if (strcmp(quantities[row].name, quantity) != 0)
            continue;
        for (guint i = 0; i < schedule->trace->jobs->len; i++)
            for (const Run *run = &schedule->runs[i]; run != NULL; run = schedule_earlier_run(schedule, run))
                quantities[row].add(series, run, trace_job(schedule->trace, i));
        return TRUE;
    }
    return FALSE;
}

/* Unlike the runs, the tallies count a shared GPU once. */
static void add_gpus_not_idle(const Series *series, const GpusimSchedule *schedule)
{
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(schedule->cluster, &cluster);
    series_add(series, schedule->tallies->from, schedule->tallies->to, (double)cluster.gpus);
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        series_add_spells(series, schedule->tallies->idle[cause], -1);
}

static gboolean add_quantity(const Series *series, const GpusimSchedule *schedule, const char *quantity)
{
    if (schedule->tallies != NULL && strcmp(quantity, "gpus") == 0) {
        add_gpus_not_idle(series, schedule);
        return TRUE;
    }
    for (int cause = 0; cause < IDLE_CAUSES && schedule->tallies != NULL; cause++)
        if (strcmp(quantity, idle_cause_names[cause]) == 0) {
            series_add_spells(series, schedule->tallies->idle[cause], 1);
            return TRUE;
        }
    return add_runs(series, schedule, quantity);
}

gboolean gpusim_schedule_get_series(const GpusimSchedule *schedule, const char *quantity, gint64 from,
                                    gint64 to, double *means, guint count)
{
    g_autofree double *steps = g_new0(double, count);
    Series series = {from, to, memset(means, 0, count * sizeof *means), count, steps};
    gboolean is_known = add_quantity(&series, schedule, quantity);
    double whole = 0;
    for (guint part = 0; part < count; part++) {
        whole += steps[part];
        means[part] = MAX(0, means[part] + whole);
    }
    return is_known;
}

gsize gpusim_schedule_get_wait_shares(const GpusimSchedule *schedule, const GpusimSchedule *const *others,
                                      const double *bounds, double *shares, guint count)
{
    gsize jobs = 0;
    memset(shares, 0, count * sizeof *shares);
    for (guint job = 0; job < schedule->trace->jobs->len; job++) {
        gboolean counts = job_is_measured(schedule, job);
        for (const GpusimSchedule *const *other = others; counts && *other != NULL; other++)
            counts = job_is_measured(*other, job);
        if (!counts)
            continue;
        double wait_s = service_of(schedule, job, UNTIL_START).wait_s;
        guint bound = 0;
        while (bound < count && bounds[bound] < wait_s)
            bound++;
        if (bound < count)
            shares[bound]++;
        jobs++;
    }
    double within = 0;
    for (guint bound = 0; bound < count && jobs > 0; bound++) {
        within += shares[bound];
        shares[bound] = within / (double)jobs;
    }
    return jobs;
}
