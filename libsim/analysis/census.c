/* Sums up the tallies of a replay. */
#include "base/duration.h"
#include "model/schedule.h"

#include <gpusim/census.h>
#include <math.h>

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

static gboolean has_later_arrivals(const GpusimSchedule *schedule)
{
    return schedule->trace->later->len > 0;
}

/* The makespan: from the first submission of a job that ran to the last end. It stops where later arrivals
 * begin, since they are in no figure. */
static void find_span(GpusimCensus *census, const GpusimSchedule *schedule)
{
    census->start = G_MAXINT64;
    census->end = G_MININT64;
    for (guint i = 0; i < schedule->trace->jobs->len; i++)
        for (const Run *run = &schedule->runs[i]; run != NULL; run = schedule_earlier_run(schedule, run)) {
            if (!run_started(run))
                continue;
            census->start = MIN(census->start, MAX(run->submit, schedule->trace->window_start));
            census->end = MAX(census->end, run->end);
        }
    if (has_later_arrivals(schedule))
        *census = (GpusimCensus){census->figures, schedule->period.from, schedule->period.to};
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
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(schedule->cluster, &cluster);
    double all_s = (double)cluster.gpus * (double)(census->end - census->start);
    double busy_s = has_later_arrivals(schedule) ? schedule->busy_in_period.gpu : schedule->busy.gpu;
    double total = MAX(0, all_s - busy_s) / HOUR_S;
    double hours[IDLE_CAUSES] = {0};
    double seen = 0;
    for (int cause = 0; cause < IDLE_CAUSES && schedule->tallies != NULL; cause++)
        seen += hours[cause] = hours_of(census, schedule->tallies->idle[cause]);
    if (seen == 0)
        seen = hours[IDLE_NO_DEMAND] = 1;

    add_figure(census, "", "idle.total", total);
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        add_figure(census, "", idle_cause_names[cause],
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
