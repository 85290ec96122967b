#include "analysis/excerpt.h"

/* Gives a job from before the excerpt the replay as its record. Returns whether it is still there. */
static gboolean record_past(Excerpt *excerpt, Job *job, const Run *run)
{
    if (!run_started(run) || run->start >= excerpt->window_start) {
        job->start = GPUSIM_NO_TIME;
        return job->fate == FATE_CANCELLED ? job->end > excerpt->window_start : run_started(run);
    }
    job->node_list = 0;
    job->start = run->start;
    if (job->fate != FATE_CANCELLED)
        job->end = run->end;
    if (run->end > excerpt->window_start)
        return TRUE;
    job->run_s = run->end - run->start;
    g_array_append_val(excerpt->history, *job);
    return FALSE;
}

gboolean keeps_arrivals(const GpusimTrace *trace, const GpusimSchedule *replay)
{
    return submit_at(trace, trace->jobs->len - 1) == submit_at(replay->trace, trace->jobs->len - 1);
}

guint count_submitted_before(const GpusimTrace *trace, gint64 time)
{
    guint count = 0;
    while (submit_at(trace, count) < time)
        count++;
    return count;
}

void excerpt_init(Excerpt *excerpt, const GpusimTrace *trace, const GpusimSchedule *replay, gint64 from,
                  guint end)
{
    *excerpt = *trace;
    excerpt->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    excerpt->history = g_array_new(FALSE, FALSE, sizeof(Job));
    g_array_append_vals(excerpt->history, trace->history->data, trace->history->len);
    excerpt->by_submit = g_new(guint32, end + 1);
    gboolean is_last = end == trace->jobs->len;
    excerpt->later = is_last ? g_array_ref(trace->later) : g_array_new(FALSE, FALSE, sizeof(Job));
    excerpt->window_end = is_last ? trace->window_end : G_MAXINT64;
    gboolean is_warm = from != GPUSIM_NO_TIME && keeps_arrivals(trace, replay);
    excerpt->window_start = is_warm ? from : trace->window_start;
    for (guint place = 0; place < end; place++) {
        guint32 index = trace->by_submit[place];
        Job job = *trace_job(trace, index);
        if (job.submit < from && !(is_warm && record_past(excerpt, &job, &replay->runs[index])))
            continue;
        excerpt->by_submit[excerpt->jobs->len] = excerpt->jobs->len;
        g_array_append_val(excerpt->jobs, job);
    }
}

void excerpt_clear(Excerpt *excerpt)
{
    if (excerpt->jobs == NULL)
        return;
    g_array_unref(excerpt->jobs);
    g_array_unref(excerpt->history);
    g_array_unref(excerpt->later);
    g_free(excerpt->by_submit);
}
