#include "traces/window.h"

#include "base/duration.h"
#include "base/quantity.h"

enum {
    /* The least evidence of a dump: how long no job ends, how many end in as long a time after that, and
     * how many job numbers are missing before. */
    QUIET_S = 10 * MINUTE_S,
    LATER_ENDS = 20,
    MISSING_JOBS = 20,
    SPARSER = 2,

    /* Later arrivals are replayed for as long again as the window lasts, and at least this long. */
    LEAST_SEQUEL_S = 7 * DAY_S,
};

/* The records in a part of a trace, and the range of their job numbers. */
typedef struct {
    gint64 count, lowest, highest;
} Numbers;

/* When it really left the cluster or the queue; G_MAXINT64 if it had not. */
static gint64 recorded_end(const Job *job)
{
    if (job->fate == FATE_RUNNING || job->fate == FATE_PENDING)
        return G_MAXINT64;
    if (job->end != GPUSIM_NO_TIME)
        return job->end;
    return (job->start != GPUSIM_NO_TIME ? job->start : job->submit) + job->run_s;
}

static void count_number(Numbers *numbers, const char *id)
{
    gint64 number = 0;
    if (scan_digits(&id, &number) == 0)
        return;
    numbers->lowest = numbers->count > 0 ? MIN(numbers->lowest, number) : number;
    numbers->highest = MAX(numbers->highest, number);
    numbers->count++;
}

/* A dump of one user or partition has gaps everywhere, so the earlier part is judged against the later. */
static gboolean is_sparser(Numbers earlier, Numbers later)
{
    double span = (double)(earlier.highest - earlier.lowest + 1);
    double density = MIN(1, (double)later.count / (double)(later.highest - later.lowest + 1));
    if (earlier.count == 1)
        span = (double)(later.lowest - earlier.lowest);
    double expected = span * density;
    return expected >= (double)(earlier.count + MISSING_JOBS) &&
           expected >= (double)(SPARSER * earlier.count);
}

/* Such a dump holds an earlier submission only if the job was still running or queued at its start. */
gint64 find_dump_start(const GpusimTrace *trace)
{
    gint64 first_end = G_MAXINT64;
    for (guint i = 0; i < trace->jobs->len; i++)
        if (job_ended(trace_job(trace, i)) && trace_job(trace, i)->start != GPUSIM_NO_TIME)
            first_end = MIN(first_end, recorded_end(trace_job(trace, i)));
    if (first_end == G_MAXINT64)
        return GPUSIM_NO_TIME;
    gint64 quiet_s = first_end - trace_job(trace, trace->by_submit[0])->submit;
    if (quiet_s < QUIET_S)
        return GPUSIM_NO_TIME;

    Numbers earlier = {0};
    Numbers later = {0};
    gint64 ends = 0;
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        count_number(job->submit < first_end ? &earlier : &later, job->id);
        ends += job_ended(job) && recorded_end(job) < first_end + quiet_s;
    }
    return ends >= LATER_ENDS && earlier.count > 0 && later.count > 0 && is_sparser(earlier, later)
               ? first_end
               : GPUSIM_NO_TIME;
}

static gboolean has_recorded_starts(const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->start != GPUSIM_NO_TIME)
            return TRUE;
    return FALSE;
}

void open_window(GpusimTrace *trace, gint64 start, const char *lead)
{
    gboolean has_starts = has_recorded_starts(trace);
    guint running = 0;
    guint waiting = 0;
    trace->window_start = start;
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &g_array_index(trace->jobs, Job, i);
        if (job->id == NULL || job->submit >= start)
            continue;
        if (has_starts && recorded_end(job) < start) {
            g_array_append_val(trace->history, *job);
            job->id = NULL;
        } else if (job->start != GPUSIM_NO_TIME && job->start < start) {
            running++;
        } else {
            waiting++;
        }
    }

    guint over = trace->history->len;
    if (trace->is_queue && over > 0)
        warn_as(trace->warnings, GPUSIM_KIND_DETAIL,
                "%s The %u job%s that had ended by then count as skipped.", lead, over, plural(over));
    else if (trace->is_queue)
        return;
    else if (has_starts && running + waiting + over > 0)
        warn_as(
            trace->warnings, GPUSIM_KIND_DETAIL,
            "%s Of the earlier jobs, %u running and %u queued then are replayed, and their waits count from "
            "that time on; %u that had ended count as skipped.",
            lead, running, waiting, over);
    else if (waiting > 0)
        warn(trace->warnings,
             "%s The trace has no start times, so all earlier jobs (%u) are simulated as the warm-up, "
             "and only their waits from that time on count.",
             lead, waiting);
}

void close_window(GpusimTrace *trace, gint64 end)
{
    if (trace->jobs->len == 0 || end > trace->last_time)
        return;
    gint64 start = MAX(trace->window_start, trace_job(trace, trace->by_submit[0])->submit);
    gboolean is_empty = end <= start;
    gint64 sequel_end = is_empty ? end : end + MAX(end - start, LEAST_SEQUEL_S);
    gint64 late = 0;
    trace->window_end = is_empty ? G_MAXINT64 : end;
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &g_array_index(trace->jobs, Job, trace->by_submit[i]);
        if (job->id == NULL || job->submit < end)
            continue;
        if (job->submit < sequel_end)
            g_array_append_val(trace->later, *job);
        job->id = NULL;
        late++;
    }
    if (trace->later->len > 0)
        warn_as(trace->warnings, GPUSIM_KIND_DETAIL,
                "Skipped %" G_GINT64_FORMAT
                " job%s submitted after the window; the first %u still compete with "
                "its jobs. Means count the waiting inside the window, and percentiles each job's whole wait.",
                late, plural(late), trace->later->len);
    else if (late > 0)
        warn_as(trace->warnings, GPUSIM_KIND_DETAIL,
                "Skipped %" G_GINT64_FORMAT " job%s submitted after the window.", late, plural(late));
}
