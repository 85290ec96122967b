/* Which jobs had room for certain while they waited. Idle nodes alone do not show that: they may be kept for
 * a wide job, or be idle only in parts that are too small. */
#include "analysis/causes/inquiry.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    STARTS_LOOKED_AT = 300,
    FEWEST_FOR_USUAL = 20
};

/* In the replay, so many of the jobs that wait for an end do so beside fewer idle nodes than is usual. */
#define USUAL 0.97
/* Shares of the pool. */
#define LEAST_USUALLY_IDLE 0.1
#define MOST_USUALLY_IDLE 0.7

/* Before the last jobs ended, beside what this one needs. */
static double count_idle(const Stay *stay)
{
    return stay->usable - stay->busy - stay->freed;
}

/* NAN if the replay hardly has a queue. */
static double find_usually_idle(const History *replayed, const Pool *pool)
{
    g_autofree double *idle = g_new(double, pool->stays->len + 1);
    guint count = 0;
    for (guint i = 0; i < pool->stays->len; i++)
        if (stay_is_witness(replayed, pool->stays->pdata[i]))
            idle[count++] = count_idle(pool->stays->pdata[i]);
    if (count < FEWEST_FOR_USUAL)
        return NAN;
    gsl_sort(idle, 1, count);
    double usual = gsl_stats_quantile_from_sorted_data(idle, 1, count, USUAL);
    return CLAMP(usual, LEAST_USUALLY_IDLE * pool->node_count, MOST_USUALLY_IDLE * pool->node_count);
}

/* Whether, while the job at this place waited, another user's job arrived and started at once where it would
 * have fitted. */
static gboolean was_passed(const History *history, const Pool *pool, guint place)
{
    Stay *const *stays = (Stay *const *)pool->stays->pdata;
    const Stay *waiting = stays[place];
    for (guint i = place; i-- > 0 && place - i <= STARTS_LOOKED_AT && stays[i]->start > waiting->ready;)
        if (stays[i]->start - stays[i]->eligible <= history->lag_s && stays[i]->eligible > waiting->ready &&
            stays[i]->freed == 0 && stays[i]->start < waiting->start - history->lag_s &&
            stays[i]->job->user != waiting->job->user && stays[i]->partition == waiting->partition &&
            stay_fits_in(waiting, stays[i]))
            return TRUE;
    return FALSE;
}

void find_room(Inquiry *inquiry)
{
    const History *real = inquiry->real;
    for (guint index = 0; index < real->pool_count; index++) {
        const Pool *pool = &real->pools[index];
        double usually_idle = find_usually_idle(inquiry->replayed, &inquiry->replayed->pools[index]);
        for (guint i = 0; i < pool->stays->len; i++) {
            Stay *stay = pool->stays->pdata[i];
            gboolean was_idle = isnan(usually_idle)
                                    ? stay->busy + stay->size <= (1 - LEAST_USUALLY_IDLE) * stay->usable
                                    : count_idle(stay) > usually_idle;
            stay->had_room = stay_is_witness(real, stay) && (was_idle || was_passed(real, pool, i));
        }
    }
}
