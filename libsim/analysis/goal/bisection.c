/* Every candidate is wanted, except in a long series whose cost is minimized. There five points are spread
 * over the range. While the rules come no further from holding as the cost rises, the cheapest point that
 * keeps them is found by halving. The search starts afresh at each call, so it takes the same way after a
 * resumption. */
#include "analysis/goal/bisection.h"

#include "base/words.h"

#include <math.h>

enum {
    LONGEST_REPLAYED_WHOLE = 16,
    FIRST_POINTS = 5,
    NEIGHBOURS = 2, /* on each side of the answer: below to confirm it, and above for a runner-up */
};

/* A figure has turned back only if by this part of itself, beyond the range of the replicates. */
static const double least_turn = 0.05;

/* In order of cost. */
typedef struct {
    const GpusimGoal *goal;
    Entrant **points;
    guint count;
} Series;

/* Returns whether the points from `first` to `last` have all been replayed. */
static gboolean want(const Series *series, guint first, guint last)
{
    gboolean has_all = TRUE;
    for (guint i = first; i <= MIN(last, series->count - 1); i++)
        if (!entrant_is_replayed(series->points[i])) {
            series->points[i]->standing.status = WANTED;
            has_all = FALSE;
        }
    return has_all;
}

/* The search is for the rules that the cheapest point breaks. Others, such as a budget, may break further up.
 */
static gboolean is_sought(const Series *series, guint rule)
{
    return !entrant_reading(series->points[0], rule)->holds;
}

static gboolean reaches(const Series *series, guint point)
{
    for (guint rule = FIRST_RULE; rule < series->goal->terms->len; rule++)
        if (is_sought(series, rule) && !entrant_reading(series->points[point], rule)->holds)
            return FALSE;
    return TRUE;
}

static gboolean turns_back(const Series *series, guint rule)
{
    const GpusimRequirement *term = goal_term(series->goal, rule);
    double best = INFINITY; /* that the cheaper points were sure to reach */
    for (guint i = 0; i < series->count; i++) {
        if (!entrant_is_replayed(series->points[i]))
            continue;
        const GpusimReading *reading = entrant_reading(series->points[i], rule);
        double one = reading->shut_out > 0 ? INFINITY : requirement_excess(term, reading->least);
        double other = reading->shut_out > 0 ? INFINITY : requirement_excess(term, reading->most);
        if (fmin(one, other) > best + least_turn * fabs(reading->value))
            return TRUE;
        best = fmin(best, fmax(one, other));
    }
    return FALSE;
}

static gboolean is_monotone(const Series *series)
{
    for (guint rule = FIRST_RULE; rule < series->goal->terms->len; rule++) {
        const GpusimRequirement *term = goal_term(series->goal, rule);
        if (is_sought(series, rule) && (term->allows_less == term->allows_more || turns_back(series, rule)))
            return FALSE;
    }
    return TRUE;
}

static guint first_point(const Series *series, guint number)
{
    return number * (series->count - 1) / (FIRST_POINTS - 1);
}

/* `high` reaches the goal. Chance may let a point below one that misses reach it too. */
static void confirm(const Series *series, guint high)
{
    for (guint below = 1; below <= MIN(NEIGHBOURS, high); below++) {
        if (!want(series, high - MIN(NEIGHBOURS, high), high + NEIGHBOURS))
            return;
        if (reaches(series, high - below)) {
            high -= below;
            below = 0;
        }
    }
    if (want(series, high, high + NEIGHBOURS) && series->points[high]->standing.status != MEETS)
        want(series, high, series->count);
}

static void bisect(const Series *series)
{
    gboolean has_first_points = TRUE;
    for (guint i = 0; i < FIRST_POINTS; i++)
        has_first_points &= want(series, first_point(series, i), first_point(series, i));
    if (!has_first_points)
        return;
    if (!is_monotone(series)) {
        want(series, 0, series->count);
        return;
    }
    guint number = 0;
    while (number < FIRST_POINTS && !reaches(series, first_point(series, number)))
        number++;
    if (number == FIRST_POINTS)
        return;
    guint low = first_point(series, MAX(1, number) - 1);
    guint high = first_point(series, number);
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        if (!want(series, middle, middle))
            return;
        *(reaches(series, middle) ? &high : &low) = middle;
    }
    confirm(series, high);
}

static gboolean can_bisect(const Series *series)
{
    for (guint i = 1; i < series->count; i++)
        if (series->points[i]->cost == series->points[i - 1]->cost)
            return FALSE;
    return series->count > LONGEST_REPLAYED_WHOLE && series->points[0]->series != 0 &&
           goal_term(series->goal, AIM)->metric == COST;
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    const Entrant *x = *(const Entrant *const *)a;
    const Entrant *y = *(const Entrant *const *)b;
    return x->series != y->series ? COMPARE(x->series, y->series) : COMPARE(x->cost, y->cost);
}

void want_replays(const GpusimGoal *goal, const GPtrArray *entrants)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(entrants->len);
    for (guint i = 0; i < entrants->len; i++)
        g_ptr_array_add(sorted, entrants->pdata[i]);
    g_ptr_array_sort(sorted, compare_places);
    for (guint first = 0; first < sorted->len;) {
        Series series = {goal, (Entrant **)sorted->pdata + first, 1};
        while (first + series.count < sorted->len &&
               series.points[series.count]->series == series.points[0]->series)
            series.count++;
        if (can_bisect(&series))
            bisect(&series);
        else
            want(&series, 0, series.count);
        first += series.count;
    }
}
