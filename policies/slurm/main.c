/* The main scheduler. It never looks at time limits: a job starts if it fits now, and the first that lacks
 * resources stops its partition and closes that partition's nodes to all others. */
#include "slurm.h"

enum {
    BY_PARTITION,
    BLOCKED_RESERVATIONS
};

gboolean deserves_nodes_held(const Slurm *slurm, const GpusimPass *pass, const GpusimJob *job)
{
    const Parameters *parameters = &slurm->parameters;
    gint64 own = gpusim_pass_get_fact(pass, job, GPUSIM_JOB_PRIORITY_THRESHOLD);
    gint64 threshold = own != 0 ? own : parameters->bf_min_prio_reserve;
    return (parameters->bf_min_age_reserve == 0 ||
            gpusim_pass_get_time(pass) - gpusim_pass_get_fact(pass, job, GPUSIM_JOB_ELIGIBLE) >=
                parameters->bf_min_age_reserve) &&
           (threshold == 0 || gpusim_pass_get_fact(pass, job, GPUSIM_JOB_PRIORITY) >= threshold);
}

static void block_partition(GpusimPass *pass, const GpusimJob *job)
{
    gpusim_pass_close_nodes(pass, job, GPUSIM_NODES_OF_PARTITION);
    gpusim_pass_skip_partition(pass, job);
}

/* A job that could not start keeps later ones off the nodes that it is waiting for. */
static void hold_nodes_for(Slurm *slurm, GpusimPass *pass, const GpusimJob *job, gboolean lacks_resources)
{
    gint64 reservation = gpusim_pass_get_fact(pass, job, GPUSIM_JOB_RESERVATION);
    if (gpusim_pass_get_fact(pass, job, GPUSIM_JOB_NAMES_ITS_NODES) &&
        !gpusim_pass_get_fact(pass, job, GPUSIM_JOB_LIMITED))
        gpusim_pass_close_nodes(pass, job, GPUSIM_NODES_NAMED);
    else if (reservation != 0 && lacks_resources)
        tally_add(&slurm->tally, BLOCKED_RESERVATIONS, reservation);
    else if (lacks_resources && deserves_nodes_held(slurm, pass, job))
        block_partition(pass, job);
    else
        gpusim_pass_skip_alike(pass);
}

static gboolean try_job(Slurm *slurm, GpusimPass *pass, const GpusimJob *job)
{
    gint64 reservation = gpusim_pass_get_fact(pass, job, GPUSIM_JOB_RESERVATION);
    if (reservation != 0 && tally_get(&slurm->tally, BLOCKED_RESERVATIONS, reservation) > 0) {
        gpusim_pass_skip_alike(pass);
        return FALSE;
    }

    /* Only backfill starts heterogeneous jobs. */
    if (gpusim_pass_get_fact(pass, job, GPUSIM_JOB_HETEROGENEOUS) ||
        gpusim_pass_get_fact(pass, job, GPUSIM_JOB_OPEN_NODES) < gpusim_job_get_nodes(job)) {
        block_partition(pass, job);
        return FALSE;
    }
    if (gpusim_pass_try_start(pass, job))
        return TRUE;
    gboolean lacks_resources = gpusim_pass_waits_for_resources(pass, job);
    if (lacks_resources && gpusim_pass_preempt(pass, job) &&
        !gpusim_pass_get_fact(pass, job, GPUSIM_JOB_WAITING))
        return TRUE;
    hold_nodes_for(slurm, pass, job, lacks_resources);
    return FALSE;
}

void run_main_scheduler(Slurm *slurm, GpusimPass *pass, gboolean full)
{
    const Parameters *parameters = &slurm->parameters;
    gpusim_pass_rewind(pass, full ? G_MAXUINT : (guint)parameters->default_queue_depth + 1);
    g_hash_table_remove_all(slurm->tally.counts);
    if (slurm->last_cycle == gpusim_pass_get_time(pass)) /* it follows the end of backfill's victims */
        gpusim_pass_start_late(pass);
    gint64 starts = 0;
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        if (parameters->partition_job_depth > 0 &&
            tally_add(&slurm->tally, BY_PARTITION, gpusim_pass_get_fact(pass, job, GPUSIM_JOB_PARTITION)) >
                parameters->partition_job_depth)
            gpusim_pass_skip_partition(pass, job);
        else if (try_job(slurm, pass, job) && ++starts == parameters->sched_max_job_start)
            break;
    }
    slurm->cycle_wanted |= starts > 0 || !gpusim_pass_is_queue_empty(pass);
}
