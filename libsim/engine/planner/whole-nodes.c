/* Reserving as Slurm's backfill does: whole nodes, on a coarse grid of times, from an estimated start. */
#include "engine/planner/estimate.h"
#include "engine/planner/state.h"

/* Removes the nodes that an advance reservation closes to the shape in that time. Returns when the first of
 * those reservations ends, or NEVER. */
static gint64 drop_reserved(const NodeCalendar *calendar, const Shape *shape, Period period, Bitset *nodes)
{
    gint64 first_end = NEVER;
    for (guint word = 0; calendar->reservations->len > 0 && word < bitset_words(calendar->layout->node_count);
         word++)
        for (Bitset rest = nodes[word] & calendar->affected[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            gint64 start = 0;
            gint64 end = 0;
            const Reservation *reservation =
                node_calendar_find(calendar, node, shape, period.from, period.until, &start, &end);
            if (reservation != NULL && (reservation->cpus == NULL || shape->exclusive)) {
                bitset_remove(nodes, node);
                first_end = MIN(first_end, end);
            }
        }
    return first_end;
}

/* Sets `nodes` to those on which the shape could run in that time, and returns when there will be others. */
static gint64 find_candidates(const Planner *planner, const Shape *shape, Period period, Bitset *nodes)
{
    const NodeCalendar *calendar = planner->timelines.calendar;
    for (guint word = 0, words = bitset_words(planner->layout->node_count); word < words; word++)
        nodes[word] = shape->allowed[word] & calendar->up[word];
    gint64 reservation_end = drop_reserved(calendar, shape, period, nodes);
    gint64 plan_end = node_map_keep_free(planner->node_map, nodes, period.from, period.until);
    return MIN(reservation_end, plan_end);
}

static gint64 round_down(const GpusimPlanRules *rules, gint64 time)
{
    return time - time % rules->resolution_s;
}

/* Returns where the first time to try is kept. */
static gint64 *begin_search(Planner *planner, const Search *search, const GpusimPlanRules *rules)
{
    const Timelines *timelines = &planner->timelines;
    LastSearch *last = &planner->last_search;
    if (!planner->has_node_map)
        node_map_reset(planner->node_map, timelines->calendar->up, bitset_words(planner->layout->node_count),
                       round_down(rules, timelines->now),
                       round_down(rules, timelines->now + rules->window_s));
    if (!planner->has_node_map || last->shape != search->shape || last->until != search->until ||
        last->changes != timelines->running_changed.count)
        *last = (LastSearch){search->shape, search->until, timelines->now, timelines->running_changed.count};
    planner->has_node_map = TRUE;
    return &last->trial;
}

/* Tries later and later times until the job has nodes that no other reservation needs. */
GpusimPlanResult planner_reserve_whole_nodes(Planner *planner, const Search *search,
                                             const GpusimPlanRules *rules, RunningJobs *running,
                                             Bitset *nodes, gint64 *deadline)
{
    gint64 length_s = search->until - planner->timelines.now;
    gint64 horizon = planner->timelines.now + rules->window_s;
    gint64 *trial = begin_search(planner, search, rules);
    gboolean is_full = node_map_count_slices(planner->node_map) >= rules->most_slices;
    while (*trial <= horizon) {
        gint64 next_chance =
            find_candidates(planner, search->shape, (Period){*trial, *trial + length_s}, nodes);
        gint64 start = estimate_start(planner, search, running, nodes, MIN(next_chance, horizon));
        if (start > MIN(next_chance, horizon)) {
            *trial = next_chance;
            continue;
        }
        start = MAX(start, *trial);
        gint64 from = round_down(rules, start);
        gint64 until = MAX(round_down(rules, start + length_s), from + rules->resolution_s);
        if (!node_map_reserve(planner->node_map, nodes, from, until, start > *trial)) {
            *trial = start;
            continue;
        }
        *deadline = from - 1; /* a job must end strictly before a reservation begins */
        timelines_fence(&planner->timelines, nodes, *deadline);
        return is_full ? GPUSIM_PLAN_LAST : GPUSIM_PLAN_MADE;
    }
    return GPUSIM_PLAN_NONE;
}
