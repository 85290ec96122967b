#include "analysis/waits.h"

gboolean job_is_measured(const GpusimSchedule *schedule, gsize index)
{
    const Job *job = trace_job(schedule->trace, index);
    const Run *run = &schedule->runs[index];
    if (!job_wants_to_run(job))
        return FALSE;
    if (run_started(run))
        return MAX(run->start, job->submit) >= schedule->trace->window_start;
    gboolean start_is_unknown = schedule->follows_record && job_ran(job);
    return run->state == RUN_NEVER_STARTED && run->eligible != GPUSIM_NO_TIME && !start_is_unknown;
}

gboolean job_is_shut_out(const GpusimSchedule *schedule, gsize index)
{
    const Run *run = &schedule->runs[index];
    return !run_started(run) && run->state != RUN_MERGED && !schedule->follows_record &&
           job_wants_to_run(trace_job(schedule->trace, index));
}

Service service_of(const GpusimSchedule *schedule, gsize index, Horizon horizon)
{
    const GpusimTrace *trace = schedule->trace;
    TimeRange counted = {trace->window_start, horizon == UNTIL_WINDOW_END ? trace->window_end : G_MAXINT64};
    Service service = {0};
    for (const Run *run = &schedule->runs[index]; run != NULL; run = schedule_earlier_run(schedule, run)) {
        gint64 until = run_started(run) ? run->start : MIN(trace->window_end, trace->last_time);
        if (run->eligible != GPUSIM_NO_TIME)
            service.wait_s += overlap_s(counted, run->eligible, until);
        if (run_started(run))
            service.run_s += (double)(run->end - run->start);
    }
    return service;
}
