/* Reserving room for jobs, and keeping other jobs off nodes. */
#include "base/duration.h"
#include "base/sized.h"
#include "engine/jobs/victims.h"
#include "engine/passes/state.h"

enum {
    LONGEST_PLAN_S = 365 * DAY_S /* stands in for no limit */
};

guint gpusim_pass_count_reservations(const GpusimPass *pass, const GpusimJob *job)
{
    return pass->partitions[job->shape->partition].reservations;
}

static void count_reservation(GpusimPass *pass, const Batch *batch)
{
    const GArray *rivals = pass->rivals[batch->shape->partition];
    g_ptr_array_add(pass->claimants, (gpointer)batch);
    for (guint i = 0; i < rivals->len; i++)
        pass->partitions[g_array_index(rivals, guint, i)].reservations++;
}

static gboolean policy_ranks_placements(const GpusimPass *pass)
{
    return pass->replay->setup->hooks.rank_placement.kind != NULL;
}

static gint64 reserve_as_steered(GpusimPass *pass, const QueueEntry *entry, Named among)
{
    JobSearch own;
    job_search_init(&own, pass, entry);
    own.search.among = among.nodes;
    own.search.gpus = among.gpus;
    return fit_cache_reserve_for(pass->cache, pass->replay->planner, &own.search);
}

gint64 reserve_among(GpusimPass *pass, const QueueEntry *entry, Named among)
{
    if (!pass_competes(pass, entry))
        return GPUSIM_NO_TIME;
    gint64 start = among.nodes != NULL || policy_ranks_placements(pass)
                       ? reserve_as_steered(pass, entry, among)
                       : fit_cache_reserve(pass->cache, pass->replay->planner, entry->shape,
                                           planned_length_s(entry->batch->planned_s),
                                           gpusim_pass_count_reservations(pass, entry) == 0);
    if (start == NEVER)
        return GPUSIM_NO_TIME;
    count_reservation(pass, entry->batch);
    return start;
}

gint64 gpusim_pass_reserve(GpusimPass *pass, const GpusimJob *job)
{
    return reserve_among(pass, job, (Named){0});
}

gboolean gpusim_pass_keep_room(GpusimPass *pass, const GpusimJob *job)
{
    if (!pass_competes(pass, job))
        return TRUE;
    gboolean is_first = gpusim_pass_count_reservations(pass, job) == 0;
    if (!policy_ranks_placements(pass) &&
        fit_cache_defer(pass->cache, job->shape, planned_length_s(job->batch->planned_s), is_first)) {
        count_reservation(pass, job->batch);
        return is_first || gpusim_pass_can_start_more(pass);
    }
    if (!gpusim_pass_can_start_more(pass))
        return FALSE;
    gpusim_pass_reserve(pass, job);
    return TRUE;
}

static GpusimPlanResult plan_job(GpusimPass *pass, const GpusimJob *job, const GpusimPlanRules *rules,
                                 gboolean may_wait)
{
    Replay *replay = pass->replay;
    GpusimPlanRules known = {.size = sizeof known};
    if (rules == NULL || rules->size != sizeof known) {
        sized_copy(&known, rules);
        rules = &known;
    }
    if (job->state != ENTRY_WAITING || rules->resolution_s < 1)
        return GPUSIM_PLAN_NONE;
    JobSearch own;
    job_search_init(&own, pass, job);
    own.search.until = replay->now + MIN(job->batch->planned_s, LONGEST_PLAN_S);
    if (replay->setup->preempts) {
        if (!victims_are_aside(replay, job))
            fit_cache_flush(pass->cache, NULL);
        own.search.preempts = victims_set_aside(replay, job);
    }
    Plan plan = planner_prepare_plan(replay->planner, &own.search, rules);
    return fit_cache_plan(pass->cache, replay->planner, list_running_jobs(replay), &plan,
                          may_wait && own.search.ranking == NULL, pass->nodes);
}

GpusimPlanResult gpusim_pass_plan(GpusimPass *pass, const GpusimJob *job, const GpusimPlanRules *rules)
{
    return plan_job(pass, job, rules, FALSE);
}

gboolean gpusim_pass_keep_nodes(GpusimPass *pass, const GpusimJob *job, const GpusimPlanRules *rules)
{
    return plan_job(pass, job, rules, TRUE) != GPUSIM_PLAN_LAST;
}

void gpusim_pass_close_nodes(GpusimPass *pass, const GpusimJob *job, GpusimNodes which)
{
    const Bitset *nodes = which == GPUSIM_NODES_NAMED
                              ? job->shape->required
                              : pass->replay->cluster->partitions[job->shape->partition].nodes;
    if (nodes == NULL)
        return;
    planner_close_nodes(pass_planner(pass), nodes);
    fit_cache_note_closed(pass->cache, nodes, pass->replay->now);
}
