#include "engine/running/running.h"

#include "base/duration.h"
#include "engine/hooks/hooks.h"
#include "engine/queue/arrivals.h"
#include "engine/queue/dependencies.h"
#include "engine/running/pace.h"
#include "engine/running/preemption.h"
#include "engine/running/sharing.h"

static void roster_add(Simulation *simulation, Running *running)
{
    if (simulation->roster != NULL)
        roster_insert(simulation->roster,
                      &(RosterEntry){running->hold.until,
                                     (guint32)(running->ticket - simulation->admission.tickets),
                                     schedule_first_site(simulation->schedule, running->run)->node,
                                     running->run->sites, running->run->nodes});
}

static void roster_remove(Simulation *simulation, const Running *running)
{
    if (simulation->roster != NULL)
        roster_delete(simulation->roster, running->hold.until,
                      (guint32)(running->ticket - simulation->admission.tickets));
}

Roster *roster_begin(Simulation *simulation)
{
    simulation->roster = g_new0(Roster, 1);
    for (const Ticket *ticket = simulation->admission.tickets; ticket->job != NO_JOB; ticket++)
        if (ticket->phase == TICKET_RUNNING)
            roster_add(simulation, ticket->running);
    return simulation->roster;
}

void expect_end(Simulation *simulation, Running *running, gint64 end)
{
    running->run->end = end;
    simulation_expect(simulation, EVENT_END, end + running->lag_s, running->ticket);
}

void move_hold(Simulation *simulation, Running *running, gint64 until)
{
    Hold moved = running->hold;
    moved.until = until;
    if (until == running->hold.until)
        return;
    roster_remove(simulation, running);
    FOREACH_SITE (site, simulation->schedule, running->run) {
        Amount amounts[MAX_WIDTH];
        timeline_remove(&simulation->plan.timelines, site->node, &running->hold, amounts);
        timeline_add(&simulation->plan.timelines, site->node, &moved, amounts);
    }
    running->hold = moved;
    roster_add(simulation, running);
}

/* Of a job that had not ended when the trace was taken, only the limit is known. */
static gint64 run_time_s(const Simulation *simulation, const Job *job, gint64 limit_s, gint64 start)
{
    if (job_ended(job))
        return job->run_s;
    if (limit_s < GPUSIM_UNLIMITED)
        return MAX(job->run_s, limit_s);
    if (simulation->trace->is_queue) /* it has no end to run to */
        return job->run_s + DAY_S;
    return MAX(job->run_s, simulation->trace->last_time - start);
}

static gint64 deadline_of(const Simulation *simulation, const Job *job, gint64 limit_s, gint64 start)
{
    gint64 deadline = job->fate == FATE_CANCELLED ? job->end : NEVER;
    if (simulation->setup.jobs_per_gpu > 1 && !simulation->setup.stretch_limits &&
        !simulation->admission.knows_run_times)
        deadline = MIN(deadline, start + MAX(limit_s, job->run_s));
    return deadline;
}

static void occupy(Simulation *simulation, const Running *running, const Placement *placement)
{
    GArray *sites = simulation->schedule->sites;
    guint site_words = (guint)(sizeof(Site) / sizeof(guint32)) +
                       (running->hold.shape->shards.count > 0 && !running->hold.shape->exclusive);
    running->run->sites = sites->len;
    g_array_set_size(sites, sites->len + placement->count * site_words + (guint)running->run->gpus);
    Site *site = (Site *)schedule_first_site(simulation->schedule, running->run);
    for (guint i = 0; i < placement->count; i++, site = (Site *)site_next(site)) {
        const Amount *amounts = placement_amounts(placement, &simulation->layout, i);
        site->node = placement->nodes[i];
        site->gpus =
            occupancy_take(&simulation->occupancy, site->node, running->hold.id, amounts, site->devices);
        timeline_add(&simulation->plan.timelines, site->node, &running->hold, amounts);
    }
}

static void account_for(Simulation *simulation, const Running *running, int sign)
{
    Limits *limits = &simulation->admission.limits;
    if (!limits->any && !simulation->priorities.uses_fair_share && simulation->priorities.maui == NULL)
        return;
    const Client *client = simulation_client(simulation, running->ticket);
    JobSize size = size_of_run(simulation->schedule, running->hold.shape, running->run);
    if (limits->any)
        limits_count_run(limits, client, &size, simulation->now, sign);
    priorities_count_run(&simulation->priorities, client, &size, simulation->now, sign);
}

