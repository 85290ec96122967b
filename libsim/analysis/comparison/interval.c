/* Two things are left to chance: the order of events, which replicates vary, and which days the trace holds,
 * which a bootstrap of its blocks varies. The interval covers both. */
#include "analysis/comparison/interval.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    RESAMPLES = 1000,
    FEWEST_RUNS = 8, /* that a resample is made of, if it is drawn in runs */
};

/* So many resamples show a tail out to this many standard deviations. Beyond, it is extended in proportion.
 */
static const double farthest_tail = 2.4;

/* Replicates of one trace share its accidents, so however many there are, they say no more than this many
 * independent ones would. It is set so that a mere shift of Slurm's timers stays unclear on short traces. */
static const double most_independent = 6;

typedef struct {
    guint count;
    double values[MAX_REPLICATES];
} Values;

typedef struct {
    double low, high;
} Interval;

static Interval hull(Interval a, Interval b)
{
    return (Interval){fmin(a.low, b.low), fmax(a.high, b.high)};
}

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

static double student(double risk, guint freedom)
{
    return freedom > 0 ? gsl_cdf_tdist_Qinv(risk / 2, freedom) : NAN;
}

static gboolean is_known(const double pair[SIDES])
{
    return !isnan(pair[BEFORE]) && !isnan(pair[AFTER]);
}

/* What each block adds to a metric, as the jackknife's pseudo-values: for a mean, about the block's own. */
static void find_parts(const Sample *sample, int side, double whole, Values *parts)
{
    parts->count = 0;
    for (guint i = 0; i < sample->blocks; i++)
        if (is_known(sample->without[i]))
            parts->values[parts->count++] = sample->without[i][side];
    double mean = mean_of(parts);
    for (guint i = 0; i < parts->count; i++)
        parts->values[i] = whole + (parts->count - 1) * (mean - parts->values[i]);
}

/* A queue outlasts midnight, so neighbouring blocks may be alike. They are then drawn in runs, as long as a
 * first-order autoregression needs to make one independent value. */
static guint find_run_length(const Values parts[SIDES])
{
    Values deltas = {.count = parts[BEFORE].count};
    for (guint i = 0; i < deltas.count; i++)
        deltas.values[i] = parts[AFTER].values[i] - parts[BEFORE].values[i];
    double squares = comoment(&deltas, 0);
    double likeness = squares > 0 ? CLAMP(comoment(&deltas, 1) / squares, 0, 0.9) : 0;
    return MIN((guint)round((1 + likeness) / (1 - likeness)), MAX(1, deltas.count / FEWEST_RUNS));
}

static void draw_ratios(const Values parts[SIDES], guint run_length, double pad, double *ratios)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(random, 1);
    guint count = parts[BEFORE].count;
    for (guint resample = 0; resample < RESAMPLES; resample++) {
        double sums[SIDES] = {0};
        for (guint drawn = 0; drawn < count;) {
            guint block = (guint)(gsl_rng_uniform(random) * count);
            for (guint i = 0; i < run_length && drawn < count; i++, drawn++) {
                sums[BEFORE] += parts[BEFORE].values[block];
                sums[AFTER] += parts[AFTER].values[block];
                block = block + 1 < count ? block + 1 : 0;
            }
        }
        ratios[resample] = (MAX(0, sums[AFTER] / count) + pad) / (MAX(0, sums[BEFORE] / count) + pad);
    }
    gsl_rng_free(random);
}

/* Busy days have long waits and large differences alike, so it is the ratio of after to before that is
 * resampled; a tenth of the larger is added to both, since either may be 0. The percentiles are moved out as
 * Student's t would have it, since a bootstrap of few blocks is too sure of itself. */
static Interval resample_blocks(const Sample *sample, double before, double after, double risk)
{
    Values parts[SIDES];
    find_parts(sample, BEFORE, before, &parts[BEFORE]);
    find_parts(sample, AFTER, after, &parts[AFTER]);
    double pad = MAX(MAX(before, after) / 10, 1e-9);
    double ratios[RESAMPLES];
    guint run_length = find_run_length(parts);
    draw_ratios(parts, run_length, pad, ratios);

    guint runs = (parts[BEFORE].count + run_length - 1) / run_length;
    guint freedom = MIN(runs - 1, parts[BEFORE].count - 2); /* a ratio is of two means */
    double reach = student(risk, freedom) * sqrt((double)runs / freedom);
    gsize rank = (gsize)(RESAMPLES * gsl_cdf_ugaussian_Q(MIN(reach, farthest_tail)));
    double stretch = MAX(1, reach / farthest_tail);
    double ratio = (after + pad) / (before + pad);
    double least = ratio * pow(gsl_stats_select(ratios, 1, RESAMPLES, rank) / ratio, stretch);
    double most = ratio * pow(gsl_stats_select(ratios, 1, RESAMPLES, RESAMPLES - 1 - rank) / ratio, stretch);
    return (Interval){(before + pad) * (least - 1), most < 100 ? (before + pad) * (most - 1) : INFINITY};
}

static Interval find_interval(const GpusimChange *change, const Sample *sample, const Values *deltas,
                              double risk)
{
    double mean = mean_of(deltas);
    if (change->blocks == 0) {
        double reach = student(risk, deltas->count - 1) * deviation_of(deltas) *
                       sqrt(1.0 / deltas->count + 1 / most_independent);
        return isnan(reach) ? (Interval){-INFINITY, INFINITY} : (Interval){mean - reach, mean + reach};
    }
    /* The blocks hold the replicates' noise too, so here the replicates only set a least width. */
    double reach = student(risk, change->blocks - 1) * deviation_of(deltas) / sqrt(deltas->count);
    Interval interval = resample_blocks(sample, change->mean_before, change->mean_after, risk);
    return hull(interval, (Interval){mean - reach, mean + reach});
}

/* Blocks that all point the same way must be less likely than the risk, or they could never settle anything.
 * That takes five at 5%, and more for one group among many. */
static guint count_blocks(const Sample *sample, double risk)
{
    guint count = 0;
    for (guint i = 0; i < sample->blocks; i++)
        count += is_known(sample->without[i]);
    return ldexp(1, -(int)count) <= risk ? count : 0;
}

/* Fills in the figures, and returns an interval that holds the plain replays' difference, so that no verdict
 * contradicts what two runs would show. */
static Interval describe_sample(GpusimChange *change, const Sample *sample, double risk)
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
    change->blocks = count_blocks(sample, risk);
    if (isnan(change->delta))
        return (Interval){NAN, NAN};
    Interval interval = differs ? find_interval(change, sample, &deltas, risk) : (Interval){0, 0};
    return hull(interval, (Interval){change->delta, change->delta});
}

void estimate_change(GpusimChange *change, const Sample *sample, double risk)
{
    Interval interval = describe_sample(change, sample, risk);
    change->low = change->high = NAN;
    change->verdict = "unclear";
    if (isnan(change->delta))
        return;
    if (sample->other != NULL)
        interval = hull(interval, describe_sample(&(GpusimChange){0}, sample->other, risk));

    /* No metric falls below 0, and no share rises above 1. */
    double low = MAX(interval.low, 0 - change->before);
    double high = sample->is_share ? MIN(interval.high, 1 - change->before) : interval.high;
    change->low = isfinite(interval.low) ? low : NAN;
    change->high = isfinite(interval.low) && isfinite(high) ? high : NAN;
    if (low > 0 || high < 0)
        change->verdict = (low > 0) == sample->more_is_better ? "better" : "worse";
}
