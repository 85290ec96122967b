/* A cycle of backfill. Nothing is remembered from the last. Each job in turn starts if it can do so without
 * touching a plan, and otherwise gets a plan of its own, unless it could not start within bf_window. */
#include "slurm.h"

#include <string.h>

enum {
    LONGEST_S = 365 * 86400 /* stands in for no limit */
};

enum {
    BY_USER,
    BY_PARTITION,
    BY_USER_AND_PARTITION,
    BY_ASSOCIATION,
    PLANS_BY_PARTITION,
    PLANS_BY_JOB
};

typedef struct {
    Slurm *slurm;
    GpusimPass *pass;
    gint64 now, horizon;
    guint64 *nodes; /* the candidates, and then the plan's */

    /* A job just like the last one need not try the times at which that one failed. */
    gint64 last_shape, last_length_s, last_trial;
    gint64 plans_alike;
} Cycle;

static gint64 round_down(const Cycle *cycle, gint64 time)
{
    return time - time % cycle->slurm->parameters.bf_resolution;
}

static gint64 fact(const Cycle *cycle, const GpusimJob *job, GpusimJobFact which)
{
    return gpusim_pass_get_fact(cycle->pass, job, which);
}

static gboolean has_caps(const Parameters *caps)
{
    return caps->bf_max_job_user + caps->bf_max_job_user_part + caps->bf_max_job_assoc +
               caps->bf_max_job_part >
           0;
}

static gboolean is_over_cap(const Cycle *cycle, const GpusimJob *job)
{
    const Parameters *caps = &cycle->slurm->parameters;
    Tally *tally = &cycle->slurm->tally;
    gint64 user = fact(cycle, job, GPUSIM_JOB_USER);
    gint64 partition = fact(cycle, job, GPUSIM_JOB_PARTITION);
    return (caps->bf_max_job_user_part > 0 &&
            tally_add(tally, BY_USER_AND_PARTITION, user << 16 | partition) > caps->bf_max_job_user_part) ||
           (caps->bf_max_job_user > 0 && tally_add(tally, BY_USER, user) > caps->bf_max_job_user) ||
           (caps->bf_max_job_assoc > 0 &&
            tally_add(tally, BY_ASSOCIATION, fact(cycle, job, GPUSIM_JOB_ASSOCIATION)) >
                caps->bf_max_job_assoc) ||
           (caps->bf_max_job_part > 0 && tally_add(tally, BY_PARTITION, partition) > caps->bf_max_job_part);
}

static gboolean may_get_plan(const Cycle *cycle, const GpusimJob *job)
{
    const Parameters *parameters = &cycle->slurm->parameters;
    Tally *tally = &cycle->slurm->tally;
    return deserves_nodes_held(cycle->slurm, cycle->pass, job) && !fact(cycle, job, GPUSIM_JOB_NO_RESERVE) &&
           !fact(cycle, job, GPUSIM_JOB_LIMITED) &&
           (!parameters->bf_one_resv_per_job ||
            tally_add(tally, PLANS_BY_JOB, fact(cycle, job, GPUSIM_JOB_NUMBER)) == 1) &&
           (parameters->bf_job_part_count_reserve == 0 ||
            tally_add(tally, PLANS_BY_PARTITION, fact(cycle, job, GPUSIM_JOB_PARTITION)) <=
                parameters->bf_job_part_count_reserve);
}

/* Leaves in `cycle->nodes` those on which the job could run from `trial`, and returns when there will be
 * others. */
static gint64 find_candidates(const Cycle *cycle, const GpusimJob *job, gint64 trial, gint64 length_s)
{
    const guint64 *allowed = gpusim_pass_get_nodes(cycle->pass, job, GPUSIM_NODES_ALLOWED);
    const guint64 *up = gpusim_pass_get_nodes(cycle->pass, job, GPUSIM_NODES_UP);
    for (guint word = 0, words = gpusim_pass_count_set_words(cycle->pass); word < words; word++)
        cycle->nodes[word] = allowed[word] & up[word];
    gint64 reservation_end =
        gpusim_pass_drop_reserved(cycle->pass, job, trial, trial + length_s, cycle->nodes);
    gint64 plan_end = map_keep_free(cycle->slurm->map, cycle->nodes, trial, trial + length_s);
    return MIN(reservation_end, plan_end);
}

