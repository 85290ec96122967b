#include "analysis/maintenance/days.h"

#include "base/duration.h"
#include "base/timestamp.h"

#include <math.h>

enum {
    LEAST_AFTERMATH_S = DAY_S,
    WEEKDAY_OF_EPOCH = 3 /* a Thursday */
};

/* Days are numbered from the epoch, by the zone's clock. `zone` is NULL for UTC. */
static gint64 day_at(GTimeZone *zone, gint64 time)
{
    if (zone != NULL)
        time += g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time));
    return (gint64)floor((double)time / DAY_S);
}

static gint64 time_of(GTimeZone *zone, gint64 day, guint hour)
{
    gint64 local = day * DAY_S + (gint64)hour * HOUR_S;
    if (zone == NULL)
        return local;
    int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &local);
    return local - g_time_zone_get_offset(zone, interval);
}

static Day day_new(const GpusimTrace *trace, GTimeZone *zone, gint64 number, TimeRange allowed)
{
    gint64 since_monday = number + (trace->has_dates ? WEEKDAY_OF_EPOCH : 0);
    Day day = {.weekday = (guint)((since_monday % WEEK_DAYS + WEEK_DAYS) % WEEK_DAYS)};
    for (guint slot = 0; slot < DAY_SLOTS; slot++) {
        gint64 start = time_of(zone, number, slot * GPUSIM_HOURS_BETWEEN_SLOTS);
        day.starts[slot] = start >= allowed.from && start <= allowed.to ? start : GPUSIM_NO_TIME;
    }
    return day;
}

GArray *choose_days(const GpusimTrace *trace, TimeRange period, gint64 lead_s, gint64 duration_s)
{
    GArray *days = g_array_new(FALSE, FALSE, sizeof(Day));
    if (period.to == G_MAXINT64 || period.to - period.from < duration_s)
        return days;
    g_auto(Calendar) calendar = {0};
    calendar_set_zone(&calendar, trace->has_dates ? trace->timezone : NULL);
    GTimeZone *zone = calendar.zone;
    TimeRange allowed = {period.from, period.to - duration_s};

    gint64 first = day_at(zone, allowed.from + lead_s - 1) + 1;
    gint64 weeks = MAX(1, (day_at(zone, allowed.to - LEAST_AFTERMATH_S) - first) / WEEK_DAYS);
    first = MAX(day_at(zone, allowed.from), MIN(first, day_at(zone, allowed.to) - WEEK_DAYS));
    guint count = (guint)MIN(weeks, MOST_WEEKS);
    for (guint i = 0; i < count * WEEK_DAYS; i++) {
        guint week = i / WEEK_DAYS;
        Day day = day_new(trace, zone, first + week * weeks / count * WEEK_DAYS + i % WEEK_DAYS, allowed);
        day.week = week;
        g_array_append_val(days, day);
    }
    return days;
}

const char *weekday_name(const GpusimTrace *trace, guint weekday)
{
    static const char *const names[][WEEK_DAYS] = {
        {"Day 1", "Day 2", "Day 3", "Day 4", "Day 5", "Day 6", "Day 7"},
        {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"},
    };
    return names[trace->has_dates ? 1 : 0][weekday];
}
