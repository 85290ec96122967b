/* Rules by the clock, such as that long jobs run only at night: at some minute of the day, hardly any job's
 * time limit ever spans it. A reservation that recurs at that minute has the same effect. */
#include "analysis/causes/cause.h"

#include "base/duration.h"
#include "base/quantity.h"

#include <gsl/gsl_statistics_double.h>

enum {
    DAY_MINUTES = 24 * 60,
    WEEK_MINUTES = 7 * DAY_MINUTES,
    /* Days of the week count from a Monday, and this is the first one of 1970. */
    MONDAY_S = 4 * DAY_S,
    FEWEST_OCCURRENCES = 12,
    /* Two boundaries are at least so far apart. */
    NEAR_MINUTES = 3 * 60,
    /* A job that starts this soon after a boundary waited for it. */
    WAKE_MINUTES = 15,
    OPEN_END_S = 14 * DAY_S,
};

/* A boundary is spanned by less than this share of what spans the usual minute. */
#define LOW 0.45
/* On a single day, the rule held if it is less than this share. */
#define HELD 0.2

static const struct {
    const char *flag, *words;
    guint days; /* a bit for each, from Monday's */
} patterns[] = {
    {"DAILY", "every day", 0x7f},     {"WEEKDAY", "on weekdays", 0x1f}, {"WEEKEND", "at weekends", 0x60},
    {"WEEKLY", "on Mondays", 0x01},   {"WEEKLY", "on Tuesdays", 0x02},  {"WEEKLY", "on Wednesdays", 0x04},
    {"WEEKLY", "on Thursdays", 0x08}, {"WEEKLY", "on Fridays", 0x10},   {"WEEKLY", "on Saturdays", 0x20},
    {"WEEKLY", "on Sundays", 0x40},
};

typedef struct {
    guint pattern;
    guint minute, minutes; /* of the day, and for how long */
    TimeRange dates;
    double depth; /* what spans it, as a share of what is usual */
    double waited_s;
} Boundary;

typedef struct {
    Inquiry *inquiry;
    double real[WEEK_MINUTES], replayed[WEEK_MINUTES]; /* the nodes whose jobs' limits span each minute */
    gboolean is_taken[WEEK_MINUTES];                   /* by a rule that was found, or near one */
    gboolean wakes[WEEK_MINUTES];                      /* just after the last rule that was found */
} Week;

static guint minute_of_week(gint64 time)
{
    return (guint)(((time - MONDAY_S) / MINUTE_S % WEEK_MINUTES + WEEK_MINUTES) % WEEK_MINUTES);
}

static void fold(const History *history, double *spanned)
{
    g_autofree double *changes = g_new0(double, 2 * WEEK_MINUTES + 1);
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++) {
        guint first = minute_of_week(stay->start) + 1;
        gint64 minutes = CLAMP((stay->start % MINUTE_S + stay->limit_s) / MINUTE_S - 1, 0, WEEK_MINUTES);
        changes[first] += stay->size;
        changes[first + minutes] -= stay->size;
    }
    double sum = 0;
    for (guint minute = 0; minute < 2 * WEEK_MINUTES; minute++)
        spanned[minute % WEEK_MINUTES] += sum += changes[minute];
}

/* The highest, over the days of a pattern, of what spans a minute against what spans those around it. */
static double find_depth(const double *spanned, guint days, guint minute)
{
    double highest = 0;
    for (guint day = 0; day < 7; day++) {
        guint at = day * DAY_MINUTES + minute;
        double around = 1e-9;
        for (guint hour = 0; hour < 24; hour++)
            around += spanned[(at + WEEK_MINUTES + hour * 60 - DAY_MINUTES / 2) % WEEK_MINUTES] / 24;
        highest = days >> day & 1 ? MAX(highest, spanned[at] / around) : highest;
    }
    return highest;
}

static double sum_over_days(const double *spanned, guint days, guint minute)
{
    double sum = 0;
    for (guint day = 0; day < 7; day++)
        sum += days >> day & 1 ? spanned[(day * DAY_MINUTES + minute) % WEEK_MINUTES] : 0;
    return sum;
}

/* The minute of the day that is spanned least, if it is low in the record alone; or -1. */
static int find_boundary(const Week *week, guint days)
{
    int lowest = -1;
    for (guint minute = 0; minute < DAY_MINUTES; minute++)
        if (!week->is_taken[(guint)g_bit_nth_lsf(days, -1) * DAY_MINUTES + minute] &&
            find_depth(week->real, days, minute) < LOW * MIN(1, find_depth(week->replayed, days, minute)) &&
            (lowest < 0 ||
             sum_over_days(week->real, days, minute) < sum_over_days(week->real, days, (guint)lowest)))
            lowest = (int)minute;
    return lowest;
}

static void mark(gboolean *minutes, guint days, guint from, guint count)
{
    for (guint day = 0; day < 7; day++)
        for (guint i = 0; (days >> day & 1) && i < count; i++)
            minutes[(day * DAY_MINUTES + from + i) % WEEK_MINUTES] = TRUE;
}

static double explain_starts(const Week *week)
{
    const History *real = week->inquiry->real;
    double waited_s = 0;
    for (Stay *stay = real->stays; stay < real->stays + real->count; stay++)
        if (week->wakes[minute_of_week(stay->start)] && stay_is_witness(real, stay)) {
            stay->is_explained = TRUE;
            waited_s += (double)(stay->start - stay->ready);
        }
    return waited_s;
}

/* The longest stretch of days, on the whole, on which little spans the minute. Ends that are near those of
 * the history are left open, as GPUSIM_NO_TIME. */