/* Tries later and later times until the job has nodes that no other plan needs. Returns whether it got a
 * plan. */
static gboolean plan_job(Cycle *cycle, const GpusimJob *job, gint64 length_s)
{
    while (cycle->last_trial <= cycle->horizon) {
        gint64 trial = cycle->last_trial;
        gint64 next_chance = find_candidates(cycle, job, trial, length_s);
        gint64 start = estimate_start(cycle->pass, job, cycle->nodes, MIN(next_chance, cycle->horizon));
        if (start > MIN(next_chance, cycle->horizon)) {
            cycle->last_trial = next_chance;
            continue;
        }
        start = MAX(start, trial);
        gint64 from = round_down(cycle, start);
        gint64 until =
            MAX(round_down(cycle, start + length_s), from + cycle->slurm->parameters.bf_resolution);
        if (!map_promise(cycle->slurm->map, cycle->nodes, from, until, start > trial)) {
            cycle->last_trial = start;
            continue;
        }
        gpusim_pass_fence(cycle->pass, cycle->nodes,
                          from - 1); /* a job must end strictly before a plan begins */
        return TRUE;
    }
    return FALSE;
}

/* Returns whether the cycle goes on. */
static gboolean consider_plan(Cycle *cycle, const GpusimJob *job)
{
    const Parameters *parameters = &cycle->slurm->parameters;
    gint64 length_s = MIN(gpusim_job_get_planned_s(job), LONGEST_S);
    if (fact(cycle, job, GPUSIM_JOB_SHAPE) != cycle->last_shape || length_s != cycle->last_length_s) {
        cycle->last_shape = fact(cycle, job, GPUSIM_JOB_SHAPE);
        cycle->last_length_s = length_s;
        cycle->last_trial = cycle->now;
        cycle->plans_alike = 0;
    }
    gboolean is_full = map_count_slices(cycle->slurm->map) >= parameters->bf_node_space_size;
    gboolean planned = may_get_plan(cycle, job) &&
                       (!gpusim_pass_can_start_near(cycle->pass, job) || plan_job(cycle, job, length_s));
    if (fact(cycle, job, GPUSIM_JOB_ARRAY_TASK) &&
        (!planned || ++cycle->plans_alike >= parameters->bf_max_job_array_resv)) {
        gpusim_pass_skip_alike(cycle->pass);
        cycle->plans_alike = 0;
    }
    return !(planned && is_full);
}

/* Jobs over a cap are not tested, so with caps there is no telling how far the cycle will get. */
static void look_ahead(const Cycle *cycle, gint64 tested)
{
    const Parameters *caps = &cycle->slurm->parameters;
    if (!has_caps(caps))
        gpusim_pass_look_ahead(cycle->pass, (guint)(caps->bf_max_job_test - tested));
}

void run_backfill(Slurm *slurm, GpusimPass *pass)
{
    const Parameters *parameters = &slurm->parameters;
    gpusim_pass_rewind(pass, G_MAXUINT);
    gpusim_pass_start_late(
        pass); /* a job takes a moment to launch, so it ends just after a cycle and not before */
    guint words = gpusim_pass_count_set_words(pass);
    guint64 nodes[words];
    gint64 now = gpusim_pass_get_time(pass);
    Cycle cycle = {slurm, pass, now, now + 60 * parameters->bf_window, nodes, .last_shape = -1};
    map_reset(slurm->map, gpusim_pass_get_nodes(pass, NULL, GPUSIM_NODES_UP), words, round_down(&cycle, now),
              round_down(&cycle, cycle.horizon));
    g_hash_table_remove_all(slurm->tally.counts);

    gint64 tested = 0;
    gint64 starts = 0;
    look_ahead(&cycle, tested);
    for (const GpusimJob *job;
         tested < parameters->bf_max_job_test && (job = gpusim_pass_next(pass)) != NULL;) {
        if (has_caps(parameters) && is_over_cap(&cycle, job)) {
            gpusim_pass_skip_alike(pass);
            continue;
        }
        tested++;
        if (gpusim_pass_try_start(pass, job)) {
            if (++starts == parameters->bf_max_job_start)
                return;
            cycle.last_shape = -1;
            look_ahead(&cycle, tested);
        } else if (!gpusim_pass_can_start_more(pass) || !consider_plan(&cycle, job)) {
            return; /* plans matter only as long as some job could still start */
        }
    }
}
