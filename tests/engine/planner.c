/* The planner against brute force. The plain mode does not bypass its indexes, so this is their only check.
 * At instants of a random replay, both are asked for the same reservations and plans. */
#include "engine/jobs/running.h"
#include "engine/loop/simulation.h"
#include "tests/support/replay.h"

enum {
    NODES = 70, /* more than a word of a set */
    ASKED = 40, /* at each instant */
};

/* A part of a node that is held in [from, until). */
typedef struct {
    guint node;
    gint64 from, until;
    Amount amounts[4];
} Hold;

typedef struct {
    Replay *replay;
    GRand *random;
    GArray *running, *reserved; /* of Hold; the first is in order of end */
    GpusimPlanRules rules;
    guint found_later; /* answers that are neither at once nor never */
} Model;

#define FOREACH_HOLD(hold, holds) \
    for (const Hold *(hold) = (Hold *)(holds)->data; (hold) != (Hold *)(holds)->data + (holds)->len; (hold)++)

static const char *random_jobs(GRand *random)
{
    g_autoptr(GString) out = g_string_new("job_id|submit|runtime|time_limit|SubmitLine\n");
    for (int job = 1; job <= 220; job++) {
        int run_s = g_rand_int_range(random, 100, 4000);
        int nodes = job % 6 == 0 ? g_rand_int_range(random, 2, 9) : 1;
        g_string_append_printf(out, "%d|%d|%d|%d|sbatch -N%d -n%d --mem=%dG --gres=gpu:%s:%d\n", job, 3 * job,
                               run_s, 2 * run_s, nodes, nodes * g_rand_int_range(random, 1, 7) + job % 2,
                               g_rand_int_range(random, 1, 7), job % 3 == 0 ? "a" : "b",
                               g_rand_int_range(random, 1, 3));
    }
    return text_of("%s", out->str);
}

static void list_running(Model *model)
{
    Replay *replay = model->replay;
    guint number = 0;
    model->running->len = model->reserved->len = 0;
    for (const RunningJob *job; (job = next_running_job(replay, NULL, &number)) != NULL;)
        FOREACH_SITE (site, replay->schedule, job->run) {
            Hold hold = {.node = site->node, .from = number, .until = job->span.until}; /* tells its job */
            amounts_held(replay, job, site->node, FALSE, hold.amounts);
            g_array_append_val(model->running, hold);
        }
}

static void find_free_at(const Model *model, const GArray *reserved, gint64 time, Amount room[NODES][4])
{
    memcpy(room, model->replay->layout->capacity, sizeof(Amount[NODES][4]));
    FOREACH_HOLD (hold, model->running)
        if (hold->until > time || time == model->replay->now)
            amounts_subtract(room[hold->node], hold->amounts, 4);
    for (guint i = 0; reserved != NULL && i < reserved->len; i++) {
        const Hold *hold = &g_array_index(reserved, Hold, i);
        if (hold->from <= time && time < hold->until)
            amounts_subtract(room[hold->node], hold->amounts, 4);
    }
}

/* Leaves in `nodes` those that the shape gets. */
static gboolean choose(const Model *model, const Shape *shape, Amount room[NODES][4], Bitset *nodes)
{
    Offer items[2][NODES];
    Offers offers = {items[0], 0};
    Offers chosen = {items[1], 0};
    BITSET_FOREACH (node, shape->nodes, NODES)
        offers.count += bitset_has(nodes, node) &&
                        make_offer(model->replay->layout, shape, node, room[node], &items[0][offers.count]);
    if (!select_nodes(model->replay->occupancy, shape, NULL, &offers, &chosen))
        return FALSE;
    offers_get_nodes(model->replay->layout, &chosen, nodes);
    return TRUE;
}

static gboolean fits_throughout(const Model *model, const Shape *shape, gint64 from, gint64 until)
{
    Amount room[NODES][4];
    Amount later[NODES][4];
    find_free_at(model, model->reserved, from, room);
    gint64 last = from;
    FOREACH_HOLD (hold, model->reserved)
        if (hold->from > from && hold->from < until && hold->from != last) {
            find_free_at(model, model->reserved, last = hold->from, later);
            amounts_lower_to(room[0], later[0], NODES * 4);
        }
    return choose(model, shape, room, (Bitset[]){G_MAXUINT64, G_MAXUINT64});
}

static gint64 next_end(const GArray *holds, gint64 after)
{
    gint64 next = NEVER;
    FOREACH_HOLD (hold, holds)
        next = hold->until > after ? MIN(next, hold->until) : next;
    return next;
}

