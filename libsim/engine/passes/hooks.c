/* The callbacks by which a policy replaces one decision of the engine's, or learns of an end. */
#include "engine/jobs/running.h"
#include "engine/passes/state.h"

#include <math.h>

/* A job may outlive its prediction, and must not then be in the way of an advance reservation. */
static gint64 bound_prediction(const Replay *replay, const Batch *batch, gint64 predicted_s)
{
    gint64 planned_s = MIN(MAX(1, predicted_s), batch->limit_s);
    gboolean may_meet_reservation =
        planned_s < batch->limit_s &&
        (batch->shape->reservation != 0 ||
         node_calendar_begins_within(replay->calendar, batch->shape->nodes, replay->now,
                                     replay->now + planned_length_s(batch->limit_s)));
    return may_meet_reservation ? batch->limit_s : planned_s;
}

static double ask_for_rank(GpusimPass *pass, const GpusimJobInfo *job)
{
    const Hook *hook = &pass->replay->setup->hooks.rank_job;
    double rank = hook->kind != NULL ? hook->kind->rank_job(pass, job, hook->state) : 0;
    if (isnan(rank))
        blame_policy(pass, "gave job %s a rank that is not a number", job->job_id);
    return isnan(rank) ? 0 : rank;
}

static double rank_joining_job(GpusimPass *pass, const QueueEntry *entry, gint64 limit_s, double priority)
{
    GpusimJobInfo job = {.size = sizeof job};
    gpusim_pass_get_job(pass, entry, &job);
    job.limit_s = limit_s;
    job.priority = priority;
    return ask_for_rank(pass, &job);
}

static void rank_job(GpusimPass *pass, const Batch *batch)
{
    const Hook *predicting = &pass->replay->setup->hooks.predict_s;
    GpusimJobInfo job = {.size = sizeof job};
    gpusim_pass_get_job(pass, batch->first, &job);
    gint64 planned_s = predicting->kind != NULL
                           ? bound_prediction(pass->replay, batch,
                                              predicting->kind->predict_s(pass, &job, predicting->state))
                           : batch->limit_s;
    queue_rank(pass->replay->queue, batch, ask_for_rank(pass, &job), planned_s);
}

void rank_waiting_jobs(GpusimPass *pass)
{
    Queue *queue = pass->replay->queue;
    queue_list(queue, pass->listed);
    for (guint i = 0; i < pass->listed->len; i++)
        rank_job(pass, pass->listed->pdata[i]);
    queue_reorder(queue);
}

static double rank_node(guint number, gpointer data)
{
    const JobSearch *own = data;
    const Hook *hook = &own->pass->replay->setup->hooks.rank_node;
    GpusimNodeInfo node = {.size = sizeof node};
    gpusim_pass_get_node(own->pass, number, &node);
    double rank = hook->kind->rank_node(own->pass, &own->job, &node, hook->state);
    if (isnan(rank))
        blame_policy(own->pass, "gave node %s a rank that is not a number", node.name);
    return rank;
}

void job_search_init(JobSearch *own, GpusimPass *pass, const QueueEntry *entry)
{
    own->search =
        (Search){entry->shape, .until = pass->replay->now + planned_length_s(entry->batch->planned_s)};
    if (replay_ignores_plans(pass->replay, entry))
        own->search.limit_ends = pass->replay->now + planned_length_s(entry->batch->limit_s);
    const Hooks *hooks = &pass->replay->setup->hooks;
    if (G_LIKELY(hooks->rank_node.kind == NULL && hooks->rank_placement.kind == NULL))
        return;
    own->search.ranking = &own->ranking;
    own->ranking = (Ranking){hooks->rank_node.kind != NULL ? rank_node : NULL,
                             hooks->rank_placement.kind != NULL ? rank_placement : NULL, own};
    own->top_speed = -1;
    own->pass = pass;
    own->job.size = sizeof own->job;
    gpusim_pass_get_job(pass, entry, &own->job);
}

static void tell_of_end(GpusimPass *pass, const RunningJob *running)
{
    const Hook *hook = &pass->replay->setup->hooks.job_ended;
    GpusimJobInfo job = {.size = sizeof job};
    gpusim_pass_get_job(pass, running->entry, &job);
    job.end = running->run->end;
    job.state = run_state_name(running->preempted != 0 ? stopped_state(running) : running->run->state);
    hook->kind->job_ended(pass, &job, hook->state);
}

void listen_to_jobs(GpusimPass *pass)
{
    const GpusimSetup *setup = pass->replay->setup;
    pass->replay->listener = (Listener){setup->hooks.job_ended.kind != NULL ? tell_of_end : NULL,
                                        setup_ranks_once(setup) ? rank_joining_job : NULL, pass};
}