static TimeRange find_dates(const Week *week, guint days, guint minute)
{
    const History *real = week->inquiry->real;
    gint64 first = real->period.from / DAY_S * DAY_S + (gint64)minute * MINUTE_S;
    gint64 count = MAX(0, real->period.to - first) / DAY_S + 1;
    g_autofree double *changes = g_new0(double, count + 1);
    for (const Stay *stay = real->stays; stay < real->stays + real->count; stay++) {
        gint64 from = CLAMP(divide_up(stay->start + MINUTE_S - first, DAY_S), 0, count);
        changes[from] += stay->size;
        changes[CLAMP(divide_up(stay->start + stay->limit_s - MINUTE_S - first, DAY_S), from, count)] -=
            stay->size;
    }
    double usual = gsl_stats_mean(week->real, 1, WEEK_MINUTES) * 7 / (double)count;
    TimeRange best = {first, first};
    double most = 0;
    double spanning = 0;
    double gain = 0;
    for (gint64 day = 0, from = first; day < count; day++) {
        gint64 time = first + day * DAY_S;
        spanning += changes[day];
        from = gain > 0 ? from : time;
        gain = MAX(0, gain) + (days >> minute_of_week(time) / DAY_MINUTES & 1 ? HELD * usual - spanning : 0);
        best = gain > most ? (TimeRange){from, time + DAY_S} : best;
        most = MAX(most, gain);
    }
    return (TimeRange){best.from > first + OPEN_END_S ? best.from : GPUSIM_NO_TIME,
                       best.to < real->period.to - OPEN_END_S ? best.to : GPUSIM_NO_TIME};
}

static char *format_rule(const Inquiry *inquiry, const Boundary *boundary, guint number, ClockReach reach)
{
    const GpusimTrace *trace = inquiry->schedule->trace;
    TimeRange dates = reach.has_dates ? boundary->dates : (TimeRange){GPUSIM_NO_TIME, GPUSIM_NO_TIME};
    gint64 first = (dates.from != GPUSIM_NO_TIME ? dates.from : replay_start(trace)) / DAY_S * DAY_S +
                   (gint64)boundary->minute * MINUTE_S;
    while ((patterns[boundary->pattern].days >> minute_of_week(first) / DAY_MINUTES & 1) == 0)
        first += DAY_S;
    g_autofree char *start = format_time(trace, first);
    g_autofree char *until = dates.to != GPUSIM_NO_TIME ? format_time(trace, dates.to) : NULL;
    g_autofree char *nodes =
        reach.share_of_nodes < 1
            ? g_strdup_printf("NodeCnt=%.0f",
                              MAX(1, reach.share_of_nodes * inquiry->schedule->cluster->node_count))
            : g_strdup("Nodes=ALL");
    return g_strdup_printf("ReservationName=clock%u %s StartTime=%s Duration=%u Flags=%s%s%s", number, nodes,
                           start, boundary->minutes, patterns[boundary->pattern].flag,
                           until != NULL ? " RepeatUntil=" : "", until != NULL ? until : "");
}

void list_clock_rules(const Inquiry *inquiry, ClockReach reach, GPtrArray *causes)
{
    for (guint i = 0; i < inquiry->boundaries->len; i++) {
        const Boundary *boundary = &g_array_index(inquiry->boundaries, Boundary, i);
        GpusimCause *cause =
            causes_add(causes, "clock",
                       g_strdup_printf("Few jobs' time limits span %02u:%02u UTC %s: %.0f%% of what is "
                                       "usual. Jobs seem to be kept clear of that time.",
                                       boundary->minute / 60, boundary->minute % 60,
                                       patterns[boundary->pattern].words, 100 * boundary->depth),
                       format_rule(inquiry, boundary, i + 1, reach), "scontrol show reservation");
        cause->share = inquiry_share(inquiry, boundary->waited_s);
    }
}

/* The rule lasts for as long as next to nothing spans the minutes. */
static void add_boundary(Week *week, guint pattern, guint minute)
{
    Inquiry *inquiry = week->inquiry;
    guint days = patterns[pattern].days;
    double empty = 0.01 * sum_over_days(week->replayed, days, minute);
    guint minutes = 1;
    while (minutes < DAY_MINUTES / 2 && sum_over_days(week->real, days, minute + minutes) <= empty)
        minutes++;
    mark(week->is_taken, days, minute + WEEK_MINUTES - NEAR_MINUTES, 2 * NEAR_MINUTES + minutes);
    memset(week->wakes, 0, sizeof week->wakes);
    mark(week->wakes, days, minute + minutes - 1, WAKE_MINUTES);

    Boundary boundary = {pattern,
                         minute,
                         minutes,
                         find_dates(week, days, minute),
                         find_depth(week->real, days, minute),
                         explain_starts(week)};
    g_array_append_val(inquiry->boundaries, boundary);
}

void find_clock_rules(Inquiry *inquiry)
{
    inquiry->boundaries = g_array_new(FALSE, FALSE, sizeof(Boundary));
    gint64 weeks = (inquiry->real->period.to - inquiry->real->period.from) / (7L * DAY_S);
    if (weeks == 0 || !inquiry->schedule->trace->has_limits)
        return;
    g_autofree Week *week = g_new0(Week, 1);
    week->inquiry = inquiry;
    fold(inquiry->real, week->real);
    fold(inquiry->replayed, week->replayed);
    for (guint i = 0; i < G_N_ELEMENTS(patterns); i++)
        for (int minute; weeks * __builtin_popcount(patterns[i].days) >= FEWEST_OCCURRENCES &&
                         (minute = find_boundary(week, patterns[i].days)) >= 0;)
            add_boundary(week, i, (guint)minute);
}
