#include "engine/jobs/requeue.h"

#include "engine/jobs/arrivals.h"
#include "engine/jobs/checkpoints.h"
#include "engine/jobs/state.h"

gboolean slurm_would_requeue(const Replay *replay, const QueueEntry *entry)
{
    RequestFlags flags = trace_request(replay->trace, replay_job(replay, entry))->flags;
    return !(flags & (REQUEST_NO_REQUEUE | REQUEST_INTERACTIVE)) &&
           (replay->cluster->preemption.requeues || (flags & REQUEST_REQUEUE));
}

/* Moves the run among the earlier ones, and leaves the job with one that has not started. */
static void begin_next_run(Replay *replay, const RunningJob *running, gboolean by_policy)
{
    GpusimSchedule *schedule = replay->schedule;
    Run *run = running->run;
    Attained attained = attained_at(schedule, run, run->end);
    double saved_s = checkpoints_settle(replay, running);
    replay->jobs->fruitless_stops += saved_s > 0 ? -(gint64)attained.fruitless_stops : 1;
    attained.fruitless_stops = saved_s > 0 ? 0 : attained.fruitless_stops + 1;
    attained.saved_s += saved_s;
    attained.stops++;
    attained.by_policy = by_policy;
    run->lost_all |= !run->lost_node && attained.saved_s == 0 && (!by_policy || run->end > run->start);
    g_array_append_vals(schedule->earlier_runs, &(EarlierRun){*run, attained}, 1);

    run->earlier = schedule->earlier_runs->len;
    run->submit = by_policy ? run->submit : replay->now;
    run->eligible = replay->now + (by_policy ? 0 : replay->cluster->preemption.requeue_delay_s + 1);
    run->start = run->end = GPUSIM_NO_TIME;
    run->state =
        replay_job(replay, running->entry)->fate == FATE_CANCELLED ? RUN_CANCELLED : RUN_NEVER_STARTED;
    run->sites = run->reason = run->wasted_s = 0;
    run->was_stopped = FALSE;
}

gboolean requeue_job(Replay *replay, const RunningJob *running)
{
    Run *run = running->run;
    const Job *job = replay_job(replay, running->entry);
    gboolean by_policy = running->is_stopping && !running->has_lost_node;
    if (job->fate == FATE_CANCELLED && !(by_policy && replay->now < job->end))
        return FALSE;
    run->state = (guint8)stopped_state(running);
    run->was_stopped = TRUE;
    run->lost_node |= running->has_lost_node;
    if (!by_policy &&
        (running->preempted != PREEMPT_REQUEUE || !slurm_would_requeue(replay, running->entry))) {
        run->reason =
            names_intern(replay->schedule->reasons,
                         running->has_lost_node ? "killed by an outage" : "preempted and cancelled");
        run->wasted_s = (guint32)MIN(run->end - run->start, G_MAXUINT32);
        return FALSE;
    }

    run->reason =
        names_intern(replay->schedule->reasons, by_policy                ? "stopped by the policy"
                                                : running->has_lost_node ? "killed by an outage and requeued"
                                                                         : "preempted and requeued");
    begin_next_run(replay, running, by_policy);
    QueueEntry *first = first_entry_of(running->entry);
    first->awaits |= AWAITS_TIME;
    first->was_put_off = FALSE;
    if (by_policy)
        release_job(replay, first, AWAITS_TIME);
    else
        expect_event(replay, EVENT_ELIGIBLE, run->eligible, first);
    return TRUE;
}