void start_job(Simulation *simulation, Ticket *ticket, gint64 planned_s, const Placement *placement,
               gint64 start)
{
    const Job *job = simulation_job(simulation, ticket);
    gint64 limit_s = ticket->phase == TICKET_WAITING ? ticket->batch->asked_s : planned_s;
    gint64 run_s = run_time_s(simulation, job, limit_s, start);
    gint64 deadline = deadline_of(simulation, job, limit_s, start);
    Run *run = simulation_run(simulation, ticket);
    run->start = start;
    run->end = MAX(simulation->now, MIN(start + run_s, deadline));
    run->limit_s = limit_s;
    run->mem_mb = placement->totals.mem_mb;
    run->nodes = placement->totals.nodes;
    run->cpus = placement->totals.cpus;
    run->gpus = placement->totals.gpus[0].count;
    run->reason = 0;
    run->partition = (gint16)ticket->shape->partition;
    run->state = (guint8)run_state_of(job->fate);

    leave_queue(simulation, ticket);
    Running *running = pool_take(&simulation->running, sizeof(Running));
    *running = (Running){
        .ticket = ticket,
        .run = run,
        .hold = {ticket->shape, ticket->job, ALREADY, start + planned_s},
        .slowdown = 1,
        .since = start,
        .work_left_s = (double)run_s,
        .limit_left_s = (double)planned_s,
        .unplanned_s = limit_s - planned_s,
        .deadline = deadline,
        .lag_s = simulation->starts_late,
    };
    ticket->running = running;
    ticket->phase = TICKET_RUNNING;
    occupy(simulation, running, placement);
    if (simulation->trace->paces != NULL)
        pace_start(simulation, running);
    roster_add(simulation, running);
    account_for(simulation, running, 1);
    expect_end(simulation, running, run->end);
    if (planned_s < limit_s)
        simulation_expect(simulation, EVENT_OVERRUN, running->hold.until, ticket);
    if (simulation->sharing != NULL)
        sharing_join(simulation, running);
    if (simulation->dependencies != NULL)
        dependencies_note_start(simulation, first_ticket(simulation, ticket));
}

void end_job(Simulation *simulation, Ticket *ticket)
{
    Running *running = ticket->running;
    Run *run = running->run;
    const Job *job = simulation_job(simulation, ticket);
    roster_remove(simulation, running);
    account_for(simulation, running, -1);
    FOREACH_SITE (site, simulation->schedule, run) {
        Amount amounts[MAX_WIDTH];
        timeline_remove(&simulation->plan.timelines, site->node, &running->hold, amounts);
        occupancy_give_back(&simulation->occupancy, site->node, running->hold.id, amounts, site->devices,
                            site->gpus);
    }
    simulation->schedule->busy.cpu -= (double)run->cpus * running->lag_s;
    simulation->schedule->busy.gpu -= (double)run->gpus * running->lag_s;
    double lag_within_s = overlap_s(simulation->schedule->period, run->end, run->end + running->lag_s);
    simulation->schedule->busy_in_period.cpu -= (double)run->cpus * lag_within_s;
    simulation->schedule->busy_in_period.gpu -= (double)run->gpus * lag_within_s;
    if (simulation->sharing != NULL)
        sharing_leave(simulation, running);
    if (simulation->sharing != NULL || simulation->trace->paces != NULL)
        pace_end(simulation, running);
    ticket->phase = TICKET_IDLE;

    gboolean killed = running->preempted != 0 || run->state == RUN_TIMEOUT || run->state == RUN_PREEMPTED;
    simulation->changes |= GPUSIM_CHANGE_END | (killed ? GPUSIM_CHANGE_KILL : 0);
    if (simulation->setup.policy->kind.job_ended != NULL)
        hooks_tell_of_end(simulation->pass, running);
    if (running->preempted == 0 || !settle_preempted(simulation, running))
        retire_job(simulation, first_ticket(simulation, ticket), !killed && !job->failed);
    pool_return(&simulation->running, running);
}
