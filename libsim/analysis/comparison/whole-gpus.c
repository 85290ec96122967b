/* Where some jobs share GPUs or run on slices: what becomes of those that still need whole ones. */
#include "analysis/comparison/pairing.h"
#include "whatif/cards.h"

#include <math.h>

typedef struct {
    double jobs, wait_s[SIDES];
} Waits;

static gboolean needs_whole_gpus(const GpusimSchedule *schedule, const Job *job)
{
    const Request *request = trace_request(schedule->trace, job);
    const Pace *pace = trace_pace(schedule->trace, job);
    return request->gpus[0].count > 0 && (pace == NULL || !pace->is_uncertain) &&
           (guint)MAX(1, request->gpu_places) >= schedule->jobs_per_gpu &&
           !is_mig_type(trace_text(schedule->trace, request->gpus[0].type));
}

Bitset *find_whole_gpu_jobs(const GpusimSchedule *schedule)
{
    Bitset *jobs = bitset_new(schedule->trace->jobs->len);
    for (guint i = 0; i < schedule->trace->jobs->len && schedule->variant != NULL; i++)
        if (needs_whole_gpus(schedule, trace_job(schedule->trace, i)))
            bitset_add(jobs, i);
    return jobs;
}

static void add_job(Waits *waits, const Pairing *pairing, guint replicate, guint job)
{
    Horizon horizon = horizon_of_means(pairing->sides[BEFORE]->schedule->trace);
    waits->jobs++;
    for (int side = 0; side < SIDES; side++)
        waits->wait_s[side] += pairing_service(pairing, side, replicate, job, horizon).wait_s;
}

static void compare_whole_gpu_waits(Pairing *pairing)
{
    Sample sample = {.replicates = pairing->replicates, .blocks = pairing->blocks.count};
    Waits all = {0};
    Waits of_block[MOST_BLOCKS] = {0};
    gint64 jobs = 0;
    gint64 dropped = 0;
    for (guint replicate = 0; replicate < pairing->replicates; replicate++) {
        Waits own = {0};
        BITSET_FOREACH (job, pairing->sides[AFTER]->each[replicate].whole_gpu_jobs, pairing->jobs) {
            dropped += replicate == 0 && is_dropped(pairing, job);
            if (!is_compared(pairing, replicate, job))
                continue;
            jobs += replicate == 0;
            add_job(&own, pairing, replicate, job);
            add_job(&all, pairing, replicate, job);
            add_job(&of_block[pairing->blocks.of_job[job]], pairing, replicate, job);
        }
        for (int side = 0; side < SIDES; side++)
            sample.in_replicate[replicate][side] = own.jobs > 0 ? own.wait_s[side] / own.jobs : NAN;
    }
    for (guint block = 0; block < sample.blocks; block++)
        for (int side = 0; side < SIDES; side++)
            sample.without[block][side] =
                of_block[block].jobs > 0 && of_block[block].jobs < all.jobs
                    ? (all.wait_s[side] - of_block[block].wait_s[side]) / (all.jobs - of_block[block].jobs)
                    : NAN;
    if (jobs + dropped == 0)
        return;
    add_change(pairing, "wait.whole_gpu_mean", &sample);
    GArray *changes = pairing->comparison->changes;
    g_array_index(changes, GpusimChange, changes->len - 1).jobs = jobs;
    g_array_index(changes, GpusimChange, changes->len - 1).dropped = dropped;
}

void compare_sharing(Pairing *pairing)
{
    const GpusimSchedule *schedule = pairing->sides[AFTER]->schedule;
    Figures *figures = &pairing->comparison->figures;
    figures->sharing.speed = schedule->shared_s > 0 ? schedule->shared_work_s / schedule->shared_s : NAN;
    figures->sharing.stated = schedule->cluster->sharing.is_stated;
    figures->sharing.by_policy = schedule->jobs_per_gpu > 1;
    if (schedule->shared_s == 0)
        return;

    if (figures->identical == 0)
        warn(pairing->comparison->notes, "A shared GPU counts once and each MIG instance counts as a GPU, so "
                                         "GPUs in use and idle GPU-hours say little here.");
    compare_whole_gpu_waits(pairing);
}
