#include "traces/clock-changes.h"

/* When the clocks change in each region, as in the variable TZ. The trace does not tell how far its standard
 * time is from UTC, and waits do not depend on that. */
static const char *const zones[] = {
    "STD0DST,M3.5.0/2,M10.5.0/3", /* central Europe */
    "STD0DST,M3.5.0/1,M10.5.0/2", /* western Europe */
    "STD0DST,M3.5.0/3,M10.5.0/4", /* eastern Europe */
    "STD0DST,M3.2.0/2,M11.1.0/2", /* North America */
    "STD0DST,M4.1.0/2,M10.5.0/2", /* the same until 2006 */
    "STD0DST,M10.1.0/2,M4.1.0/3", /* Australia */
    "STD0DST,M9.5.0/2,M4.1.0/3",  /* New Zealand */
};

enum {
    MOST_HOURS = 100 * 366 * 24
};

typedef enum {
    HOUR_STANDARD,
    HOUR_SUMMER,
    HOUR_SKIPPED,
    HOUR_REPEATED,
} HourKind;

/* What each hour of the trace was on the clocks of one zone. */
typedef struct {
    gint64 first, count;
    guint8 *kinds;
} Hours;

static void classify_hours(Hours *hours, const char *name)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new(name);
    for (gint64 i = 0; i < hours->count; i++) {
        gint64 middle = (hours->first + i) * HOUR_S + HOUR_S / 2;
        int standard = g_time_zone_find_interval(zone, G_TIME_TYPE_STANDARD, middle);
        int summer = g_time_zone_find_interval(zone, G_TIME_TYPE_DAYLIGHT, middle);
        hours->kinds[i] = standard < 0                         ? HOUR_SKIPPED
                          : standard != summer                 ? HOUR_REPEATED
                          : g_time_zone_is_dst(zone, standard) ? HOUR_SUMMER
                                                               : HOUR_STANDARD;
    }
}

static HourKind kind_at(const Hours *hours, gint64 time)
{
    return time == GPUSIM_NO_TIME ? HOUR_STANDARD
                                  : hours->kinds[CLAMP(time / HOUR_S - hours->first, 0, hours->count - 1)];
}

/* Of an hour that occurs twice, the first. */
static gint64 standard_time(const Hours *hours, gint64 time)
{
    HourKind kind = kind_at(hours, time);
    return kind == HOUR_SUMMER || kind == HOUR_REPEATED ? time - HOUR_S : time;
}

static Job in_standard_time(const Hours *hours, const Job *job)
{
    Job moved = *job;
    moved.submit = standard_time(hours, job->submit);
    moved.eligible = standard_time(hours, job->eligible);
    moved.start = standard_time(hours, job->start);
    moved.end = standard_time(hours, job->end);
    if (kind_at(hours, job->start) == HOUR_REPEATED &&
        (moved.start < moved.submit || job_extra_hours(&moved) == 1))
        moved.start += HOUR_S;
    if (kind_at(hours, job->end) == HOUR_REPEATED && job_extra_hours(&moved) == -1)
        moved.end += HOUR_S;
    return moved;
}

/* How many more jobs' times agree with their run times in this zone, less those that its clocks never show.
 */
static gint64 count_explained(const Hours *hours, const GpusimTrace *trace)
{
    gint64 explained = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        Job moved = in_standard_time(hours, job);
        explained += (job_extra_hours(&moved) == 0) - (job_extra_hours(job) == 0);
        explained -= kind_at(hours, job->submit) == HOUR_SKIPPED ||
                     kind_at(hours, job->start) == HOUR_SKIPPED || kind_at(hours, job->end) == HOUR_SKIPPED;
    }
    return explained;
}

const char *undo_summer_time(GpusimTrace *trace)
{
    gint64 first = trace->last_time;
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->submit != GPUSIM_NO_TIME)
            first = MIN(first, trace_job(trace, i)->submit);
    gint64 count = MIN((trace->last_time - first) / HOUR_S + 2, MOST_HOURS);
    g_autofree guint8 *kinds = g_new0(guint8, count);
    Hours hours = {first / HOUR_S, count, kinds};

    const char *best = NULL;
    gint64 most = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(zones); i++) {
        classify_hours(&hours, zones[i]);
        gint64 explained = count_explained(&hours, trace);
        best = explained > most ? zones[i] : best;
        most = MAX(most, explained);
    }
    if (best == NULL)
        return NULL;

    classify_hours(&hours, best);
    trace->last_time = first - HOUR_S;
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &g_array_index(trace->jobs, Job, i);
        *job = in_standard_time(&hours, job);
        trace->last_time = MAX(trace->last_time, job_last_time(job));
    }
    warn(trace->warnings, "Run times show that the clocks changed for summer time, so times in summer are "
                          "moved back an hour to "
                          "keep waits right. --timezone gives the real zone.");
    return best;
}
