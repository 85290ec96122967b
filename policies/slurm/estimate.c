/* Backfill does not try a job after each expected end. It lets running jobs finish in batches, whose window
 * doubles each time, and takes the end of the first batch that makes room. Estimates are therefore late,
 * the more so the further off they are, which leaves more room for backfilling. */
#include "slurm.h"

enum {
    FIRST_WINDOW_S = 30
};

/* The last end on `nodes` in the batch that holds the end at `first`. */
static gint64 end_of_batch(const GpusimPass *pass, const guint64 *nodes, gint64 base, gint64 first)
{
    gint64 window_s = FIRST_WINDOW_S;
    while (base + window_s < first)
        window_s *= 2;
    gint64 last = gpusim_pass_find_end(pass, nodes, base + window_s, FALSE);

    /* A job elsewhere that ends later within the window keeps the batch open for one more. */
    if (gpusim_pass_find_end(pass, NULL, base + window_s, FALSE) == last)
        return last;
    gint64 next = gpusim_pass_find_end(pass, nodes, last, TRUE);
    return next != GPUSIM_NO_TIME ? next : last;
}

gint64 estimate_start(GpusimPass *pass, const GpusimJob *job, guint64 *nodes, gint64 worth_until)
{
    gint64 now = gpusim_pass_get_time(pass);
    gint64 earliest = gpusim_pass_get_earliest(pass, job, nodes);
    if (earliest > worth_until || earliest == G_MAXINT64)
        return earliest;
    if (earliest == now && gpusim_pass_place_at(pass, job, now, nodes))
        return now;

    gint64 first = gpusim_pass_find_end(pass, nodes, GPUSIM_NO_TIME, TRUE);
    gint64 base = (first / FIRST_WINDOW_S + 1) * FIRST_WINDOW_S;
    gint64 end = earliest <= now + 1 ? first : gpusim_pass_find_end(pass, nodes, earliest - 1, TRUE);
    for (; end != GPUSIM_NO_TIME; end = gpusim_pass_find_end(pass, nodes, end, TRUE)) {
        end = end_of_batch(pass, nodes, base, end);
        gint64 start = MAX(end, now + 1); /* a job past its limit is about to be killed */
        if (start > worth_until || gpusim_pass_place_at(pass, job, start, nodes))
            return start;
    }
    return G_MAXINT64;
}
