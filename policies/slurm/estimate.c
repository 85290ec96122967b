/* Backfill does not try a job after each expected end. It lets running jobs finish in batches, whose window
 * doubles each time, and takes the end of the first batch that makes room. Estimates are therefore late,
 * the more so the further off they are, which leaves more room for backfilling. */
#include "slurm.h"

enum {
    FIRST_WINDOW_S = 30
};

/* The last end on these nodes, among the running jobs from a number on. */
static gint64 last_end_on(const GpusimPass *pass, guint from, const guint64 *nodes)
{
    gint64 last = G_MAXINT64;
    for (; from = gpusim_pass_find_end(pass, from, nodes), gpusim_pass_get_end(pass, from) != G_MAXINT64;
         from++)
        last = gpusim_pass_get_end(pass, from);
    return last;
}

/* Batches that end before `earliest` matter only in where they leave off. If the last window before it has a
 * job on these nodes other than at its very end, they cannot reach past that job. Returns the window to go on
 * with. */
static gint64 skip_early_batches(const GpusimPass *pass, const guint64 *nodes, gint64 base, gint64 earliest,
                                 guint *next)
{
    gint64 window_s = FIRST_WINDOW_S;
    while (base + 2 * window_s < earliest)
        window_s *= 2;
    guint before = gpusim_pass_count_ends(pass, base + window_s / 2);
    guint within = gpusim_pass_find_end(pass, before, nodes);
    if (window_s == FIRST_WINDOW_S || within + 1 >= gpusim_pass_count_ends(pass, base + window_s))
        return FIRST_WINDOW_S;
    *next = within + 1;
    return window_s;
}

gint64 estimate_start(GpusimPass *pass, const GpusimJob *job, guint64 *nodes, gint64 worth_until)
{
    gint64 now = gpusim_pass_get_time(pass);
    gint64 earliest = gpusim_pass_get_earliest(pass, job, nodes, worth_until);
    if (earliest > worth_until)
        return earliest;
    if (earliest == now && gpusim_pass_place_at(pass, job, now, nodes))
        return now;

    gint64 first_end = gpusim_pass_get_end(pass, gpusim_pass_find_end(pass, 0, nodes));
    gint64 base = first_end != G_MAXINT64 ? (first_end / FIRST_WINDOW_S + 1) * FIRST_WINDOW_S : 0;
    guint next = 0;
    gint64 window_s = skip_early_batches(pass, nodes, base, earliest, &next);
    while (gpusim_pass_get_end(pass, next) != G_MAXINT64) {
        /* A batch closes only on a job on these nodes: if the window's last is elsewhere, it takes in one
         * more. */
        guint last = gpusim_pass_find_end(
            pass, MAX(next + 1, gpusim_pass_count_ends(pass, base + window_s)) - 1, nodes);
        gint64 start =
            MAX(now + 1, gpusim_pass_get_end(pass, last)); /* a job past its limit is about to be killed */
        if (start == G_MAXINT64)
            start = MAX(now + 1, last_end_on(pass, next, nodes));
        if (start > worth_until || (start >= earliest && gpusim_pass_place_at(pass, job, start, nodes)))
            return start;
        next = last + 1;
        do
            window_s *= 2;
        while (gpusim_pass_get_end(pass, next) != G_MAXINT64 &&
               gpusim_pass_get_end(pass, next) > base + window_s);
    }
    return G_MAXINT64;
}