static gboolean reservation_agrees(Model *model, const Shape *shape, gint64 length_s)
{
    gint64 expected = model->replay->now + 1;
    while (expected != NEVER && !fits_throughout(model, shape, expected, expected + length_s))
        expected = MIN(next_end(model->running, expected), next_end(model->reserved, expected));

    const Placement *placement = NULL;
    gint64 start = planner_reserve(model->replay->planner, shape, length_s, FALSE, &placement);
    for (guint i = 0; start != NEVER && i < placement->count; i++) {
        Hold hold = {.node = placement->nodes[i], .from = start, .until = start + length_s};
        amounts_copy(hold.amounts, placement_amounts(placement, model->replay->layout, i), 4);
        g_array_append_val(model->reserved, hold);
    }
    model->found_later += start != NEVER && start > model->replay->now + 1;
    return start == expected;
}

/* Slurm's backfill, one step at a time. */

static gboolean is_planned(const Model *model, guint node, gint64 from, gint64 until)
{
    FOREACH_HOLD (hold, model->reserved)
        if (hold->node == node && hold->from < until && hold->until > from)
            return TRUE;
    return FALSE;
}

static gint64 round_down(const Model *model, gint64 time)
{
    return time - time % model->rules.resolution_s;
}

static gint64 map_end(const Model *model)
{
    return round_down(model, model->replay->now + model->rules.window_s);
}

/* The first end of a plan that frees a node, as far as the end of the slice in which the job would end. */
static gint64 next_trial(const Model *model, const Shape *shape, gint64 trial, gint64 until)
{
    gint64 last = map_end(model) - 1;
    gint64 next = NEVER;
    FOREACH_HOLD (hold, model->reserved)
        last = MIN(last, hold->from > until ? hold->from : hold->until > until ? hold->until : last);
    FOREACH_HOLD (hold, model->reserved)
        if (hold->until > trial && hold->until <= last && bitset_has(shape->allowed, hold->node) &&
            !is_planned(model, hold->node, hold->until, hold->until + 1))
            next = MIN(next, hold->until);
    return next;
}

static gboolean choose_at(const Model *model, const Shape *shape, gint64 time, Bitset *nodes)
{
    Amount room[NODES][4];
    find_free_at(model, NULL, time, room);
    return choose(model, shape, room, nodes);
}

static gint64 last_end_on(const Model *model, const Bitset *nodes, gint64 by)
{
    gint64 last = ALREADY;
    FOREACH_HOLD (hold, model->running)
        last = hold->until <= by && bitset_has(nodes, hold->node) ? hold->until : last;
    return last;
}

/* Releases the next batch of the running jobs, from `*next` on. Returns when its last job ends, or NEVER. */
static gint64 release_batch(const Model *model, const Bitset *nodes, gint64 latest, gint64 window_end,
                            guint *next)
{
    const Hold *holds = (const Hold *)model->running->data;
    guint count = model->running->len;
    gint64 end = NEVER;
    while (*next < count && holds[*next].until <= latest) {
        gboolean is_on_nodes = FALSE;
        const Hold *job = &holds[*next];
        for (; *next < count && holds[*next].from == job->from; ++*next)
            is_on_nodes |= bitset_has(nodes, holds[*next].node);
        end = is_on_nodes ? job->until : end;
        if (is_on_nodes && *next < count && holds[*next].until > window_end)
            break;
    }
    return end;
}

static gint64 estimate(const Model *model, const Shape *shape, gint64 trial, gint64 later, Bitset *nodes)
{
    gint64 first = model->rules.estimates_from_trial ? trial : model->replay->now;
    if (choose_at(model, shape, first, nodes))
        return first;
    guint next = 0;
    gint64 base = NEVER;
    FOREACH_HOLD (hold, model->running) {
        next += hold->until <= first;
        if (base == NEVER && hold->until > first && bitset_has(nodes, hold->node))
            base = (hold->until / 30 + 1) * 30;
    }
    for (gint64 window_s = 30; base != NEVER;) {
        gint64 end = release_batch(model, nodes, model->rules.estimates_from_trial ? later : NEVER,
                                   base + window_s, &next);
        if (end == NEVER)
            break;
        if (choose_at(model, shape, end, nodes))
            return model->rules.estimates_on_chosen_nodes ? last_end_on(model, nodes, end) : end;
        do
            window_s *= 2;
        while (next < model->running->len &&
               g_array_index(model->running, Hold, next).until > base + window_s);
    }
    return NEVER;
}

static gboolean hold_if_free(Model *model, const Bitset *nodes, gint64 from, gint64 until)
{
    BITSET_FOREACH (node, nodes, NODES)
        if (is_planned(model, node, from, until))
            return FALSE;
    BITSET_FOREACH (node, nodes, NODES)
        if (from < map_end(model))
            g_array_append_val(model->reserved, ((Hold){node, from, MIN(until, map_end(model)), {0}}));
    return TRUE;
}

