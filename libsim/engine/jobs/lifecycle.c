#include "engine/jobs/lifecycle.h"

#include "base/duration.h"
#include "engine/jobs/arrivals.h"
#include "engine/jobs/by-service.h"
#include "engine/jobs/checkpoints.h"
#include "engine/jobs/dependencies.h"
#include "engine/jobs/pace.h"
#include "engine/jobs/requeue.h"
#include "engine/jobs/sharing.h"
#include "engine/jobs/state.h"
#include "engine/jobs/victims.h"

#include <math.h>

enum {
    JOB_CHECK_INTERVAL_S = 30 /* so often slurmctld looks for batch jobs whose nodes have booted */
};

/* Of a job that had not ended when the trace was taken, only the limit is known. */
static gint64 run_time_s(const Replay *replay, const Job *job, gint64 limit_s, gint64 start)
{
    if (job_ended(job))
        return job->run_s;
    if (limit_s < GPUSIM_UNLIMITED)
        return MAX(job->run_s, MAX(limit_s, job->limit_s)); /* which an operator may have extended */
    if (replay->trace->is_queue)                            /* it has no end to run to */
        return job->run_s + DAY_S;
    return MAX(job->run_s, replay->trace->last_time - start);
}

static gint64 deadline_of(const Replay *replay, const Job *job, gint64 limit_s, gint64 start)
{
    gint64 deadline = job->fate == FATE_CANCELLED ? job->end : NEVER;
    if (replay->setup->jobs_per_gpu > 1 && !replay->setup->stretch_limits &&
        !replay->admission->knows_run_times)
        deadline = MIN(deadline, start + MAX(limit_s, job->run_s));
    return deadline;
}

static void occupy(Replay *replay, const RunningJob *running, const Placement *placement)
{
    GArray *sites = replay->schedule->sites;
    guint site_words = (guint)(sizeof(Site) / sizeof(guint32)) +
                       (running->span.shape->shards.count > 0 && !running->span.shape->exclusive);
    running->run->sites = sites->len;
    g_array_set_size(sites, sites->len + placement->count * site_words + (guint)running->run->gpus);
    Site *site = (Site *)schedule_first_site(replay->schedule, running->run);
    for (guint i = 0; i < placement->count; i++, site = (Site *)site_next(site)) {
        const Amount *amounts = placement_amounts(placement, replay->layout, i);
        site->node = placement->nodes[i];
        site->gpus = occupancy_take(replay->occupancy, site->node, amounts, placement->gpus, site->devices);
        planner_add_span(replay->planner, site->node, &running->span, amounts);
        if (replay->power != NULL)
            power_take(replay->power, site->node);
    }
}

static void account_for(Replay *replay, const RunningJob *running, int sign)
{
    Limits *limits = &replay->admission->limits;
    if (replay->jobs->victims != NULL)
        victims_note_change(replay->jobs->victims);
    if (!limits->any && !priority_counts_usage(replay->priority))
        return;
    const Client *client = replay_client(replay, running->entry);
    JobSize size = size_of_run(replay->schedule, running->span.shape, running->run);
    if (limits->any)
        limits_count_run(limits, client, &size, replay->now, sign);
    priority_count_run(replay->priority, client, &size, replay->now, sign);
}

/* The job, which has its nodes, begins to work at its run's start. */
static inline void launch(Replay *replay, RunningJob *running)
{
    const Job *job = replay_job(replay, running->entry);
    Run *run = running->run;
    gint64 run_s = run_time_s(replay, job, run->limit_s, run->start);
    running->since = run->start;
    running->work_left_s = (double)run_s;
    if (run->earlier != 0) {
        running->work_left_s = MAX(0, running->work_left_s - attained_before(replay->schedule, run)->saved_s);
        run_s = slowed_seconds(running->work_left_s, 1);
    }
    running->deadline = deadline_of(replay, job, run->limit_s, run->start);
    run->end = MAX(replay->now, MIN(run->start + run_s, running->deadline));
    if (replay->trace->paces != NULL)
        pace_start(replay, running);
    if (checkpoints_may_exist(replay))
        checkpoints_add_costs(replay, running);
    expect_end(replay, running, run->end);
    if (replay->jobs->by_service != NULL)
        by_service_add(replay, running);
    if (running->unplanned_s > 0)
        expect_event(replay, EVENT_OVERRUN, running->span.until, running->entry);
    if (replay->jobs->sharing != NULL)
        sharing_join(replay, running);
    if (replay->jobs->dependencies != NULL)
        dependencies_note_start(replay, first_entry_of(running->entry));
}

void start_job(Replay *replay, QueueEntry *entry, const Placement *placement, Start start)
{
    const Job *job = replay_job(replay, entry);
    Run *run = replay_run(replay, entry);
    run->start = start.time;
    run->limit_s = start.limit_s;
    run->mem_mb = placement->totals.mem_mb;
    run->nodes = placement->totals.nodes;
    run->cpus = placement->totals.cpus;
    run->gpus = placement->totals.gpus[0].count;
    run->reason = 0;
    run->partition = (gint16)entry->shape->partition;
    run->state = (guint8)run_state_of(job->fate);

    leave_queue(replay, entry);
    RunningJob *running = pool_take(&replay->jobs->records, sizeof(RunningJob));
    *running = (RunningJob){
        .entry = entry,
        .run = run,
        .span = {entry->shape, entry->job, ALREADY, start.time + start.planned_s},
        .slowdown = 1,
        .pace = 1,
        .limit_left_s = (double)start.planned_s,
        .unplanned_s = start.limit_s - start.planned_s,
        .lag_s = start.ready == ALREADY ? start.lag_s + replay->cluster->epilog_s : 0,
        .is_booting = start.ready != ALREADY,
    };
    entry->running = running;
    entry->state = ENTRY_RUNNING;
    replay->counts.placed++;
    occupy(replay, running, placement);
    enlist_running_job(replay, running);
    account_for(replay, running, 1);
    if (!running->is_booting) {
        launch(replay, running);
        return;
    }
    replay->power->waiting_jobs++;
    expect_end(replay, running, job->fate == FATE_CANCELLED ? MIN(start.ready, job->end) : start.ready);
}

