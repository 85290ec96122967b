#include "analysis/maintenance/slots.h"

#include "base/words.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* The tries of one slot, by week. */
typedef struct {
    guint weekday, hour;
    const Cost *costs[MOST_WEEKS];
    gint64 starts[MOST_WEEKS];
} Tries;

/* To a hundredth, so that costs which are the same compare as equal. A stop that seems to save something does
 * so by chance, and counts as free. */
static double rounded(double figure)
{
    return figure > 0 ? round(figure * 100) / 100 : 0;
}

/* Over the weeks whose bit is set. */
static GpusimSlot average(const Tries *tries, guint weeks)
{
    GpusimSlot sum = {.least_extra_wait_hours = INFINITY, .most_extra_wait_hours = -INFINITY};
    double count = 0;
    for (guint week = 0; week < MOST_WEEKS; week++) {
        const Cost *cost = tries->costs[week];
        if (cost == NULL || (weeks >> week & 1) == 0)
            continue;
        count++;
        sum.extra_wait_hours += cost->extra_wait_hours;
        sum.least_extra_wait_hours = MIN(sum.least_extra_wait_hours, cost->extra_wait_hours);
        sum.most_extra_wait_hours = MAX(sum.most_extra_wait_hours, cost->extra_wait_hours);
        sum.drain_gpu_hours += cost->drain_gpu_hours;
        sum.drain_cpu_hours += cost->drain_cpu_hours;
        sum.stop_gpu_hours += cost->stop_gpu_hours;
        sum.stop_cpu_hours += cost->stop_cpu_hours;
        sum.jobs_killed += cost->jobs_killed;
        sum.recovery_s += (double)cost->recovery_s;
    }
    return (GpusimSlot){.size = sizeof sum,
                        .hour = (int)tries->hour,
                        .extra_wait_hours = rounded(sum.extra_wait_hours / count),
                        .least_extra_wait_hours = rounded(sum.least_extra_wait_hours),
                        .most_extra_wait_hours = rounded(sum.most_extra_wait_hours),
                        .drain_gpu_hours = rounded(sum.drain_gpu_hours / count),
                        .drain_cpu_hours = rounded(sum.drain_cpu_hours / count),
                        .stop_gpu_hours = rounded(sum.stop_gpu_hours / count),
                        .stop_cpu_hours = rounded(sum.stop_cpu_hours / count),
                        .jobs_killed = rounded(sum.jobs_killed / count),
                        .recovery_s = round(sum.recovery_s / count)};
}

static int compare_costs(const GpusimSlot *a, const GpusimSlot *b)
{
    const double pairs[][2] = {
        {a->extra_wait_hours, b->extra_wait_hours},
        {a->jobs_killed, b->jobs_killed},
        {a->drain_gpu_hours + a->stop_gpu_hours, b->drain_gpu_hours + b->stop_gpu_hours},
        {a->drain_cpu_hours + a->stop_cpu_hours, b->drain_cpu_hours + b->stop_cpu_hours},
    };
    int order = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(pairs) && order == 0; i++)
        order = COMPARE(pairs[i][0], pairs[i][1]);
    return order;
}

/* The index of the one that has `rank` others before it, by cost and then by index. */
static guint find_by_rank(const GpusimSlot *list, guint count, guint rank)
{
    for (guint i = 0; i < count; i++) {
        guint before = 0;
        for (guint other = 0; other < count; other++)
            before += compare_costs(&list[other], &list[i]) < (other < i ? 1 : 0);
        if (before == rank)
            return i;
    }
    return 0;
}

/* The waiting that the slots around one cause, the nearer the more. The week is a circle. */
static double cost_around(const GpusimSlot *list, guint count, guint index)
{
    double cost = 0;
    for (guint step = 1; step < count; step++)
        cost += list[(index + step) % count].extra_wait_hours / MIN(step, count - step);
    return cost;
}

/* Of slots that cost the same, the one amid the cheapest others: a stop may begin late or overrun. */
static guint find_cheapest(const GpusimSlot *list, guint count)
{
    guint best = 0;
    for (guint i = 1; i < count; i++) {
        int order = compare_costs(&list[i], &list[best]);
        if (order < 0 || (order == 0 && cost_around(list, count, i) < cost_around(list, count, best)))
            best = i;
    }
    return best;
}

/* The cheapest of many slots looks cheaper than it is, so each week tests the choice of the others. */
static gboolean confirms_others(const Tries *tries, guint count, guint week)
{
    GpusimSlot in_others[WEEK_SLOTS];
    GpusimSlot in_week[WEEK_SLOTS];
    for (guint i = 0; i < count; i++) {
        in_others[i] = average(&tries[i], ~(1U << week));
        in_week[i] = average(&tries[i], 1U << week);
    }
    const GpusimSlot *chosen = &in_week[find_cheapest(in_others, count)];
    return compare_costs(chosen, &in_week[find_by_rank(in_week, count, count / 2)]) < 0 ||
           compare_costs(chosen, &in_week[find_cheapest(in_week, count)]) == 0;
}

static gint64 find_median_start(const Tries *tries, guint weeks)
{
    GpusimSlot by_week[MOST_WEEKS];
    for (guint week = 0; week < weeks; week++)
        by_week[week] = average(tries, 1U << week);
    return tries->starts[find_by_rank(by_week, weeks, weeks / 2)];
}

/* Leaves out a slot that some week lacks, and returns how many there are. */
static guint gather_tries(Tries *all, const GArray *days, guint weeks)
{
    guint count = 0;
    for (guint place = 0; place < WEEK_SLOTS; place++) {
        guint slot = place % DAY_SLOTS;
        Tries tries = {.weekday = place / DAY_SLOTS, .hour = slot * GPUSIM_HOURS_BETWEEN_SLOTS};
        guint found = 0;
        for (guint i = 0; i < days->len; i++) {
            const Day *day = &g_array_index(days, Day, i);
            if (day->weekday != tries.weekday || day->starts[slot] == GPUSIM_NO_TIME)
                continue;
            tries.costs[day->week] = &day->costs[slot];
            tries.starts[day->week] = day->starts[slot];
            found++;
        }
        if (found == weeks)
            all[count++] = tries;
    }
    return count;
}

void slots_init(Slots *slots, const GpusimTrace *trace, const GArray *days)
{
    Tries tries[WEEK_SLOTS];
    guint weeks = days->len / WEEK_DAYS;
    guint count = weeks > 0 ? gather_tries(tries, days, weeks) : 0;
    *slots = (Slots){0};
    if (count < 2)
        return;
    *slots = (Slots){.weeks = weeks, .count = count};
    for (guint i = 0; i < count; i++) {
        slots->each[i] = average(&tries[i], G_MAXUINT);
        slots->each[i].day = weekday_name(trace, tries[i].weekday);
    }
    slots->cheapest = find_cheapest(slots->each, count);
    slots->typical = find_by_rank(slots->each, count, count / 2);
    slots->dearest = find_by_rank(slots->each, count, count - 1);
    slots->start = find_median_start(&tries[slots->cheapest], weeks);
    for (guint week = 0; week < weeks && weeks > 1; week++)
        slots->weeks_confirmed += confirms_others(tries, count, week);
}

const char *slots_confidence(const Slots *slots)
{
    double by_chance =
        slots->weeks_confirmed > 0 ? gsl_cdf_binomial_Q(slots->weeks_confirmed - 1, 0.5, slots->weeks) : 1;
    return by_chance <= 0.05 ? "sure" : by_chance <= 0.2 ? "likely" : "unclear";
}
