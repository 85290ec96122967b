#include "engine/recorded.h"

static void copy_run(GpusimSchedule *schedule, guint index)
{
    const Job *job = trace_job(schedule->trace, index);
    const Request *request = trace_request(schedule->trace, job);
    Totals totals = job_ran(job) ? request_held(request) : request_totals(request);
    Run *run = &schedule->runs[index];
    schedule_init_run(schedule, index, &totals);
    if (job->start == GPUSIM_NO_TIME) {
        if (run->state == RUN_NEVER_STARTED && run->reason == 0)
            run->reason =
                names_intern(schedule->reasons, job_ran(job) ? "the trace does not say when it started"
                                                             : "still pending when the trace was taken");
        return;
    }
    run->start = job->start;
    run->end = job->start + job->run_s;
    run->state = (guint8)run_state_of(job->fate);
    schedule->busy.cpu += (double)run->cpus * (double)job->run_s;
    schedule->busy.memory += (double)run->mem_mb * (double)job->run_s;
    schedule->busy.gpu += (double)run->gpus * (double)job->run_s;
}

gboolean follow_record(GpusimSchedule *schedule, GError **error)
{
    const GpusimTrace *trace = schedule->trace;
    gint64 started = 0;
    gint64 unknown = 0;
    gint64 early = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        copy_run(schedule, i);
        started += job->start != GPUSIM_NO_TIME;
        unknown += job->start == GPUSIM_NO_TIME && job_ran(job);
        early += job->start != GPUSIM_NO_TIME && job->start < job->eligible;
    }
    if (started == 0 && unknown > 0)
        return fail(
            error,
            "the policy recorded needs start times, which the trace does not have; add Start to sacct's "
            "fields, or choose another policy");
    if (unknown > 0)
        warn(schedule->warnings,
             "%" G_GINT64_FORMAT " of the jobs have no recorded start, and count as never started.", unknown);
    if (early > 0)
        warn(schedule->warnings,
             "%" G_GINT64_FORMAT " of the jobs are recorded as starting before they were eligible, and "
             "count as not waiting; if the clocks changed, give --timezone.",
             early);
    return TRUE;
}
