/* A policy's own queue order and run-time predictions. */
#include "engine/hooks/faults.h"
#include "engine/hooks/hooks.h"
#include "engine/running/running.h"

#include <math.h>

/* A job may outlive its prediction, and must not then be in the way of an advance reservation. */
static gboolean may_meet_reservation(const Simulation *simulation, const Shape *shape, gint64 limit_s)
{
    return shape->reservation != 0 ||
           closures_begin_within(&simulation->closures, shape->nodes, simulation->now,
                                 simulation->now + planned_length_s(limit_s));
}

static void plan_with(Simulation *simulation, Ticket *ticket, gint64 predicted_s)
{
    gint64 asked_s = ticket->batch->asked_s;
    gint64 planned_s = MIN(MAX(1, predicted_s), asked_s);
    if (planned_s < asked_s && may_meet_reservation(simulation, ticket->shape, asked_s))
        planned_s = asked_s;
    if (planned_s == ticket->batch->limit_s)
        return;
    Precedence precedence = ticket->batch->precedence;
    queue_remove(&simulation->queue, ticket);
    queue_add(&simulation->queue, ticket, planned_s, precedence);
    ticket->batch->asked_s = asked_s;
}

static void review_job(GpusimPass *pass, Ticket *ticket)
{
    Simulation *simulation = pass->simulation;
    const GpusimPolicyClass *kind = &simulation->setup.policy->kind;
    GpusimJobInfo job = {.size = sizeof job};
    gpusim_pass_get_job(pass, ticket, &job);
    if (kind->predict_s != NULL)
        plan_with(simulation, ticket, kind->predict_s(pass, &job, simulation->setup.state));
    double rank = kind->rank_job != NULL ? kind->rank_job(pass, &job, simulation->setup.state) : 0;
    if (isnan(rank))
        blame_policy(simulation, "gave job %s a rank that is not a number", job.job_id);
    else
        ticket->batch->precedence.rank = rank;
}

void hooks_review_queue(GpusimPass *pass)
{
    Queue *queue = &pass->simulation->queue;
    g_autoptr(GPtrArray) tickets = g_ptr_array_new();
    for (const Batch *batch = queue->first; batch != NULL; batch = batch->next)
        if (batch->waiting > 0)
            g_ptr_array_add(tickets, batch->first);
    for (guint i = 0; i < tickets->len; i++)
        review_job(pass, g_ptr_array_index(tickets, i));
    queue_sweep(queue);
    queue_reorder(queue, NULL, NULL);
}

void hooks_check_overrun(Simulation *simulation, Ticket *ticket)
{
    if (ticket->phase != TICKET_RUNNING || ticket->running->unplanned_s == 0)
        return;
    Running *running = ticket->running;
    if (running->hold.until > simulation->now) { /* sharing or suspension has put it off */
        simulation_expect(simulation, EVENT_OVERRUN, running->hold.until, ticket);
        return;
    }
    double stretch = simulation->setup.stretch_limits ? running->slowdown : 1;
    move_hold(simulation, running,
              running->hold.until + (gint64)ceil((double)running->unplanned_s * stretch));
    running->limit_left_s += (double)running->unplanned_s;
    running->unplanned_s = 0;
    simulation->changes |= GPUSIM_CHANGE_NODES;
}

void hooks_tell_of_end(GpusimPass *pass, const Running *running)
{
    const GpusimSetup *setup = &pass->simulation->setup;
    const Run *run = running->run;
    GpusimJobInfo job = {.size = sizeof job};
    gpusim_pass_get_job(pass, running->ticket, &job);
    job.end = run->end;
    job.state = run_state_name(running->preempted != 0 ? RUN_PREEMPTED : run->state);
    setup->policy->kind.job_ended(pass, &job, setup->state);
}
