/* Sums up the tallies of a replay, and spreads them and the runs over time. */
#include "base/duration.h"
#include "model/schedule.h"

#include <gpusim/census.h>
#include <math.h>

static const char *const idle_names[IDLE_CAUSES] = {
    [IDLE_NO_DEMAND] = "idle.no_demand", [IDLE_HELD] = "idle.held",
    [IDLE_LIMIT] = "idle.limit",         [IDLE_STRANDED] = "idle.stranded",
    [IDLE_MISMATCH] = "idle.mismatch",   [IDLE_UNAVAILABLE] = "idle.unavailable",
};

/* A stretch of time in equal parts, each with the mean of some quantity. */
typedef struct {
    gint64 from, to;
    double *means;
    guint count;
} Series;

static void series_add(const Series *series, gint64 from, gint64 to, double amount)
{
    if (MAX(from, series->from) >= MIN(to, series->to))
        return;
    double parts_per_s = series->count / (double)(series->to - series->from);
    double first = (double)(MAX(from, series->from) - series->from) * parts_per_s;
    double end = (double)(MIN(to, series->to) - series->from) * parts_per_s;
    for (guint part = (guint)first; part < series->count && part < end; part++)
        series->means[part] += amount * (MIN(end, part + 1) - MAX(first, part));
}

static void series_add_spells(const Series *series, const GArray *spells, double sign)
{
    for (guint i = 0; i < spells->len; i++) {
        const Spell *spell = &g_array_index(spells, Spell, i);
        series_add(series, spell->from, spell->to, sign * (double)spell->count);
    }
}

static double count_gpus_of(const GpusimCluster *cluster)
{
    double gpus = 0;
    for (guint node = 0; node < cluster->node_count; node++)
        gpus += cluster->nodes[node].gpus;
    return gpus;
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
    series_add(series, schedule->tallies->from, schedule->tallies->to, count_gpus_of(schedule->cluster));
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        series_add_spells(series, schedule->tallies->idle[cause], -1);
    for (guint part = 0; part < series->count; part++)
        series->means[part] = MAX(0, series->means[part]);
}

gboolean gpusim_schedule_get_series(const GpusimSchedule *schedule, const char *quantity, gint64 from,
                                    gint64 to, double *means, guint count)
{
    Series series = {from, to, memset(means, 0, count * sizeof *means), count};
    if (schedule->tallies != NULL && strcmp(quantity, "gpus") == 0) {
        add_gpus_not_idle(&series, schedule);
        return TRUE;
    }
    for (int cause = 0; cause < IDLE_CAUSES && schedule->tallies != NULL; cause++)
        if (strcmp(quantity, idle_names[cause]) == 0) {
            series_add_spells(&series, schedule->tallies->idle[cause], 1);
            return TRUE;
        }
    return add_runs(&series, schedule, quantity);
}

typedef struct {
    char *name;
    double value;
} Figure;

struct GpusimCensus {
    GArray *figures;
    gint64 start, end;
};

static void add_figure(GpusimCensus *census, const char *prefix, const char *name, double value)
{
    Figure figure = {g_strconcat(prefix, name, NULL), value};
    g_array_append_val(census->figures, figure);
}

/* The makespan: from the first submission of a job that ran to the last end. */
static void find_span(GpusimCensus *census, const GpusimSchedule *schedule)
{
    census->start = G_MAXINT64;
    census->end = G_MININT64;
    for (guint i = 0; i < schedule->trace->jobs->len; i++)
        for (const Run *run = &schedule->runs[i]; run != NULL && run_started(run);
             run = schedule_earlier_run(schedule, run)) {
            census->start = MIN(census->start, MAX(run->submit, schedule->trace->window_start));
            census->end = MAX(census->end, run->end);
        }
    if (census->end < census->start)
        census->start = census->end = 0;
}

static double hours_of(const GpusimCensus *census, const GArray *spells)
{
    double seconds = 0;
    for (guint i = 0; i < spells->len; i++) {
        const Spell *spell = &g_array_index(spells, Spell, i);
        seconds += (double)spell->count *
                   (double)MAX(0, MIN(spell->to, census->end) - MAX(spell->from, census->start));
    }
    return seconds / HOUR_S;
}

/* The total is exact. The causes share it out as they were seen, which changes nothing unless they were
 * sampled or jobs took a moment to leave their nodes. */
static void add_idle(GpusimCensus *census, const GpusimSchedule *schedule)
{
    double all_s = count_gpus_of(schedule->cluster) * (double)(census->end - census->start);
    double total = MAX(0, all_s - schedule->busy.gpu) / HOUR_S;
    double hours[IDLE_CAUSES] = {0};
    double seen = 0;
    for (int cause = 0; cause < IDLE_CAUSES && schedule->tallies != NULL; cause++)
        seen += hours[cause] = hours_of(census, schedule->tallies->idle[cause]);
    if (seen == 0)
        seen = hours[IDLE_NO_DEMAND] = 1;

    add_figure(census, "", "idle.total", total);
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        add_figure(census, "", idle_names[cause],
                   schedule->tallies != NULL ? hours[cause] / seen * total : NAN);
}

static void add_pending(GpusimCensus *census, GHashTable *pending)
{
    g_autoptr(GList) reasons = g_list_sort(g_hash_table_get_keys(pending), (GCompareFunc)strcmp);
    for (const GList *reason = reasons; reason != NULL; reason = reason->next) {
        double hours = hours_of(census, g_hash_table_lookup(pending, reason->data));
        if (hours > 0)
            add_figure(census, "pending.", reason->data, hours);
    }
}

GpusimCensus *gpusim_census_new(const GpusimSchedule *schedule)
{
    GpusimCensus *census = g_new0(GpusimCensus, 1);
    census->figures = g_array_new(FALSE, FALSE, sizeof(Figure));
    find_span(census, schedule);
    add_idle(census, schedule);
    if (schedule->tallies != NULL)
        add_pending(census, schedule->tallies->pending);
    add_figure(census, "", "sampled", schedule->tallies != NULL && schedule->tallies->sampled);
    add_figure(census, "", "start", (double)census->start);
    add_figure(census, "", "end", (double)census->end);
    return census;
}

void gpusim_census_free(GpusimCensus *census)
{
    if (census == NULL)
        return;
    for (guint i = 0; i < census->figures->len; i++)
        g_free(g_array_index(census->figures, Figure, i).name);
    g_array_unref(census->figures);
    g_free(census);
}

double gpusim_census_get(const GpusimCensus *census, const char *figure)
{
    for (guint i = 0; i < census->figures->len; i++)
        if (strcmp(g_array_index(census->figures, Figure, i).name, figure) == 0)
            return g_array_index(census->figures, Figure, i).value;
    return NAN;
}

const char *gpusim_census_name(const GpusimCensus *census, guint index)
{
    return index < census->figures->len ? g_array_index(census->figures, Figure, index).name : NULL;
}
