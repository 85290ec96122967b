/* When Slurm's backfill expects a job to fit.
 *
 * It does not try the job after each expected end. It imagines the running jobs finished in batches, whose
 * window doubles each time, until a batch makes room. Before 25.05.1 the estimate is the end of that batch.
 * It is therefore late, the more so the further off it is, which leaves more room for backfilling. */
#include "engine/planner/state.h"

enum {
    FIRST_WINDOW_S = 30
};

static Offer foresee_offer(const Timelines *timelines, const Shape *shape, guint node, gint64 time)
{
    Amount room[MAX_WIDTH];
    Offer offer;
    foresee_room(timelines, shape, node, time, room);
    return make_offer(timelines->layout, shape, node, room, &offer) ? offer : (Offer){0};
}

/* Imagines the running jobs that reach their limits by `time` gone. If the job would then fit on some of
 * `nodes`, leaves in `nodes` those that it would get. */
static gboolean place_at(Planner *planner, const Attempt *attempt, gint64 time, Bitset *nodes)
{
    const Timelines *timelines = &planner->timelines;
    const Shape *shape = attempt->plan->search.shape;
    const Bitset *ready = ready_nodes_by(attempt->ready, time > timelines->now ? time : ALREADY);
    KnownOffers *known = &planner->known_offers;
    gboolean are_stale =
        known->shape != shape || known->time != time || known->changes != timelines->running_changed.count;
    *known = (KnownOffers){shape, time, timelines->running_changed.count, known->known, known->of_node};
    Offer *offer = planner->offers.items;
    for (guint word = shape->first_word; word < shape->end_word; word++) {
        Bitset old = are_stale ? 0 : known->known[word];
        known->known[word] = old | (ready[word] & nodes[word]);
        for (Bitset rest = ready[word] & nodes[word]; rest != 0; rest &= rest - 1) {
            guint node = 64 * word + (guint)__builtin_ctzll(rest);
            if ((old & rest & -rest) == 0)
                known->of_node[node] = foresee_offer(timelines, shape, node, time);
            *offer = known->of_node[node];
            offer += offer->cpus > 0;
        }
    }
    planner->offers.count = (guint)(offer - planner->offers.items);
    const Search *search = &attempt->plan->search;
    if (search_is_steered(search)
            ? !steer_plan(planner, search, time)
            : !select_nodes(planner->occupancy, shape, search->ranking, &planner->offers, &planner->chosen))
        return FALSE;
    offers_get_nodes(planner->layout, &planner->chosen, nodes);
    return TRUE;
}

/* The last time at which a job on the chosen nodes reaches its limit, among those that do so by `time`. */
static gint64 last_end_on_chosen(const Planner *planner, const Shape *shape, gint64 time)
{
    gint64 last = planner->timelines.now + 1;
    for (guint i = 0; i < planner->chosen.count; i++) {
        gint64 end = timeline_last_end(&planner->timelines, planner->chosen.items[i].node, time);
        gint64 taken =
            timeline_block_is_taken_until(&planner->timelines, planner->chosen.items[i].node, shape);
        last = MAX(last, MAX(end, taken));
    }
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
    if (window_s == FIRST_WINDOW_S)
        return window_s;
    guint end = running_jobs_count_by(running, base + window_s);
    guint within =
        running_jobs_find_on(running, running_jobs_count_by(running, base + window_s / 2), end, nodes);
    if (within + 1 >= end)
        return FIRST_WINDOW_S;
    *next = within + 1;
    return window_s;
}

/* When the last of the running jobs [first, end) that is on these nodes reaches its limit, or NEVER. */
static gint64 last_end_on(const RunningJobs *running, guint first, guint end, const Bitset *nodes)
{
    while (end > first && running_jobs_find_on(running, end - 1, end, nodes) == end)
        end--;
    return end > first ? running_jobs_end(running, end - 1) : NEVER;
}

/* The job does not fit before `earliest`. */
static gint64 release_in_batches(Planner *planner, Attempt *attempt, gint64 earliest, Bitset *nodes)
{
    RunningJobs *running = attempt->running;
    gboolean from_trial = planner->rules.estimates_from_trial;
    guint end = from_trial ? running_jobs_count_by(running, attempt->next_trial) : running->count;
    guint next = from_trial && attempt->trial > planner->timelines.now
                     ? running_jobs_count_by(running, attempt->trial)
                     : 0;
    if (attempt->plan->search.preempts)
        next = MAX(next, running_jobs_count_by(running, planner->timelines.now + 1));
    guint first = attempt->progress->first_job =
        running_jobs_find_on(running, MAX(next, attempt->progress->first_job), end, nodes);
    gint64 base = first < end ? (running_jobs_end(running, first) / FIRST_WINDOW_S + 1) * FIRST_WINDOW_S : 0;
    gint64 window_s = skip_early_batches(running, nodes, base, earliest, &next);
    while (next < end) {
        /* A batch closes only on a job on these nodes: if the window's last job is elsewhere, the batch takes
         * in one more. A job past its limit is about to be killed. */
        guint in_window = running_jobs_count_by(running, base + window_s);
        guint last = running_jobs_find_on(running, MAX(next + 1, in_window) - 1, end, nodes);
        attempt->ran_out = last >= end;
        gint64 time = last < end ? running_jobs_end(running, last) : last_end_on(running, next, end, nodes);
        time = MAX(time, planner->timelines.now + 1);
        if (time == NEVER || time > attempt->last_useful_end)
            break;
        if (time >= earliest && place_at(planner, attempt, time, nodes))
            return planner->rules.estimates_on_chosen_nodes
                       ? last_end_on_chosen(planner, attempt->plan->search.shape, time)
                       : time;
        next = last + 1;
        do
            window_s *= 2;
        while (next < end && running_jobs_end(running, next) > base + window_s);
    }
    return NEVER;
}

gint64 estimate_start(Planner *planner, Attempt *attempt, Bitset *nodes)
{
    gint64 now = planner->timelines.now;
    const Shape *shape = attempt->plan->search.shape;
    node_map_keep_free(&planner->node_map, attempt->slices, nodes, shape->first_word, shape->end_word);
    gint64 earliest = ready_nodes_time_for(attempt->ready, nodes, attempt->last_useful_end,
                                           &attempt->progress->first_ready);
    earliest = earliest == ALREADY ? now : MAX(earliest, now + 1);
    if (earliest == NEVER)
        return NEVER;
    gint64 first = planner->rules.estimates_from_trial ? attempt->trial : now;
    if (earliest <= first && place_at(planner, attempt, first, nodes))
        return first;
    if (attempt->plan->search.preempts && first == now && earliest <= now + 1 &&
        place_at(planner, attempt, now + 1, nodes))
        return now + 1;

    /* Nodes that cannot hold the job matter only now, since their jobs close batches. */
    node_map_keep_free(&planner->node_map, attempt->slices, nodes, 0, shape->first_word);
    node_map_keep_free(&planner->node_map, attempt->slices, nodes, shape->end_word, G_MAXUINT);
    return release_in_batches(planner, attempt, earliest, nodes);
}
