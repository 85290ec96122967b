/* Two things are left to chance: the order of events, which replicates vary, and which days the trace holds,
 * which a jackknife over its blocks varies. The interval covers both. tools/bench/verdicts measures how often
 * it is right, and the constants here were set with it. */
#include "analysis/comparison/interval.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum {
    POINTS_ON_ELLIPSE = 64
};

/* Any change disturbs a few jobs by chance, too rarely for the blocks to show how much. So the ratio of after
 * to before is never known more closely than this. */
static const double least_ratio_reach = 0.02;

/* A busy spell can last for weeks, so the level of waits differs between traces by about this many times what
 * the blocks of one trace suggest. */
static const double level_inflation = 2;

/* However calm the slow waves happen to be, a standard error is at least this many times that of independent
 * blocks. */
static const double least_dependence = 1.25;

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

static double deviation_of(const Values *values)
{
    double mean = mean_of(values);
    double sum = 0;
    for (guint i = 0; i < values->count; i++)
        sum += (values->values[i] - mean) * (values->values[i] - mean);
    return values->count > 1 ? sqrt(sum / (values->count - 1)) : NAN;
}

static double student(double risk, guint freedom)
{
    return freedom > 0 ? gsl_cdf_tdist_Qinv(risk / 2, freedom) : NAN;
}

static gboolean is_known(const double pair[SIDES])
{
    return !isnan(pair[BEFORE]) && !isnan(pair[AFTER]);
}

/* The standard error of a figure, from its values with each block left out in turn. A queue outlasts
 * midnight, so neighbouring blocks are alike, and the differences between them would understate it. Only the
 * slowest `waves` cosines over the trace are used, which leaves as many degrees of freedom. This is known as
 * the equal-weighted cosine estimator. */
static double standard_error(const Values *without, guint waves)
{
    double squares = 0;
    for (guint wave = 1; wave <= waves; wave++) {
        double sum = 0;
        for (guint i = 0; i < without->count; i++)
            sum += (without->values[i] - without->values[0]) * cos(G_PI * wave * (i + 0.5) / without->count);
        squares += 2 * sum * sum;
    }
    double if_independent = deviation_of(without) * sqrt(without->count);
    return MAX(sqrt(squares / waves), least_dependence * if_independent) * (without->count - 1) /
           without->count;
}

/* Busy days have long waits and large differences alike, so a change is taken as the level before it times a
 * ratio, both on a logarithmic scale. A tenth of the larger is added to before and after, since either may be
 * 0. The interval is the range of the change over an ellipse of plausible levels and ratios. The ratio alone
 * decides whether it holds 0. */
static Interval vary_blocks(const Sample *sample, double before, double after, double risk)
{
    double pad = MAX(MAX(before, after) / 10, 1e-9);
    Values levels = {0};
    Values ratios = {0};
    for (guint i = 0; i < sample->blocks; i++) {
        const double *pair = sample->without[i];
        if (!is_known(pair))
            continue;
        levels.values[levels.count++] = log(pair[BEFORE] + pad);
        ratios.values[ratios.count++] = log((pair[AFTER] + pad) / (pair[BEFORE] + pad));
    }
    guint waves = ratios.count / 2;
    double ratio_reach = hypot(student(risk, waves) * standard_error(&ratios, waves), least_ratio_reach);
    double level_reach = student(RISK, waves) * standard_error(&levels, waves) * level_inflation;

    Interval interval = {INFINITY, -INFINITY};
    for (int point = 0; point < POINTS_ON_ELLIPSE; point++) {
        double angle = 2 * G_PI * point / POINTS_ON_ELLIPSE;
        double level = (before + pad) * exp(level_reach * sin(angle));
        double ratio = (after + pad) / (before + pad) * exp(ratio_reach * cos(angle));
        interval = hull(interval, (Interval){level * (ratio - 1), level * (ratio - 1)});
    }
    /* A bound so far out says nothing. */
    return (Interval){interval.low,
                      interval.high < 100 * MAX(before + pad, after) ? interval.high : INFINITY};
}

/* The level after the change, likewise on a logarithmic scale. The interval holds the plain replay's. */
static Interval vary_level(const Sample *sample, const GpusimChange *change)
{
    double pad = 1e-9;
    for (guint i = 0; i < sample->blocks; i++)
        pad = fmax(pad, sample->without[i][AFTER] / 10);
    Values levels = {0};
    for (guint i = 0; i < sample->blocks; i++)
        if (is_known(sample->without[i]))
            levels.values[levels.count++] = log(sample->without[i][AFTER] + pad);
    guint waves = levels.count / 2;
    double reach = student(RISK, waves) * standard_error(&levels, waves) * level_inflation;
    double level = change->mean_after + pad;
    Interval interval = {fmax(level * exp(-reach) - pad, sample->least),
                         fmin(level * exp(reach) - pad, sample->is_share ? 1 : G_MAXUINT32)};
    return hull(interval, (Interval){change->after, change->after});
}

/* For a trace that is too short for blocks. Replicates agree closely on the few seconds that a shifted timer
 * adds, so a slight change is doubted, unless it is the very same in each or is a count of lost jobs. */
static Interval vary_replicates(const Sample *sample, const Values *deltas, double before, double risk)
{
    double mean = mean_of(deltas);
    double reach = student(risk, deltas->count - 1) * deviation_of(deltas) *
                   sqrt(1.0 / deltas->count + 1 / most_independent);
    if (isnan(reach))
        return (Interval){-INFINITY, INFINITY};
    Interval interval = {mean - reach, mean + reach};
    gboolean is_slight = !sample->is_loss && reach > 0 && fabs(mean) < least_ratio_reach * before;
    return is_slight ? hull(interval, (Interval){0, 0}) : interval;
}

static Interval find_interval(const GpusimChange *change, const Sample *sample, const Values *deltas,
                              double risk)
{
    double mean = mean_of(deltas);
    if (change->blocks == 0)
        return vary_replicates(sample, deltas, change->mean_before, risk);
    /* The blocks hold the replicates' noise too, so here the replicates only set a least width. */
    double reach = student(risk, change->blocks - 1) * deviation_of(deltas) / sqrt(deltas->count);
    Interval interval = vary_blocks(sample, change->mean_before, change->mean_after, risk);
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
    change->after_low = change->after_high = NAN;
    if (isnan(change->delta))
        return (Interval){NAN, NAN};
    if (change->blocks > 0) {
        Interval level = vary_level(sample, change);
        change->after_low = level.low;
        change->after_high = level.high;
    }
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
    if (sample->other != NULL) {
        GpusimChange other = {0};
        interval = hull(interval, describe_sample(&other, sample->other, risk));
        change->after_low = fmin(change->after_low, other.after_low);
        change->after_high = fmax(change->after_high, other.after_high);
    }

    /* No metric falls below its least, and no share rises above 1. */
    double low = MAX(interval.low, sample->least - change->before);
    double high = sample->is_share ? MIN(interval.high, 1 - change->before) : interval.high;
    change->low = isfinite(interval.low) ? low : NAN;
    change->high = isfinite(interval.low) && isfinite(high) ? high : NAN;
    if (low > 0 || high < 0)
        change->verdict = (low > 0) == sample->more_is_better ? "better" : "worse";
}
