/* A stop without a date, tried across the trace: the order of the work, and access to its results. */
#include "analysis/maintenance/slots.h"
#include "analysis/maintenance/stops.h"
#include "analysis/maintenance/tries.h"
#include "analysis/validation.h"
#include "base/duration.h"
#include "base/sized.h"
#include "base/words.h"

#include <gpusim/census.h>
#include <math.h>

enum {
    /* The replays begin this long before a stop at least, and at most. */
    LEAST_LEAD_S = DAY_S,
    MOST_LEAD_S = 28 * DAY_S,
};

struct GpusimMaintenance {
    Slots slots;
    gint64 duration_s, notice_s;
    guint nodes;
    double week_wait_hours;
    gboolean has_poor_fit;
    Warnings *warnings;
};

static gint64 find_longest_limit_s(const GpusimSchedule *replay)
{
    gint64 longest_s = 0;
    for (guint i = 0; i < replay->trace->jobs->len; i++)
        if (run_started(&replay->runs[i]))
            longest_s = MAX(longest_s, replay->runs[i].limit_s);
    return longest_s;
}

/* A reservation holds jobs back for as long ahead as their limits reach. */
static gint64 choose_notice_s(GpusimMaintenance *maintenance, const Setting *setting)
{
    if (!stops_are_foreseen(setting->scenario.cluster) || setting->period.to == G_MAXINT64)
        return 0;
    gint64 longest_s = find_longest_limit_s(setting->replay);
    gint64 days = CLAMP((setting->period.to - setting->period.from) / 4, LEAST_LEAD_S, MOST_LEAD_S) / DAY_S;
    if (longest_s > days * DAY_S)
        warn_as(maintenance->warnings, GPUSIM_KIND_MISLEADING,
                "Some jobs have time limits of more than the %d day%s of notice that the stop is replayed "
                "with. Announced earlier, it would hold them back for longer, and cost more.",
                (int)days, plural(days));
    return MIN(longest_s, days * DAY_S);
}

static gboolean outlasts_trace(const Setting *setting, const Day *day)
{
    for (guint slot = 0; slot < DAY_SLOTS; slot++)
        if (day->starts[slot] != GPUSIM_NO_TIME &&
            day->starts[slot] + setting->duration_s + day->costs[slot].recovery_s > setting->period.to)
            return TRUE;
    return FALSE;
}

/* A stop looks cheap if the arrivals end before the cluster has caught up. So the weeks from the first such
 * stop on are left out, unless that is the first week. */
static void keep_complete_weeks(GpusimMaintenance *maintenance, const Setting *setting, GArray *days)
{
    guint complete = 0;
    while (complete < days->len && !outlasts_trace(setting, &g_array_index(days, Day, complete)))
        complete++;
    if (complete == days->len)
        return;
    g_array_set_size(days, MAX(1, complete / WEEK_DAYS) * WEEK_DAYS);
    if (complete < WEEK_DAYS)
        warn_as(maintenance->warnings, GPUSIM_KIND_MISLEADING,
                "The trace ends before the cluster has caught up with some of the stops, which then look "
                "cheaper than they are. A longer trace would settle it.");
}

static void warn_of_short_drain(GpusimMaintenance *maintenance, const Setting *setting, const GArray *days)
{
    for (guint i = 0; i < days->len * DAY_SLOTS; i++) {
        gint64 start = g_array_index(days, Day, i / DAY_SLOTS).starts[i % DAY_SLOTS];
        if (start != GPUSIM_NO_TIME && start - maintenance->notice_s < setting->period.from)
            warn_as(maintenance->warnings, GPUSIM_KIND_MISLEADING,
                    "The trace begins while nodes would already be draining for its first stops, which then "
                    "look cheaper than they are. A longer trace would settle it.");
    }
}

static void warn_of_lasting_backlog(GpusimMaintenance *maintenance, const GArray *days)
{
    guint lasting = 0;
    guint tries = 0;
    for (guint i = 0; i < days->len * DAY_SLOTS; i++) {
        const Day *day = &g_array_index(days, Day, i / DAY_SLOTS);
        tries += day->starts[i % DAY_SLOTS] != GPUSIM_NO_TIME;
        lasting += day->starts[i % DAY_SLOTS] != GPUSIM_NO_TIME && !day->costs[i % DAY_SLOTS].has_recovered;
    }
    if (lasting > 0)
        warn_as(maintenance->warnings, GPUSIM_KIND_MISLEADING,
                "After %u of the %u stops that were tried, the cluster has not caught up in %d days. Later "
                "waiting is not counted.",
                lasting, tries, LONGEST_HORIZON_DAYS);
}

