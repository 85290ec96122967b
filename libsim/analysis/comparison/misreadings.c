/* What a lower mean can hide, and where a comparison would mislead. */
#include "analysis/comparison/pairing.h"
#include "analysis/groups.h"

#include <math.h>

/* Fewer jobs than this share on another type of GPU are not worth a warning. */
static const double notable_share = 0.01;

static gboolean moves_at_same_speed(const Pairing *pairing, guint job)
{
    const GpusimSchedule *before = pairing->sides[BEFORE]->schedule;
    const GpusimSchedule *after = pairing->sides[AFTER]->schedule;
    if (before->runs[job].gpus == 0 || after->runs[job].gpus == 0 || before->runs[job].sites == 0 ||
        after->runs[job].sites == 0 ||
        before->runs[job].end - before->runs[job].start != after->runs[job].end - after->runs[job].start)
        return FALSE;
    return strcmp(run_gpu_type(before, job), run_gpu_type(after, job)) != 0;
}

static gboolean is_new(const Run *before, const Run *after, RunState state)
{
    return after->state == state && before->state != state;
}

void count_jobs(Pairing *pairing)
{
    Figures *figures = &pairing->comparison->figures;
    figures->identical = TRUE;
    for (guint i = 0; i < pairing->replicates && figures->identical; i++)
        figures->identical =
            memcmp(pairing->sides[BEFORE]->each[i].outcomes, pairing->sides[AFTER]->each[i].outcomes,
                   pairing->jobs * sizeof(Outcome)) == 0;
    for (guint job = 0; job < pairing->jobs; job++) {
        const Run *before = &pairing->sides[BEFORE]->schedule->runs[job];
        const Run *after = &pairing->sides[AFTER]->schedule->runs[job];
        figures->newly.rejected += is_new(before, after, RUN_REJECTED);
        figures->newly.never_started +=
            is_new(before, after, RUN_NEVER_STARTED) && before->state != RUN_REJECTED;
        figures->newly.timed_out += is_new(before, after, RUN_TIMEOUT) && run_started(before);
        figures->newly.preempted += run_was_preempted(after) && !run_was_preempted(before);
        figures->identical = figures->identical && before->state == after->state;
        pairing->comparison->dropped += is_dropped(pairing, job);
        if (!ran_in_both(pairing, 0, job))
            continue;
        guint32 wait_before_s = pairing_outcome(pairing, BEFORE, 0, job).wait_s;
        guint32 wait_after_s = pairing_outcome(pairing, AFTER, 0, job).wait_s;
        figures->jobs.compared++;
        figures->jobs.sooner += wait_after_s < wait_before_s;
        figures->jobs.later += wait_after_s > wait_before_s;
        figures->jobs.other_gpu_type += moves_at_same_speed(pairing, job);
    }
}

static gboolean misses_gpus(const GpusimSchedule *schedule)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(schedule->cluster, &info);
    for (guint i = 0; i < schedule->trace->requests->len; i++) {
        const Request *request = g_ptr_array_index(schedule->trace->requests, i);
        if (count_gpus(request->gpus) + count_gpus(request->held.gpus) + request->shards.count > 0)
            return FALSE;
    }
    return info.gpus > 0;
}

void warn_of_misreadings(Pairing *pairing)
{
    const GpusimComparison *comparison = pairing->comparison;
    const Figures *figures = &comparison->figures;
    if (comparison->dropped > 0)
        warn(comparison->warnings,
             "%.0f of the jobs that ran in the baseline do not run here. They are left out of the waits on "
             "both "
             "sides, but the room that they leave shortens the waits of the others.",
             comparison->dropped);
    if (figures->jobs.other_gpu_type > notable_share * figures->jobs.compared)
        warn(
            comparison->warnings,
            "%.0f of the jobs move to another type of GPU and run just as long there. If the types differ in "
            "speed, so would the result.",
            figures->jobs.other_gpu_type);
    if (misses_gpus(pairing->sides[AFTER]->schedule))
        warn(
            comparison->warnings,
            "The cluster has GPUs, but no job in the trace asks for one, so waits for GPUs are not replayed. "
            "sacct shows them only with gres/gpu in AccountingStorageTRES.");
}
