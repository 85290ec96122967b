/* Changes in what a whole replay adds up to: use of the cluster, delivered shares, and jobs and work that
 * are lost. */
#include "analysis/comparison/pairing.h"
#include "analysis/shares/shares.h"

#include <math.h>

static void sample_summaries(const Pairing *pairing, const char *metric, Sample *sample)
{
    *sample = (Sample){.replicates = pairing->replicates};
    for (guint replicate = 0; replicate < pairing->replicates; replicate++)
        for (int side = 0; side < SIDES; side++)
            sample->in_replicate[replicate][side] =
                gpusim_summary_get(pairing->sides[side]->each[replicate].summary, metric);
}

/* How long each block lasts within the period that use is taken over, and what is held meanwhile. */
typedef struct {
    TimeRange periods[MOST_BLOCKS];
    double length_s[MOST_BLOCKS];
    Usage held[MOST_BLOCKS];
} Timetable;

static void add_run(Timetable *timetable, const Blocks *blocks, const Run *run)
{
    for (guint block = 0; block < blocks->count && timetable->periods[block].from < run->end; block++) {
        double seconds = overlap_s(timetable->periods[block], run->start, run->end);
        timetable->held[block].cpu += seconds * run->cpus;
        timetable->held[block].memory += seconds * (double)run->mem_mb;
        timetable->held[block].gpu += seconds * run->gpus;
    }
}

static void fill_timetable(Timetable *timetable, const Blocks *blocks, const GpusimReplicates *replicates)
{
    const GpusimSchedule *schedule = replicates->schedule;
    gint64 from = schedule->period.from;
    gint64 to = from + (gint64)gpusim_summary_get(replicates->each[0].summary, "period");
    for (guint block = 0; block < blocks->count; block++) {
        timetable->periods[block] =
            (TimeRange){block > 0 ? blocks->starts[block] : from,
                        block + 1 < blocks->count ? MIN(to, blocks->starts[block + 1]) : to};
        timetable->length_s[block] = overlap_s(timetable->periods[block], from, to);
    }
    for (guint job = 0; job < schedule->trace->jobs->len; job++)
        for (const Run *run = &schedule->runs[job]; run != NULL; run = schedule_earlier_run(schedule, run))
            if (run_started(run))
                add_run(timetable, blocks, run);
}

/* What utilisation is multiplied by when a block is left out. */
static double factor_without(const Timetable *timetable, guint blocks, gsize offset, guint left_out)
{
    double held = 0;
    double length_s = 0;
    for (guint block = 0; block < blocks; block++) {
        held += G_STRUCT_MEMBER(double, &timetable->held[block], offset);
        length_s += timetable->length_s[block];
    }
    return (1 - G_STRUCT_MEMBER(double, &timetable->held[left_out], offset) / held) /
           (1 - timetable->length_s[left_out] / length_s);
}

void compare_utilization(Pairing *pairing)
{
    static const struct {
        const char *metric;
        gsize offset;
    } resources[] = {{"utilization.cpu", offsetof(Usage, cpu)},
                     {"utilization.memory", offsetof(Usage, memory)},
                     {"utilization.gpu", offsetof(Usage, gpu)}};
    Timetable timetables[SIDES] = {0};
    for (int side = 0; side < SIDES; side++)
        fill_timetable(&timetables[side], &pairing->blocks, pairing->sides[side]);
    for (gsize i = 0; i < G_N_ELEMENTS(resources); i++) {
        Sample sample;
        sample_summaries(pairing, resources[i].metric, &sample);
        sample.more_is_better = sample.is_share = TRUE;
        sample.blocks = pairing->blocks.count;
        for (guint block = 0; block < sample.blocks; block++)
            for (int side = 0; side < SIDES; side++)
                sample.without[block][side] =
                    sample.in_replicate[0][side] == 0
                        ? 0
                        : sample.in_replicate[0][side] *
                              factor_without(&timetables[side], sample.blocks, resources[i].offset, block);
        add_change(pairing, resources[i].metric, &sample);
    }
}

void compare_shares(Pairing *pairing)
{
    Sample sample;
    sample_summaries(pairing, "shares.distance", &sample);
    sample.is_share = TRUE;
    sample.blocks = isnan(sample.in_replicate[0][BEFORE]) ? 0 : pairing->blocks.count;
    for (int side = 0; side < SIDES && sample.blocks > 0; side++) {
        double distances[MOST_BLOCKS];
        shares_distances_without(pairing->sides[side]->schedule, &pairing->blocks, distances);
        for (guint block = 0; block < sample.blocks; block++)
            sample.without[block][side] = distances[block];
    }
    add_change(pairing, "shares.distance", &sample);
}

/* What would have become of the jobs that no longer run is unknown, so a fall in losses is no gain. */
static void doubt_gain(GpusimComparison *comparison)
{
    GpusimChange *change = &g_array_index(comparison->changes, GpusimChange, comparison->changes->len - 1);
    if (comparison->dropped > 0 && change->high < 0) {
        change->high = NAN;
        change->verdict = "unclear";
    }
}

/* No blocks are resampled here: a job that is refused on one day only is refused all the same. */
void compare_losses(Pairing *pairing)
{
    static const char *const metrics[] = {"jobs.rejected",  "jobs.never_started", "jobs.timed_out",
                                          "jobs.preempted", "jobs.node_failed",   "hours.gpu_lost",
                                          "stops.lost_all", "stops.count",        "stops.gpu_hours"};
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++) {
        Sample sample;
        sample_summaries(pairing, metrics[i], &sample);
        sample.is_loss = TRUE;
        add_change(pairing, metrics[i], &sample);
        doubt_gain(pairing->comparison);
    }
}
