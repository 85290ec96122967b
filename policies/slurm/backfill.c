/* A cycle of backfill. Nothing is remembered from the last. Each job in turn starts if it can do so without
 * touching a plan. Otherwise it preempts if that helps, and gets a plan of its own, unless it could not start
 * within bf_window. */
#include "slurm.h"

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
    gint64 tested;
    gboolean can_preempt; /* some job may, as things stood when the cycle began */

    /* The last job that was considered for a plan, and how many tasks like it have got one. */
    gint64 last_shape, last_length_s;
    gint64 plans_alike;
} Cycle;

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

/* A job counts towards the caps only if it is under all of them. */
static gboolean count_against_caps(const Cycle *cycle, const GpusimJob *job)
{
    const Parameters *parameters = &cycle->slurm->parameters;
    Tally *tally = &cycle->slurm->tally;
    gint64 user = fact(cycle, job, GPUSIM_JOB_USER);
    gint64 partition = fact(cycle, job, GPUSIM_JOB_PARTITION);
    const struct {
        gint64 most, key;
    } caps[] = {
        [BY_USER] = {parameters->bf_max_job_user, user},
        [BY_PARTITION] = {parameters->bf_max_job_part, partition},
        [BY_USER_AND_PARTITION] = {parameters->bf_max_job_user_part, user << 16 | partition},
        [BY_ASSOCIATION] = {parameters->bf_max_job_assoc, fact(cycle, job, GPUSIM_JOB_ASSOCIATION)},
    };
    for (guint kind = 0; kind < G_N_ELEMENTS(caps); kind++)
        if (caps[kind].most > 0 && tally_get(tally, kind, caps[kind].key) >= caps[kind].most)
            return FALSE;
    for (guint kind = 0; kind < G_N_ELEMENTS(caps); kind++)
        if (caps[kind].most > 0)
            tally_add(tally, kind, caps[kind].key);
    return TRUE;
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

/* An array's further tasks are left out once one gets no plan, or bf_max_job_array_resv have got one. */
static gboolean plan_task(Cycle *cycle, const GpusimJob *task)
{
    const Parameters *parameters = &cycle->slurm->parameters;
    GpusimPlanResult result = may_get_plan(cycle, task)
                                  ? gpusim_pass_plan(cycle->pass, task, &parameters->plan_rules)
                                  : GPUSIM_PLAN_NONE;
    if (result == GPUSIM_PLAN_NONE || ++cycle->plans_alike >= parameters->bf_max_job_array_resv) {
        gpusim_pass_skip_alike(cycle->pass);
        cycle->plans_alike = 0;
    }
    return result != GPUSIM_PLAN_LAST;
}

/* Returns whether the cycle goes on. */
static gboolean consider_plan(Cycle *cycle, const GpusimJob *job)
{
    gint64 shape = fact(cycle, job, GPUSIM_JOB_SHAPE);
    gint64 length_s = gpusim_job_get_planned_s(job);
    if (shape != cycle->last_shape || length_s != cycle->last_length_s)
        cycle->plans_alike = 0;
    cycle->last_shape = shape;
    cycle->last_length_s = length_s;
    if (fact(cycle, job, GPUSIM_JOB_ARRAY_TASK))
        return plan_task(cycle, job);
    return !may_get_plan(cycle, job) ||
           gpusim_pass_keep_nodes(cycle->pass, job, &cycle->slurm->parameters.plan_rules);
}

/* Plans matter only as long as some job could still start or preempt. Jobs over a cap are not tested, so with
 * caps there is no telling how far the cycle will get. */
static gboolean could_start_more(const Cycle *cycle)
{
    const Parameters *caps = &cycle->slurm->parameters;
    if (cycle->can_preempt)
        return TRUE;
    return has_caps(caps) ? gpusim_pass_can_start_more(cycle->pass)
                          : gpusim_pass_can_start_within(cycle->pass, caps->bf_max_job_test - cycle->tested);
}

/* A job that evicts others does not start until a later pass. */
static gboolean try_job(const Cycle *cycle, const GpusimJob *job)
{
    return gpusim_pass_try_start(cycle->pass, job) ||
           (cycle->can_preempt && gpusim_pass_preempt(cycle->pass, job) &&
            !fact(cycle, job, GPUSIM_JOB_WAITING));
}

static void run_cycle(Slurm *slurm, GpusimPass *pass)
{
    const Parameters *parameters = &slurm->parameters;
    Cycle cycle = {.slurm = slurm, .pass = pass, .last_shape = -1};
    gpusim_pass_rewind(pass, G_MAXUINT);
    g_hash_table_remove_all(slurm->tally.counts);
    gpusim_pass_offer_limited(pass);
    cycle.can_preempt = gpusim_pass_can_preempt(pass);

    /* A job takes a moment to launch, so it ends just after a cycle and not before. */
    gpusim_pass_start_late(pass);
    gint64 starts = 0;
    for (const GpusimJob *job;
         cycle.tested < parameters->bf_max_job_test && (job = gpusim_pass_next(pass)) != NULL;) {
        if (has_caps(parameters) && !count_against_caps(&cycle, job)) {
            gpusim_pass_skip_owner(pass, job);
            continue;
        }
        cycle.tested++;
        if (try_job(&cycle, job)) {
            if (++starts == parameters->bf_max_job_start)
                return;
            cycle.last_shape = -1;
        } else if (!could_start_more(&cycle) || !consider_plan(&cycle, job)) {
            return;
        }
    }
}

void run_backfill(Slurm *slurm, GpusimPass *pass)
{
    if (gpusim_pass_is_futile(pass))
        return;
    run_cycle(slurm, pass);
    if (slurm->parameters.bf_min_age_reserve == 0)
        gpusim_pass_note_futile(pass);
}
