/* Changes in wait, turnaround and slowdown. Each replicate's figures are exact. Those with a block left out
 * come from histograms, so that the jackknife need not go through the jobs again. */
#include "analysis/comparison/pairing.h"

#include <math.h>

/* Bin 0 holds zeros. The others split each power of two into 32 by the leading bits of a float. */
enum {
    ONE_AS_BITS = 0x3F800000,
    BITS_WITHIN_BIN = 18,
    BINS = 1 + 34 * 32,
};

typedef struct {
    double count, sum;
    double bins[BINS];
} Histogram;

typedef union {
    float number;
    guint32 bits;
} Float;

typedef enum {
    WAIT,
    TURNAROUND,
    SLOWDOWN,
} Measure;

static const struct {
    const char *name;
    gsize offset;
} statistics[] = {
    {"mean", offsetof(Distribution, mean)}, {"p50", offsetof(Distribution, p50)},
    {"p90", offsetof(Distribution, p90)},   {"p99", offsetof(Distribution, p99)},
    {"max", offsetof(Distribution, max)},
};

static void histogram_add(Histogram *histogram, double value)
{
    histogram->count++;
    histogram->sum += value;
    histogram->bins[value < 1 ? 0 : 1 + (((Float){(float)value}.bits - ONE_AS_BITS) >> BITS_WITHIN_BIN)]++;
}

static double bin_start(guint bin)
{
    return (Float){.bits = ONE_AS_BITS + ((bin - 1) << BITS_WITHIN_BIN)}.number;
}

static double histogram_quantile(const Histogram *histogram, double share)
{
    double left = share * histogram->count;
    guint bin = 0;
    for (; bin + 1 < BINS && left > histogram->bins[bin]; bin++)
        left -= histogram->bins[bin];
    return bin == 0 ? 0
                    : bin_start(bin) + left / histogram->bins[bin] * (bin_start(bin + 1) - bin_start(bin));
}

static Distribution distribution_without(const Histogram *of_block, guint blocks, guint left_out)
{
    Histogram rest = {0};
    for (const Histogram *block = of_block; block < of_block + blocks; block++) {
        if (block == of_block + left_out)
            continue;
        rest.count += block->count;
        rest.sum += block->sum;
        for (guint bin = 0; bin < BINS; bin++)
            rest.bins[bin] += block->bins[bin];
    }
    if (rest.count == 0)
        return distribution_of(NULL, 0);
    return (Distribution){rest.sum / rest.count, histogram_quantile(&rest, 0.5),
                          histogram_quantile(&rest, 0.9), histogram_quantile(&rest, 0.99),
                          histogram_quantile(&rest, 1)};
}

/* Returns how many values it wrote. */
static gsize gather(const Pairing *pairing, Measure measure, int side, guint replicate, double *values,
                    Histogram *of_block)
{
    const GpusimTrace *trace = pairing->sides[side]->schedule->trace;
    gsize count = 0;
    for (guint job = 0; job < pairing->jobs; job++) {
        if (!(measure == WAIT ? ran_in_both(pairing, replicate, job) : ended_alike(pairing, replicate, job)))
            continue;
        Outcome outcome = pairing_outcome(pairing, side, replicate, job);
        double value = measure == WAIT ? outcome.wait_s : outcome_service(outcome).turnaround_s;
        values[count] = measure == SLOWDOWN ? slowdown_of(trace_job(trace, job), value) : value;
        histogram_add(&of_block[pairing->blocks.of_job[job]], values[count++]);
    }
    return count;
}

/* `samples` has one for each statistic. */
static void sample_side(const Pairing *pairing, Measure measure, int side, Sample *samples)
{
    g_autofree double *values = g_new(double, pairing->jobs + 1);
    g_autofree Histogram *of_block = g_new0(Histogram, pairing->blocks.count + 1);
    for (guint replicate = 0; replicate < pairing->replicates; replicate++) {
        Distribution exact =
            distribution_of(values, gather(pairing, measure, side, replicate, values, of_block));
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
            samples[i].in_replicate[replicate][side] = G_STRUCT_MEMBER(double, &exact, statistics[i].offset);
    }
    for (guint block = 0; block < pairing->blocks.count; block++) {
        Distribution rest = distribution_without(of_block, pairing->blocks.count, block);
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
            samples[i].without[block][side] = G_STRUCT_MEMBER(double, &rest, statistics[i].offset);
    }
}

void compare_distributions(Pairing *pairing)
{
    static const char *const names[] = {
        [WAIT] = "wait", [TURNAROUND] = "turnaround", [SLOWDOWN] = "bounded_slowdown"};
    g_autofree Sample *samples = g_new0(Sample, G_N_ELEMENTS(statistics));
    for (Measure measure = 0; measure < G_N_ELEMENTS(names); measure++) {
        sample_side(pairing, measure, BEFORE, samples);
        sample_side(pairing, measure, AFTER, samples);
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++) {
            g_autofree char *metric = g_strjoin(".", names[measure], statistics[i].name, NULL);
            samples[i].replicates = pairing->replicates;
            samples[i].blocks = pairing->blocks.count;
            add_change(pairing, metric, &samples[i]);
        }
    }
}
