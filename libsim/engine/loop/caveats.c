#include "engine/loop/caveats.h"

#include "base/duration.h"

#include <math.h>

typedef struct {
    gint64 misfits; /* rejected, though the trace has them run */
    guint first_misfit;
    gint64 unfinished, unlimited, cut_off;
    double gpu_s, lower_bound_gpu_s;
} Tally;

static Tally tally_runs(const GpusimSchedule *schedule)
{
    Tally tally = {0};
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        const Job *job = trace_job(schedule->trace, i);
        const Run *run = &schedule->runs[i];
        if (run->state == RUN_REJECTED && job_ran(job) && tally.misfits++ == 0)
            tally.first_misfit = i;
        if (!run_started(run))
            continue;
        double gpu_s = (double)run->gpus * (double)attained_at(schedule, run, run->end).ran_s;
        tally.gpu_s += gpu_s;
        tally.lower_bound_gpu_s += job->fate == FATE_TIMEOUT || job->fate == FATE_PREEMPTED ? gpu_s : 0;
        tally.unfinished += job->fate == FATE_RUNNING || job->fate == FATE_PENDING;
        tally.unlimited += run->limit_s >= GPUSIM_UNLIMITED;
        tally.cut_off += run->cut_off;
    }
    return tally;
}

/* Over a day or more of arrivals, more work than the cluster can do makes the queue grow without end. */
static void warn_of_overload(GpusimSchedule *schedule)
{
    const GpusimTrace *trace = schedule->trace;
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(schedule->cluster, &info);
    double span_s = (double)(trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit -
                             MAX(trace->window_start, trace_job(trace, trace->by_submit[0])->submit));
    double cpu_load = schedule->busy.cpu / (double)MAX(1, info.cpus) / MAX(1, span_s);
    double gpu_load = schedule->busy.gpu / (double)MAX(1, info.gpus) / MAX(1, span_s);
    if (span_s >= DAY_S && MAX(cpu_load, gpu_load) > 1)
        warn_as(schedule->warnings, GPUSIM_KIND_MISLEADING,
                "The jobs need %.0f%% of the %s time that the cluster has while they arrive, so the queue "
                "keeps growing and waits depend on the length of the trace.",
                100 * MAX(cpu_load, gpu_load), gpu_load > cpu_load ? "GPU" : "CPU");
}

void add_caveats(GpusimSchedule *schedule, const GpusimSetup *setup)
{
    const GpusimTrace *trace = schedule->trace;
    if (trace->jobs->len == 0)
        return;
    Tally tally = tally_runs(schedule);
    Warnings *warnings = schedule->warnings;

    if (tally.misfits > 0 && !trace->is_recorded)
        warn_as(warnings, GPUSIM_KIND_MISMATCH,
                "%" G_GINT64_FORMAT
                " job%s can never run on this cluster and %s rejected, so the configuration "
                "does not match the trace. The first is job %s: %s.",
                tally.misfits, plural(tally.misfits), tally.misfits == 1 ? "is" : "are",
                trace_job(trace, tally.first_misfit)->id,
                names_text(schedule->reasons, schedule->runs[tally.first_misfit].reason));
    else if (tally.misfits > 0)
        warn_as(warnings, GPUSIM_KIND_MISMATCH,
                "%" G_GINT64_FORMAT
                " job%s that really ran %s rejected, so the configuration does not match the trace. "
                "The first is job %s: %s.",
                tally.misfits, plural(tally.misfits), tally.misfits == 1 ? "is" : "are",
                trace_job(trace, tally.first_misfit)->id,
                names_text(schedule->reasons, schedule->runs[tally.first_misfit].reason));
    if (tally.cut_off > 0)
        warn_as(warnings, GPUSIM_KIND_MISLEADING,
                "Slowed down or given a shorter limit, %" G_GINT64_FORMAT
                " job%s timed out, which shortens the turnaround shown.",
                tally.cut_off, plural(tally.cut_off));
    warn_of_overload(schedule);

    if (!setup->preempts && schedule->cluster->preemption.type != PREEMPT_NOBODY)
        warn_about(warnings, GPUSIM_KIND_NOT_MODELLED, "PreemptType",
                   "The configuration has preemption (PreemptType), which this policy does not model; "
                   "the policy slurm does.");
    if (!setup_has_timers(setup) && (*gpusim_setup_get_setting(setup, "SchedulerType") != '\0' ||
                                     *gpusim_setup_get_setting(setup, "SchedulerParameters") != '\0'))
        warn_as(warnings, GPUSIM_KIND_NOT_MODELLED,
                "SchedulerType and SchedulerParameters have no effect under this policy; the policy "
                "slurm follows them.");
    if (tally.unlimited > 0)
        warn(warnings,
             "%" G_GINT64_FORMAT " of the jobs have no time limit, so plans cannot tell when they end.",
             tally.unlimited);
    if (tally.unfinished > 0 && !trace->is_queue)
        warn(warnings,
             "%" G_GINT64_FORMAT
             " of the jobs had not ended when the trace was taken. They run to their limit, or "
             "with none to the end of the trace.",
             tally.unfinished);
    if (tally.lower_bound_gpu_s > 0)
        warn_as(
            warnings, GPUSIM_KIND_MISLEADING,
            "Jobs that timed out or were preempted hold %d%% of the GPU-hours. They are replayed as long as "
            "they ran, which is less than they needed.",
            (int)ceil(100 * tally.lower_bound_gpu_s / tally.gpu_s));
}
