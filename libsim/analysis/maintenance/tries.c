#include "analysis/maintenance/tries.h"

#include "analysis/excerpt.h"
#include "analysis/maintenance/stops.h"
#include "base/duration.h"

typedef struct {
    const Setting *setting;
    GMutex lock; /* for reports of progress */
    guint done, count;
} Work;

static gboolean is_open(const Day *day, guint slot)
{
    return day->starts[slot] != GPUSIM_NO_TIME && !day->costs[slot].has_recovered;
}

static GpusimSchedule *replay(const Setting *setting, const GpusimCluster *cluster, const GpusimTrace *trace,
                              GError **error)
{
    GpusimSimulateOptions how = {.size = sizeof how, .seed = setting->options.seed};
    return gpusim_simulate(cluster, trace, setting->scenario.policy, &how, error);
}

/* The slots of a day share one excerpt, and one replay of it without a stop. */
static void try_open_slots(const Setting *setting, Day *day, gint64 horizon_s)
{
    TimeRange starts = {G_MAXINT64, G_MININT64};
    for (guint slot = 0; slot < DAY_SLOTS; slot++)
        if (day->starts[slot] != GPUSIM_NO_TIME)
            starts = (TimeRange){MIN(starts.from, day->starts[slot]), day->starts[slot]};
    const GpusimTrace *trace = setting->scenario.trace;
    gint64 since = starts.from - setting->lead_s;
    gboolean is_cut = since > setting->period.from && keeps_arrivals(trace, setting->replay);
    g_auto(Excerpt) excerpt = {0};
    excerpt_init(&excerpt, trace, setting->replay, is_cut ? since : GPUSIM_NO_TIME,
                 count_submitted_before(setting->replay->trace, starts.to + setting->duration_s + horizon_s));
    g_autoptr(GpusimSchedule) without = replay(setting, setting->usual, &excerpt, &day->error);
    for (guint slot = 0; slot < DAY_SLOTS && day->error == NULL; slot++) {
        if (!is_open(day, slot))
            continue;
        TimeRange stop = {day->starts[slot], day->starts[slot] + setting->duration_s};
        g_autoptr(MovedCluster) cluster = move_stops(setting->scenario.cluster, stop.from);
        g_autoptr(GpusimSchedule) with = replay(setting, cluster, &excerpt, &day->error);
        if (with != NULL)
            day->costs[slot] =
                measure_cost(without, with, is_cut ? since : setting->period.from, stop, horizon_s);
    }
}

static gboolean has_open_slot(const Day *day)
{
    for (guint slot = 0; slot < DAY_SLOTS; slot++)
        if (is_open(day, slot))
            return TRUE;
    return FALSE;
}

static void try_day(gpointer day_data, gpointer work_data)
{
    Day *day = day_data;
    Work *work = work_data;
    const GpusimReplicateOptions *options = &work->setting->options;
    /* A cluster mostly catches up in about as long as it drained. Only if not is it replayed for longer. */
    gint64 longest_s = (gint64)LONGEST_HORIZON_DAYS * DAY_S;
    const gint64 horizons_s[] = {MIN(work->setting->lead_s + (gint64)2 * DAY_S, longest_s / 2), longest_s};
    for (gsize i = 0; i < G_N_ELEMENTS(horizons_s) && day->error == NULL && has_open_slot(day); i++)
        try_open_slots(work->setting, day, horizons_s[i]);
    g_mutex_lock(&work->lock);
    if (options->progress != NULL)
        options->progress((double)++work->done / work->count, options->progress_data);
    g_mutex_unlock(&work->lock);
}

gboolean try_days(const Setting *setting, GArray *days, GError **error)
{
    Work work = {.setting = setting, .count = days->len};
    guint threads = setting->options.threads > 0 ? setting->options.threads : g_get_num_processors();
    g_mutex_init(&work.lock);
    GThreadPool *pool = g_thread_pool_new(try_day, &work, (gint)threads, FALSE, NULL);
    for (guint i = 0; i < days->len; i++)
        g_thread_pool_push(pool, &g_array_index(days, Day, i), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    g_mutex_clear(&work.lock);

    gboolean ok = TRUE;
    for (guint i = 0; i < days->len; i++) {
        Day *day = &g_array_index(days, Day, i);
        if (ok && day->error != NULL) {
            g_propagate_error(error, g_steal_pointer(&day->error));
            ok = FALSE;
        }
        g_clear_error(&day->error);
    }
    return ok;
}