static gboolean try_slots(GpusimMaintenance *maintenance, Setting *setting, GError **error)
{
    const GpusimTrace *trace = setting->scenario.trace;
    maintenance->notice_s = choose_notice_s(maintenance, setting);
    setting->lead_s = MAX(LEAST_LEAD_S, maintenance->notice_s);
    g_autoptr(GArray) days = choose_days(trace, setting->period, setting->lead_s, setting->duration_s);
    if (!try_days(setting, days, error))
        return FALSE;
    keep_complete_weeks(maintenance, setting, days);
    warn_of_short_drain(maintenance, setting, days);
    warn_of_lasting_backlog(maintenance, days);
    slots_init(&maintenance->slots, trace, days);
    if (maintenance->slots.count == 0) {
        warnings_free(maintenance->warnings);
        maintenance->warnings = warnings_new();
        warn_as(maintenance->warnings, GPUSIM_KIND_MISLEADING,
                "The trace is too short to try the stop at different times of the week, "
                "so it begins with the replay. Give it a StartTime to move it.");
        return TRUE;
    }
    double waiting = 0;
    gpusim_schedule_get_series(setting->replay, "waiting", setting->period.from, setting->period.to, &waiting,
                               1);
    maintenance->week_wait_hours = round(waiting * WEEK_DAYS * DAY_S / HOUR_S);
    return TRUE;
}

GpusimMaintenance *gpusim_maintenance_new(const GpusimScenario *scenario,
                                          const GpusimReplicateOptions *options, GError **error)
{
    Setting setting = {.scenario.size = sizeof setting.scenario, .options.size = sizeof setting.options};
    sized_copy(&setting.scenario, scenario);
    sized_copy(&setting.options, options);
    setting.duration_s = stops_duration_s(scenario->cluster);
    if (setting.duration_s == 0) {
        set_input_error(error, "the scenario has no reservation or outage with a Duration and no StartTime");
        return NULL;
    }
    g_autoptr(MovedCluster) usual = move_stops(scenario->cluster, GPUSIM_NO_TIME);
    GpusimSimulateOptions how = {.size = sizeof how, .seed = setting.options.seed};
    g_autoptr(GpusimSchedule) replay = gpusim_simulate(usual, scenario->trace, scenario->policy, &how, error);
    if (replay == NULL)
        return NULL;
    setting.usual = usual;
    setting.replay = replay;
    setting.period = find_covered_period(replay->trace);

    g_autoptr(GpusimMaintenance) maintenance = g_new0(GpusimMaintenance, 1);
    maintenance->duration_s = setting.duration_s;
    maintenance->nodes = stops_count_nodes(scenario->cluster);
    maintenance->warnings = warnings_new();
    return try_slots(maintenance, &setting, error) ? g_steal_pointer(&maintenance) : NULL;
}

void gpusim_maintenance_free(GpusimMaintenance *maintenance)
{
    if (maintenance == NULL)
        return;
    warnings_free(maintenance->warnings);
    g_free(maintenance);
}

gboolean gpusim_maintenance_get_slot(const GpusimMaintenance *maintenance, gsize index, GpusimSlot *slot)
{
    if (index >= maintenance->slots.count)
        return FALSE;
    sized_copy(slot, &maintenance->slots.each[index]);
    return TRUE;
}

double gpusim_maintenance_get(const GpusimMaintenance *maintenance, const char *figure)
{
    const Slots *slots = &maintenance->slots;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"duration", (double)maintenance->duration_s},
        {"nodes", maintenance->nodes},
        {"notice", (double)maintenance->notice_s},
        {"weeks", slots->weeks},
        {"cheapest", slots->cheapest},
        {"typical", slots->typical},
        {"dearest", slots->dearest},
        {"weeks_confirmed", slots->weeks_confirmed},
        {"start", (double)slots->start},
        {"week_wait_hours", maintenance->week_wait_hours},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(figures) && slots->count > 0; i++)
        if (strcmp(figures[i].name, figure) == 0)
            return figures[i].value;
    return NAN;
}

const char *gpusim_maintenance_get_confidence(const GpusimMaintenance *maintenance)
{
    return maintenance->has_poor_fit ? "cannot-tell" : slots_confidence(&maintenance->slots);
}

void gpusim_maintenance_weigh_fit(GpusimMaintenance *maintenance, const GpusimValidation *fit)
{
    maintenance->has_poor_fit |= validation_is_poor(fit);
}

const GpusimDiagnostic *const *gpusim_maintenance_get_diagnostics(const GpusimMaintenance *maintenance)
{
    return warnings_get_diagnostics(maintenance->warnings);
}
