#include "analysis/comparison/jitter.h"

#include "base/duration.h"

enum {
    /* Bounds on the longest delay. The least is the period of Slurm's slowest timer. */
    LEAST_REACH_S = MINUTE_S,
    MOST_REACH_S = 30 * MINUTE_S,
    /* The delay is drawn anew after so many times that, and moves evenly in between, which keeps the order.
     */
    REACHES_PER_DRAW = 3,
};

typedef struct {
    guint32 seed;
    guint64 reach_s;
    gint64 from; /* what lies before is the recorded past, and stays */
} Jitter;

/* SplitMix64's output function. A generator with a state would have to be run through every time before. */
guint32 derive_seed(guint32 seed, guint64 n)
{
    guint64 bits = (((guint64)seed << 32) + n + 1) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * G_GUINT64_CONSTANT(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * G_GUINT64_CONSTANT(0x94D049BB133111EB);
    return (guint32)((bits ^ bits >> 31) >> 32);
}

/* Among jobs of hours, a minute seldom changes which of two events comes first, and replicates would be too
 * much alike. So it is an eighth of the mean run time, but no more than a hundredth of the trace. */
static guint64 find_reach(const GpusimTrace *trace)
{
    guint count = trace->jobs->len;
    if (count == 0)
        return LEAST_REACH_S;
    double run_s = 0;
    for (guint i = 0; i < count; i++)
        run_s += (double)trace_job(trace, i)->run_s;
    gint64 span_s =
        trace_job(trace, trace->by_submit[count - 1])->submit - trace_job(trace, trace->by_submit[0])->submit;
    double reach_s = MIN(run_s / count / 8, (double)span_s / 100);
    return (guint64)CLAMP(reach_s, LEAST_REACH_S, MOST_REACH_S) / MINUTE_S * MINUTE_S;
}

static gint64 delay_at(const Jitter *jitter, gint64 time)
{
    if (time == GPUSIM_NO_TIME || time < jitter->from)
        return 0;
    guint64 period_s = REACHES_PER_DRAW * jitter->reach_s;
    guint64 since = (guint64)time - (guint64)G_MININT64;
    guint64 part = since % period_s;
    guint64 earlier = derive_seed(jitter->seed, since / period_s) % jitter->reach_s;
    guint64 later = derive_seed(jitter->seed, since / period_s + 1) % jitter->reach_s;
    return (gint64)((earlier * (period_s - part) + later * part) / period_s);
}

static GArray *jitter_jobs(const GpusimTrace *trace, const GArray *originals, guint32 seed)
{
    Jitter jitter = {seed, find_reach(trace), trace->window_start};
    GArray *jobs = g_array_sized_new(FALSE, FALSE, sizeof(Job), originals->len);
    g_array_append_vals(jobs, originals->data, originals->len);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        if (job->start != GPUSIM_NO_TIME && job->start < trace->window_start)
            continue;
        gint64 delay_s = delay_at(&jitter, job->eligible); /* so a recorded wait keeps its length */
        job->submit += delay_at(&jitter, job->submit);
        job->eligible += delay_s;
        job->start += job->start != GPUSIM_NO_TIME ? delay_s : 0;
        job->end += job->end != GPUSIM_NO_TIME ? delay_s : 0;
    }
    return jobs;
}

void jittered_trace_init(JitteredTrace *jittered, const GpusimTrace *trace, guint32 seed)
{
    *jittered = *trace;
    jittered->jobs = jitter_jobs(trace, trace->jobs, seed);
    jittered->later = jitter_jobs(trace, trace->later, seed);
    jittered->late_s = find_replay_start(jittered) - find_replay_start(trace);
}

void jittered_trace_clear(JitteredTrace *jittered)
{
    g_clear_pointer(&jittered->jobs, g_array_unref);
    g_clear_pointer(&jittered->later, g_array_unref);
}