gint64 next_job_check(const Replay *replay, gint64 time)
{
    gint64 late_s = (replay->setup->timers_start - time) % JOB_CHECK_INTERVAL_S;
    return time + (late_s + JOB_CHECK_INTERVAL_S) % JOB_CHECK_INTERVAL_S;
}

gint64 wake_nodes(Replay *replay, const QueueEntry *entry, const Placement *placement)
{
    gint64 ready = ALREADY;
    for (guint i = 0; replay->power != NULL && i < placement->count; i++) {
        gint64 up = power_wake(replay->power, placement->nodes[i], replay->now);
        ready = MAX(ready, up);
    }
    if (ready == ALREADY || !setup_has_timers(replay->setup) ||
        (trace_request(replay->trace, replay_job(replay, entry))->flags & REQUEST_INTERACTIVE))
        return ready;
    return next_job_check(replay, ready);
}

void start_waiting_job(Replay *replay, const QueueEntry *entry, const Placement *placement, gint32 lag_s)
{
    const Batch *batch = entry->batch;
    gint64 planned_s = replay_ignores_plans(replay, entry) ? batch->limit_s : batch->planned_s;
    start_job(replay, (QueueEntry *)entry, placement,
              (Start){replay->now, batch->limit_s, planned_s, lag_s, wake_nodes(replay, entry, placement)});
}

/* Takes out of the cluster's use a time in which a job held its nodes and did not run. */
static inline void discount_use(GpusimSchedule *schedule, const Run *run, gint64 from, gint64 until)
{
    double within_s = overlap_s(schedule->period, from, until);
    schedule->busy.cpu -= (double)run->cpus * (double)(until - from);
    schedule->busy.gpu -= (double)run->gpus * (double)(until - from);
    schedule->busy_in_period.cpu -= (double)run->cpus * within_s;
    schedule->busy_in_period.gpu -= (double)run->gpus * within_s;
}

void finish_boot(Replay *replay, RunningJob *running)
{
    Run *run = running->run;
    discount_use(replay->schedule, run, run->start, replay->now);
    move_span(replay, running, running->span.until + (replay->now - run->start));
    account_for(replay, running, -1);
    run->start = replay->now;
    account_for(replay, running, 1);
    running->is_booting = FALSE;
    running->lag_s = replay->cluster->epilog_s;
    replay->power->waiting_jobs--;
    replay->changes |= GPUSIM_CHANGE_NODES;
    launch(replay, running);
}

void check_overrun(Replay *replay, QueueEntry *entry)
{
    if (entry->state != ENTRY_RUNNING || entry->running->is_booting || entry->running->unplanned_s == 0)
        return;
    RunningJob *running = entry->running;
    if (running->span.until > replay->now) { /* sharing or suspension has put it off */
        expect_event(replay, EVENT_OVERRUN, running->span.until, entry);
        return;
    }
    double stretch = replay->setup->stretch_limits ? running->slowdown : 1;
    move_span(replay, running, running->span.until + (gint64)ceil((double)running->unplanned_s * stretch));
    running->limit_left_s += (double)running->unplanned_s;
    running->unplanned_s = 0;
    replay->changes |= GPUSIM_CHANGE_NODES;
}

static void delist_stopping_job(Replay *replay, const QueueEntry *entry)
{
    GArray *stopping = replay->jobs->stopping;
    guint place = 0;
    while (&replay->admission->entries[g_array_index(stopping, guint32, place)] != entry)
        place++;
    g_array_remove_index(stopping, place);
}

void end_job(Replay *replay, QueueEntry *entry)
{
    RunningJob *running = entry->running;
    Run *run = running->run;
    const Job *job = replay_job(replay, entry);
    delist_running_job(replay, running);
    if (replay->jobs->by_service != NULL)
        by_service_remove(replay, running);
    if (running->is_stopping)
        delist_stopping_job(replay, entry);
    account_for(replay, running, -1);
    FOREACH_SITE (site, replay->schedule, run) {
        Amount amounts[MAX_WIDTH];
        planner_remove_span(replay->planner, site->node, &running->span, amounts);
        occupancy_give_back(replay->occupancy, site->node, amounts, site->devices, site->gpus);
        if (replay->power != NULL)
            power_release(replay->power, site->node, replay->now);
    }
    discount_use(replay->schedule, run, run->end, run->end + running->lag_s);
    if (replay->jobs->sharing != NULL)
        sharing_leave(replay, running);
    if (replay->jobs->sharing != NULL || replay->trace->paces != NULL)
        pace_end(replay, running);
    entry->state = ENTRY_OUTSIDE;
    replay->counts.placed--;

    gboolean killed = running->preempted != 0 || run->state == RUN_TIMEOUT || run->state == RUN_PREEMPTED;
    replay->changes |= GPUSIM_CHANGE_END | (killed ? GPUSIM_CHANGE_KILL : 0);
    if (replay->listener.ended != NULL)
        replay->listener.ended(replay->listener.pass, running);
    if (running->preempted == 0 || !requeue_job(replay, running))
        retire_job(replay, first_entry_of(entry), !killed && !job->failed);
    pool_return(&replay->jobs->records, running);
}