/* Returns when the plan begins, or NEVER. */
static gint64 plan_slowly(Model *model, const Shape *shape, gint64 length_s, gint64 *trial, Bitset *nodes)
{
    gint64 resolution_s = model->rules.resolution_s;
    for (gint64 horizon = model->replay->now + model->rules.window_s; *trial <= horizon;) {
        nodes[0] = nodes[1] = 0;
        BITSET_FOREACH (node, shape->allowed, NODES)
            if (!is_planned(model, node, *trial, *trial + length_s + 1))
                bitset_add(nodes, node);
        gint64 later = next_trial(model, shape, *trial, *trial + length_s);
        gint64 start = estimate(model, shape, *trial, later, nodes);
        if (start > MIN(later, horizon)) {
            *trial = later;
            continue;
        }
        start = MAX(start, *trial);
        gint64 from = round_down(model, start);
        gint64 until =
            round_down(model, start + length_s + (model->rules.rounds_end_up ? resolution_s - 1 : 0));
        if (hold_if_free(model, nodes, from, MAX(until, from + resolution_s)))
            return from;
        *trial = start;
    }
    return NEVER;
}

/* Up to three jobs that are alike. Each goes on from the trial time at which the one before it stopped. */
static gboolean plans_agree(Model *model, const Shape *shape, gint64 length_s)
{
    Replay *replay = model->replay;
    gint64 trial = replay->now;
    for (int left = g_rand_int_range(model->random, 1, 4); left > 0; left--) {
        Bitset expected[2] = {0};
        Bitset nodes[2] = {0};
        gint64 from = plan_slowly(model, shape, length_s, &trial, expected);
        Plan plan = planner_prepare_plan(replay->planner, &(Search){shape, .until = replay->now + length_s},
                                         &model->rules);
        gint64 deadline = planner_make_plan(replay->planner, &plan, FALSE, list_running_jobs(replay), nodes);
        if (from == NEVER ? deadline != NEVER
                          : deadline != from - 1 || memcmp(nodes, expected, sizeof nodes) != 0)
            return FALSE;
        model->found_later += from != NEVER && from > replay->now;
    }
    return TRUE;
}

static void expect_agreement(guint32 seed, gboolean (*agrees)(Model *, const Shape *, gint64))
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) running = g_array_sized_new(FALSE, FALSE, sizeof(Hold), 1);
    g_autoptr(GArray) reserved = g_array_sized_new(FALSE, FALSE, sizeof(Hold), 1);
    const GpusimTrace *trace = trace_from_text(random_jobs(random));
    const GpusimCluster *cluster = cluster_from(NULL,
                                                LIST("NodeName=a[1-10] CPUs=8 RealMemory=10240 Gres=gpu:a:4",
                                                     "NodeName=b[1-60] CPUs=8 RealMemory=10240 Gres=gpu:b:2"),
                                                trace);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("backfill", NULL);
    g_autoptr(Simulation) simulation = simulation_new(cluster, trace, policy, NULL, NULL);
    Model model = {
        simulation_get_replay(simulation), random, running, reserved,
        .rules = {sizeof model.rules, 60, 9000, 500, (seed & 1) != 0, (seed & 2) != 0, (seed & 4) != 0}};
    const GPtrArray *shapes = model.replay->admission->shapes;
    cr_assert_eq(model.replay->layout->width, 4);
    for (gint64 time, instant = 0; (time = simulation_next_instant(simulation)) != NEVER; instant++) {
        if (simulation_enter(simulation, time, trace->jobs->len))
            simulation_run_pass(simulation);
        simulation_leave(simulation);
        list_running(&model);

        /* The same few requests recur, so that the planner has old answers to bring up to date. */
        for (guint asked = 0, last = 0; instant % 29 < 2 && asked < ASKED; asked++) {
            last = (last + (guint)g_rand_int_range(random, 1, 24)) % 24;
            cr_assert(agrees(&model, shapes->pdata[last % shapes->len], 40 + 170 * last),
                      "seed %u, instant %d, request %u", seed, (int)instant, asked);
        }
        planner_drop_reservations(model.replay->planner);
    }
    cr_expect_gt(model.found_later, 200);
}

Test(planner, reserves_the_earliest_time_at_which_a_job_fits)
{
    for (guint32 seed = 0; seed < 2; seed++)
        expect_agreement(seed, reservation_agrees);
}

/* The low bits of the seed choose the rules. */
Test(planner, plans_whole_nodes_as_slurm_does_under_the_rules_of_each_release)
{
    for (guint32 seed = 0; seed < 8; seed++)
        expect_agreement(seed, plans_agree);
}
