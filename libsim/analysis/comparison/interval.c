/* Two things are left to chance: the order of events, which replicates vary, and which days the trace holds,
 * which the jackknife varies by leaving out one block at a time. The interval covers both. */
#include "analysis/comparison/interval.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

typedef struct {
    guint count;
    double values[MAX_REPLICATES];
} Values;

typedef struct {
    double low, high;
} Interval;

/* Not gsl_stats_mean() and its kin: their long doubles differ from one processor to another. */
static double mean_of(const Values *values)
{
    double sum = 0;
    for (guint i = 0; i < values->count; i++)
        sum += values->values[i] - values->values[0];
    return values->count > 0 ? values->values[0] + sum / values->count : NAN;
}

/* The sum of products of deviations that lie `lag` apart. */
static double comoment(const Values *values, guint lag)
{
    double mean = mean_of(values);
    double sum = 0;
    for (guint i = lag; i < values->count; i++)
        sum += (values->values[i] - mean) * (values->values[i - lag] - mean);
    return sum;
}

static double deviation_of(const Values *values)
{
    return values->count > 1 ? sqrt(comoment(values, 0) / (values->count - 1)) : NAN;
}

static double student(double risk, guint count)
{
    return count > 1 ? gsl_cdf_tdist_Qinv(risk / 2, count - 1) : NAN;
}

static gboolean is_known(const double pair[SIDES])
{
    return !isnan(pair[BEFORE]) && !isnan(pair[AFTER]);
}

/* A queue outlasts midnight, so neighbouring blocks are somewhat alike, and say less than their number
 * suggests. The factor is that of a first-order autoregression. */
static double jackknife_error(const Values *values)
{
    double squares = comoment(values, 0);
    double likeness = squares > 0 ? CLAMP(comoment(values, 1) / squares, 0, 0.8) : 0;
    return sqrt(squares * (values->count - 1) / values->count * (1 + likeness) / (1 - likeness));
}

/* Busy days have long waits and large differences alike, so it is the ratio of after to before that is
 * resampled. A tenth of the larger is added to both, since either may be 0. */
static Interval resample_blocks(const Sample *sample, double before, double after, double risk)
{
    double pad = MAX(MAX(before, after) / 10, 1e-9);
    Values ratios = {0};
    for (guint i = 0; i < sample->blocks; i++)
        if (is_known(sample->without[i]))
            ratios.values[ratios.count++] =
                log((sample->without[i][AFTER] + pad) / (sample->without[i][BEFORE] + pad));
    if (ratios.count < 2)
        return (Interval){-INFINITY, INFINITY};
    double ratio = log((after + pad) / (before + pad));
    double reach = student(risk, ratios.count) * jackknife_error(&ratios);
    return (Interval){(before + pad) * expm1(ratio - reach),
                      reach < log(1000) ? (before + pad) * expm1(ratio + reach) : INFINITY};
}

static Interval find_interval(const GpusimChange *change, const Sample *sample, const Values *deltas,
                              double risk)
{
    /* With blocks, which hold the replicates' noise too, the replicates only set a least width. */
    double reach =
        student(risk, MAX(deltas->count, sample->blocks)) * deviation_of(deltas) / sqrt(deltas->count);
    double mean = mean_of(deltas);
    Interval interval = {mean - reach, mean + reach};
    if (sample->blocks == 0)
        return isnan(reach) ? (Interval){-INFINITY, INFINITY} : interval;
    Interval of_blocks = resample_blocks(sample, change->mean_before, change->mean_after, risk);
    return (Interval){fmin(interval.low, of_blocks.low), fmax(interval.high, of_blocks.high)};
}

void estimate_change(GpusimChange *change, const Sample *sample, double risk)
{
    Values befores = {0};
    Values afters = {0};
    Values deltas = {0};
    gboolean differs = FALSE;
    for (guint i = 0; i < sample->replicates; i++) {
        const double *pair = sample->in_replicate[i];
        if (!is_known(pair))
            continue;
        befores.values[befores.count++] = pair[BEFORE];
        afters.values[afters.count++] = pair[AFTER];
        deltas.values[deltas.count++] = pair[AFTER] - pair[BEFORE];
        differs |= pair[AFTER] != pair[BEFORE];
    }
    change->before = sample->in_replicate[0][BEFORE];
    change->after = sample->in_replicate[0][AFTER];
    change->delta = change->after - change->before;
    change->mean_before = mean_of(&befores);
    change->mean_after = mean_of(&afters);
    change->deviation = deviation_of(&afters);
    change->low = change->high = NAN;
    change->verdict = "unclear";
    if (isnan(change->delta))
        return;

    /* Widened to the plain replays' difference, so that no verdict contradicts what two runs would show. */
    Interval interval = differs ? find_interval(change, sample, &deltas, risk) : (Interval){0, 0};
    double low = MIN(change->delta, MAX(interval.low, 0 - MAX(change->before, change->mean_before)));
    double high = MAX(change->delta, interval.high);
    change->low = isfinite(interval.low) ? low : NAN;
    change->high = isfinite(high) ? high : NAN;
    if (low > 0 || high < 0)
        change->verdict = (low > 0) == sample->more_is_better ? "better" : "worse";
}
