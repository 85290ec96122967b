#include "analysis/advice/parts.h"

#include "base/duration.h"

enum {
    /* A trace with less is not split. */
    FEWEST_JOBS = 300,
    SHORTEST_S = 2 * DAY_S,
    FEWEST_JOBS_IN_PART = FEWEST_JOBS / 6,
    /* A part of a larger trace is the stretch next to the split. */
    MOST_JOBS_IN_PART = 50000,
};

static gint64 submit_at(const GpusimTrace *trace, guint place)
{
    return place < trace->jobs->len ? trace_job(trace, trace->by_submit[place])->submit : G_MAXINT64;
}

/* The time that all jobs have spent in the queue when the one at a place arrives. */
static double waited_before(const GpusimSchedule *today, guint place)
{
    gint64 now = submit_at(today->trace, place);
    double total_s = 0;
    for (guint i = 0; i < today->trace->jobs->len; i++)
        if (run_started(&today->runs[i]))
            total_s += (double)MAX(0, MIN(today->runs[i].start, now) - today->runs[i].eligible);
    return total_s;
}

/* The later part keeps a sixth of the jobs or, since a flood may hold nearly all of them, of the time. */
static guint find_latest_split(const GpusimTrace *trace, guint first)
{
    guint count = trace->jobs->len;
    gint64 end = submit_at(trace, count - 1);
    gint64 latest = end - (end - submit_at(trace, first)) / 6;
    guint place = count - (count - first) / 6;
    while (place < count - FEWEST_JOBS_IN_PART && submit_at(trace, place) < latest)
        place++;
    return place;
}

/* Where half of the waiting is over, so that both parts hold the trouble, but after a third of the jobs. */
static guint find_split(const GpusimTrace *trace, const GpusimSchedule *today, guint first)
{
    double half_s = (waited_before(today, first) + waited_before(today, trace->jobs->len - 1)) / 2;
    guint low = first + (trace->jobs->len - first) / 3;
    for (guint high = find_latest_split(trace, first); low < high;) {
        guint middle = low + (high - low) / 2;
        if (waited_before(today, middle) < half_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives a job from before the part today's replay as its record. Returns whether it is still there. */
static gboolean record_past(GpusimTrace *part, Job *job, const Run *run)
{
    if (!run_started(run) || run->start >= part->window_start) {
        job->start = GPUSIM_NO_TIME;
        return job->fate == FATE_CANCELLED ? job->end > part->window_start : run_started(run);
    }
    job->node_list = 0;
    job->start = run->start;
    if (job->fate != FATE_CANCELLED)
        job->end = run->end;
    if (run->end > part->window_start)
        return TRUE;
    job->run_s = run->end - run->start;
    g_array_append_val(part->history, *job);
    return FALSE;
}

/* Where the configuration scales the load, today's replay is on another clock, and a part begins empty. */
static gboolean keeps_arrivals(const GpusimTrace *trace, const GpusimSchedule *today)
{
    return submit_at(trace, trace->jobs->len - 1) == submit_at(today->trace, trace->jobs->len - 1);
}

/* Takes the jobs from a time up to a place in the order of submission. */
static void cut(GpusimTrace *part, const GpusimTrace *trace, const GpusimSchedule *today, gint64 from,
                guint end)
{
    *part = *trace;
    part->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    part->history = g_array_new(FALSE, FALSE, sizeof(Job));
    g_array_append_vals(part->history, trace->history->data, trace->history->len);
    part->by_submit = g_new(guint32, end + 1);
    gboolean is_last = end == trace->jobs->len;
    part->later = is_last ? g_array_ref(trace->later) : g_array_new(FALSE, FALSE, sizeof(Job));
    part->window_end = is_last ? trace->window_end : G_MAXINT64;
    gboolean is_warm = from != GPUSIM_NO_TIME && keeps_arrivals(trace, today);
    part->window_start = is_warm ? from : trace->window_start;
    for (guint place = 0; place < end; place++) {
        guint32 index = trace->by_submit[place];
        Job job = *trace_job(trace, index);
        if (job.submit < from && !(is_warm && record_past(part, &job, &today->runs[index])))
            continue;
        part->by_submit[part->jobs->len] = part->jobs->len;
        g_array_append_val(part->jobs, job);
    }
}

void parts_init(Parts *parts, const GpusimTrace *trace, const GpusimSchedule *today)
{
    guint count = trace->jobs->len;
    guint first = 0;
    while (submit_at(trace, first) < trace->window_start)
        first++;
    *parts = (Parts){GPUSIM_NO_TIME, *trace, *trace};
    if (count - first < FEWEST_JOBS || submit_at(trace, count - 1) - submit_at(trace, first) < SHORTEST_S)
        return;

    /* Jobs of one second stay together. */
    guint split = find_split(trace, today, first);
    while (split > first && submit_at(trace, split - 1) == submit_at(trace, split))
        split--;
    if (split - first < FEWEST_JOBS_IN_PART)
        return;
    parts->split = submit_at(trace, split);
    gboolean is_long = split - first > MOST_JOBS_IN_PART;
    cut(&parts->earlier, trace, today, is_long ? submit_at(trace, split - MOST_JOBS_IN_PART) : GPUSIM_NO_TIME,
        split);
    cut(&parts->later, trace, today, parts->split, MIN(count, split + MOST_JOBS_IN_PART));
}

static void clear_part(GpusimTrace *part)
{
    g_array_unref(part->jobs);
    g_array_unref(part->history);
    g_array_unref(part->later);
    g_free(part->by_submit);
}

void parts_clear(Parts *parts)
{
    if (parts->split == GPUSIM_NO_TIME || parts->later.jobs == NULL)
        return;
    clear_part(&parts->earlier);
    clear_part(&parts->later);
}
