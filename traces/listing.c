#include "traces/listing.h"

#include "base/duration.h"

/* The least that can be said: it was taken after everything that it shows had happened. */
static gint64 find_listing_time(const Reading *reading, gint64 from)
{
    const GpusimTrace *trace = reading->trace;
    gint64 latest = reading->last_pass;
    gint64 longest_s = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        latest = MAX(latest, MAX(job->submit, job->end));
        if (job->start != GPUSIM_NO_TIME)
            latest = MAX(latest, job->start + MAX(1, job->run_s));
        else if (job->submit != GPUSIM_NO_TIME && job_ran(job))
            latest = MAX(latest, job->submit + MAX(1, job->run_s));
        longest_s = MAX(longest_s, job->run_s);
    }
    if (latest != GPUSIM_NO_TIME)
        return latest;
    if (from == GPUSIM_NO_TIME)
        warn(trace->warnings,
             "The listing has no dates, so its clock begins before its oldest running job, and it was taken "
             "at second "
             "%" G_GINT64_FORMAT "; --from gives the real time.",
             longest_s + 1);
    return from != GPUSIM_NO_TIME ? from : longest_s + 1;
}

static void fill_in_times(Job *job, gint64 now)
{
    if (job_ran(job) && job->start == GPUSIM_NO_TIME)
        job->start = MAX(job->submit, now - MAX(1, job->run_s + job_ended(job)));
    else if (job->fate == FATE_RUNNING && job->run_s == 0)
        job->run_s = CLAMP(now - job->start, 0, MAX_DURATION_S);
    if (job->submit != GPUSIM_NO_TIME)
        return;
    job->submit = job_ran(job) ? job->start : now;
    if (job->eligible != GPUSIM_NO_TIME || job_ran(job))
        job->eligible = MAX(job->eligible, job->submit);
    if (job->fate == FATE_CANCELLED)
        job->end = MAX(job->end, job->submit);
}

void settle_listing(Reading *reading, gint64 from)
{
    GpusimTrace *trace = reading->trace;
    if (reading->listed_at == GPUSIM_NO_TIME)
        reading->listed_at = find_listing_time(reading, from);
    gint64 unsubmitted = 0;
    gint64 unlimited = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &g_array_index(trace->jobs, Job, i);
        gboolean is_queued = job->fate == FATE_PENDING || job->fate == FATE_RUNNING;
        trace->is_queue |= is_queued;
        unsubmitted += job->fate == FATE_PENDING && job->submit == GPUSIM_NO_TIME;
        unlimited += is_queued && job->limit_s < 0;
        fill_in_times(job, reading->listed_at);
    }
    trace->last_time = MAX(trace->last_time, reading->listed_at);
    if (!trace->is_queue)
        return;

    trace->has_limits = TRUE; /* no run time is known that could stand in for one */
    warn(trace->warnings, "This is a queue as it stood, so each job runs to its time limit and no new job "
                          "arrives. Real jobs mostly end sooner.");
    if (trace->has_priorities)
        warn(trace->warnings, "Jobs are taken in the order of their listed priorities; a policy's option "
                              "order=configured works them out anew.");
    if (unlimited > 0)
        warn_as(trace->warnings, GPUSIM_KIND_GUESS,
                "The listing gives no time limit for %" G_GINT64_FORMAT
                " job%s, so the starts are guesses: each has its "
                "partition's limit, or with none runs for a day more. squeue -o %%all shows the limits.",
                unlimited, plural(unlimited));
    if (unsubmitted > 0)
        warn(trace->warnings, "The listing has no submit times, so waits count from when it was taken.");
}
