#include "analysis/comparison/jitter.h"

#include "base/duration.h"

enum {
    LONGEST_DELAY_S = MINUTE_S, /* the period of Slurm's slowest timer */
    /* The delay is drawn anew this often and moves evenly in between, which keeps jobs in order. */
    DRAW_EVERY_S = 3 * LONGEST_DELAY_S,
};

/* SplitMix64's output function. A generator with a state would have to be run through every time before. */
guint32 derive_seed(guint32 seed, guint64 n)
{
    guint64 bits = (((guint64)seed << 32) + n + 1) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * G_GUINT64_CONSTANT(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * G_GUINT64_CONSTANT(0x94D049BB133111EB);
    return (guint32)((bits ^ bits >> 31) >> 32);
}

/* What lies before the window is the recorded past, and stays. */
static gint64 delay_at(const GpusimTrace *trace, guint32 seed, gint64 time)
{
    if (time == GPUSIM_NO_TIME || time < trace->window_start)
        return 0;
    guint64 since = (guint64)time - (guint64)G_MININT64;
    guint64 part = since % DRAW_EVERY_S;
    guint64 earlier = derive_seed(seed, since / DRAW_EVERY_S) % LONGEST_DELAY_S;
    guint64 later = derive_seed(seed, since / DRAW_EVERY_S + 1) % LONGEST_DELAY_S;
    return (gint64)((earlier * (DRAW_EVERY_S - part) + later * part) / DRAW_EVERY_S);
}

GArray *jitter_jobs(const GpusimTrace *trace, guint32 seed)
{
    GArray *jobs = g_array_sized_new(FALSE, FALSE, sizeof(Job), trace->jobs->len);
    g_array_append_vals(jobs, trace->jobs->data, trace->jobs->len);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        if (job->start != GPUSIM_NO_TIME && job->start < trace->window_start)
            continue;
        gint64 delay_s = delay_at(trace, seed, job->eligible); /* so a recorded wait keeps its length */
        job->submit += delay_at(trace, seed, job->submit);
        job->eligible += delay_s;
        job->start += job->start != GPUSIM_NO_TIME ? delay_s : 0;
        job->end += job->end != GPUSIM_NO_TIME ? delay_s : 0;
    }
    return jobs;
}
