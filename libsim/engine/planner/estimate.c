#include "engine/planner/estimate.h"

#include "engine/planner/state.h"

enum {
    FIRST_WINDOW_S = 30
};

/* Imagines the running jobs that reach their limits by `time` gone. If the job would then fit on some of
 * `nodes`, leaves in `nodes` those that it would get. */
static gboolean place_at(Planner *planner, const Search *search, gint64 time, Bitset *nodes)
{
    lineups_offers(&planner->lineups, search->shape, nodes, time, &planner->offers);
    if (!select_nodes(planner->occupancy, search->shape, search->ranking, &planner->offers, &planner->chosen))
        return FALSE;
    offers_get_nodes(planner->layout, &planner->chosen, nodes);
    return TRUE;
}

/* The last end on these nodes, among the running jobs from a number on. */
static gint64 last_end_on(const RunningJobs *running, guint from, const Bitset *nodes)
{
    gint64 last = NEVER;
    for (; (from = running_jobs_find_on(running, from, nodes)) < running->count; from++)
        last = running_jobs_end(running, from);
    return last;
}

/* Batches that end before `earliest` matter only in where they leave off. If the last window before it has a
 * job on these nodes other than at its very end, they cannot reach past that job. Returns the window to go on
 * with. */
static gint64 skip_early_batches(RunningJobs *running, const Bitset *nodes, gint64 base, gint64 earliest,
                                 guint *next)
{
    gint64 window_s = FIRST_WINDOW_S;
    while (base + 2 * window_s < earliest)
        window_s *= 2;
    guint within = running_jobs_find_on(running, running_jobs_count_by(running, base + window_s / 2), nodes);
    if (window_s == FIRST_WINDOW_S || within + 1 >= running_jobs_count_by(running, base + window_s))
        return FIRST_WINDOW_S;
    *next = within + 1;
    return window_s;
}

gint64 estimate_start(Planner *planner, const Search *search, RunningJobs *running, Bitset *nodes,
                      gint64 worth_until)
{
    gint64 now = planner->timelines.now;
    gint64 earliest = lineups_earliest(&planner->lineups, search->shape, nodes, worth_until);
    earliest = earliest == ALREADY ? now : MAX(earliest, now + 1);
    if (earliest > worth_until)
        return earliest;
    if (earliest == now && place_at(planner, search, now, nodes))
        return now;

    gint64 first_end = running_jobs_end(running, running_jobs_find_on(running, 0, nodes));
    gint64 base = first_end != NEVER ? (first_end / FIRST_WINDOW_S + 1) * FIRST_WINDOW_S : 0;
    guint next = 0;
    gint64 window_s = skip_early_batches(running, nodes, base, earliest, &next);
    while (next < running->count) {
        /* A batch closes only on a job on these nodes: if the window's last job is elsewhere, the batch takes
         * in one more. A job past its limit is about to be killed. */
        guint last = running_jobs_find_on(
            running, MAX(next + 1, running_jobs_count_by(running, base + window_s)) - 1, nodes);
        gint64 end =
            last < running->count ? running_jobs_end(running, last) : last_end_on(running, next, nodes);
        gint64 start = MAX(now + 1, end);
        if (start > worth_until || (start >= earliest && place_at(planner, search, start, nodes)))
            return start;
        next = last + 1;
        do
            window_s *= 2;
        while (next < running->count && running_jobs_end(running, next) > base + window_s);
    }
    return NEVER;
}
