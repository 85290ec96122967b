/* Reserving as Slurm's backfill does: whole nodes, on a coarse grid of times, from an estimated start. */
#include "engine/planner/state.h"

enum {
    LONGEST_STEADY_S = 3600
};

/* Removes the nodes that an advance reservation closes to the shape in that time. Returns when the first of
 * those reservations ends, or NEVER. */
static gint64 drop_reserved(const NodeCalendar *calendar, const Shape *shape, Period period, Bitset *nodes)
{
    gint64 first_end = NEVER;
    for (guint word = 0; calendar->reservations->len > 0 && period.until > calendar->first_reserved &&
                         word < bitset_words(calendar->layout->node_count);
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

static gint64 round_down(const GpusimPlanRules *rules, gint64 time)
{
    return time - time % rules->resolution_s;
}

/* Must be called for each comparison of a time that moves with the clock and one that does not. */
static void note_margin(Planner *planner, gint64 moving, gint64 fixed)
{
    if (fixed >= moving)
        planner->steady_s = MIN(planner->steady_s, fixed - moving);
}

gint64 planner_plans_hold_until(const Planner *planner, RunningJobs *running)
{
    gint64 now = planner->timelines.now;
    if (planner->node_map.count == 0)
        return NEVER;
    gint64 horizon = now + planner->rules.window_s;
    gint64 first_beyond = running_jobs_end(running, running_jobs_count_by(running, horizon));
    return MIN(running_jobs_end(running, 0) - 1, now + MIN(planner->steady_s, first_beyond - horizon));
}

/* A job that has its base blocks to itself needs all their nodes free of plans. */
static void drop_planned_blocks(const Planner *planner, const Topology *topology, Slices slices,
                                Bitset *nodes)
{
    guint words = planner->node_map.words;
    g_autofree Bitset *planned = memset(g_new(Bitset, words), 0xff, words * sizeof(Bitset));
    node_map_keep_free(&planner->node_map, slices, planned, 0, words);
    for (guint word = 0; word < words; word++)
        planned[word] = ~planned[word];
    topology_fill_leaves(topology, planned);
    for (guint word = 0; word < words; word++)
        nodes[word] &= ~planned[word];
}

/* Sets the rest of `attempt`, and then does as estimate_start(). */
static gint64 attempt_start(Planner *planner, Attempt *attempt, Bitset *nodes)
{
    const NodeCalendar *calendar = planner->timelines.calendar;
    const NodeMap *map = &planner->node_map;
    const GpusimPlanRules *rules = &planner->rules;
    const Shape *shape = attempt->plan->search.shape;
    gint64 now = planner->timelines.now;
    Period period = {attempt->trial, attempt->trial + attempt->plan->search.until - now};
    for (guint word = 0, words = map->words; word < words; word++)
        nodes[word] = shape->allowed[word] & calendar->up[word];
    gint64 reservation_end = drop_reserved(calendar, shape, period, nodes);
    Slices slices = attempt->slices = node_map_find(map, period.from, period.until);
    gint64 plan_end = node_map_next_release(map, slices, nodes, attempt->plan->number);
    if (attempt->trial == now && slices.end < map->count)
        note_margin(planner, period.until, map->begins[slices.end].time);
    if (attempt->trial == now && calendar->reservations->len > 0 &&
        node_calendar_begins_within(calendar, shape->allowed, period.until - 1,
                                    period.until + planner->steady_s))
        planner->steady_s = 0;
    if (shape->exclusive_blocks != NULL)
        drop_planned_blocks(planner, shape->exclusive_blocks, slices, nodes);

    attempt->next_trial = MIN(reservation_end, plan_end);
    note_margin(planner, now + rules->window_s, attempt->next_trial);
    attempt->last_useful_end = !rules->estimates_on_chosen_nodes
                                   ? MIN(attempt->next_trial, now + rules->window_s)
                               : rules->estimates_from_trial ? attempt->next_trial
                                                             : NEVER;
    return estimate_start(planner, attempt, nodes);
}

Plan planner_prepare_plan(Planner *planner, const Search *search, const GpusimPlanRules *rules)
{
    const Timelines *timelines = &planner->timelines;
    gboolean repeats = planner->node_map.count > 0 && planner->last_plan.search.shape == search->shape &&
                       planner->last_plan.search.until == search->until &&
                       planner->last_plan.search.preempts == search->preempts && !search_is_steered(search) &&
                       planner->changes_at_last_plan == timelines->running_changed.count;
    if (planner->node_map.count == 0) {
        planner->rules = *rules;
        planner->last_plan.number = 0;
        planner->steady_s = LONGEST_STEADY_S;
        node_map_reset(&planner->node_map, round_down(rules, timelines->now),
                       round_down(rules, timelines->now + rules->window_s));
    }
    planner->steady_s = search->ranking == NULL ? planner->steady_s : 0;
    planner->last_plan = (Plan){*search, planner->last_plan.number + 1, repeats};
    planner->changes_at_last_plan = timelines->running_changed.count;
    return planner->last_plan;
}

gboolean planner_map_could_be_full(const Planner *planner, guint more_plans)
{
    const GpusimPlanRules *rules = &planner->rules;
    return planner->node_map.count + 2 * more_plans >= rules->most_slices &&
           rules->window_s / rules->resolution_s + 1 >= rules->most_slices;
}

/* Tries later and later times until the job has nodes that no other plan needs. */
gint64 planner_make_plan(Planner *planner, Plan *plan, gboolean out_of_turn, RunningJobs *running,
                         Bitset *nodes)
{
    const GpusimPlanRules *rules = &planner->rules;
    const Shape *shape = plan->search.shape;
    gint64 now = planner->timelines.now;
    gint64 horizon = now + rules->window_s;
    gint64 length_s = plan->search.until - now;
    Progress *progress = &planner->progress[shape->zone];
    ReadyNodes *ready = ready_index_get(planner->ready, shape->least, 0);
    if (!plan->repeats_last)
        *progress = (Progress){.trial = now};
    while (progress->trial <= horizon) {
        Attempt attempt = {plan, running, ready, progress->trial, .progress = progress};
        gint64 start = attempt_start(planner, &attempt, nodes);
        note_margin(planner, horizon, start);
        if (out_of_turn && attempt.next_trial > attempt.trial + length_s && attempt.next_trial != NEVER &&
            (start > MIN(attempt.next_trial, horizon) || attempt.ran_out)) {
            plan->repeats_last = TRUE; /* so that it goes on from here */
            return ALREADY;
        }
        if (start > MIN(attempt.next_trial, horizon)) {
            *progress = (Progress){.trial = attempt.next_trial};
            continue;
        }
        if (shape->exclusive_blocks != NULL)
            topology_fill_leaves(shape->exclusive_blocks, nodes);
        start = MAX(start, attempt.trial);
        gint64 end = start + length_s + (rules->rounds_end_up ? rules->resolution_s - 1 : 0);
        gint64 from = round_down(rules, start);
        gint64 until = MAX(round_down(rules, end), from + rules->resolution_s);
        gint64 map_end = round_down(rules, horizon);
        note_margin(planner, now, MAX(now, from));
        if (until >= map_end)
            note_margin(planner, horizon, from < map_end ? MAX(horizon, until) : horizon);
        if (node_map_reserve(&planner->node_map, plan->number, nodes, from, until, start > attempt.trial)) {
            timelines_set_deadline(&planner->timelines, nodes,
                                   from - 1); /* a job must end strictly before a plan */
            return from - 1;
        }
        *progress = (Progress){.trial = start};
    }
    return NEVER;
}
