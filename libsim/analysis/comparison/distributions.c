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

/* One of the things that are measured, followed up to one horizon. */
typedef struct {
    Measure measure;
    Horizon horizon;
} Quantity;

/* Returns how many values it wrote. */
static gsize gather(const Pairing *pairing, Quantity quantity, int side, guint replicate, double *values,
                    Histogram *of_block)
{
    const GpusimTrace *trace = pairing->sides[side]->schedule->trace;
    Measure measure = quantity.measure;
    gsize count = 0;
    for (guint job = 0; job < pairing->jobs; job++) {
        if (!(measure == WAIT ? is_compared(pairing, replicate, job) : ended_alike(pairing, replicate, job)))
            continue;
        Service service = pairing_service(pairing, side, replicate, job, quantity.horizon);
        values[count] = measure == WAIT         ? service.wait_s
                        : measure == TURNAROUND ? turnaround_of(service)
                                                : slowdown_of(trace_job(trace, job), service);
        histogram_add(&of_block[pairing->blocks.of_job[job]], values[count++]);
    }
    return count;
}

/* `samples` has a row for each statistic. */
static void sample_side(const Pairing *pairing, Quantity quantity, int side, Sample (*samples)[HORIZONS])
{
    g_autofree double *values = g_new(double, pairing->jobs + 1);
    g_autofree Histogram *of_block = g_new0(Histogram, pairing->blocks.count + 1);
    for (guint replicate = 0; replicate < pairing->replicates; replicate++) {
        Distribution exact =
            distribution_of(values, gather(pairing, quantity, side, replicate, values, of_block));
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
            samples[i][quantity.horizon].in_replicate[replicate][side] =
                G_STRUCT_MEMBER(double, &exact, statistics[i].offset);
    }
    for (guint block = 0; block < pairing->blocks.count; block++) {
        Distribution rest = distribution_without(of_block, pairing->blocks.count, block);
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++)
            samples[i][quantity.horizon].without[block][side] =
                G_STRUCT_MEMBER(double, &rest, statistics[i].offset);
    }
}

static void compare_measure(Pairing *pairing, Measure measure, const char *name)
{
    Sample samples[G_N_ELEMENTS(statistics)][HORIZONS];
    for (Horizon horizon = 0; horizon < count_horizons(pairing); horizon++) {
        for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++) {
            samples[i][horizon] = empty_sample(pairing);
            samples[i][horizon].least = measure == SLOWDOWN ? 1 : 0;
        }
        for (int side = 0; side < SIDES; side++)
            sample_side(pairing, (Quantity){measure, horizon}, side, samples);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(statistics); i++) {
        g_autofree char *metric = g_strjoin(".", name, statistics[i].name, NULL);
        gboolean is_mean = statistics[i].offset == offsetof(Distribution, mean);
        add_change(pairing, metric, join_horizons(pairing, samples[i], is_mean));
    }
}

void compare_distributions(Pairing *pairing)
{
    compare_measure(pairing, WAIT, "wait");
    compare_measure(pairing, TURNAROUND, "turnaround");
    compare_measure(pairing, SLOWDOWN, "bounded_slowdown");
}
