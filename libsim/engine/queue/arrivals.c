#include "engine/queue/arrivals.h"

#include "engine/queue/dependencies.h"

static void join_queue(Simulation *simulation, Ticket *first, gint64 since)
{
    for (Ticket *ticket = first; ticket->job == first->job; ticket++) {
        gint64 limit_s = admission_limit(&simulation->admission, simulation_job(simulation, ticket),
                                         simulation_client(simulation, ticket));
        queue_add(&simulation->queue, ticket, limit_s,
                  priorities_assign(&simulation->priorities, ticket, limit_s, since));
    }
    simulation->changes |= GPUSIM_CHANGE_QUEUE;
}

void release_job(Simulation *simulation, Ticket *ticket, Awaited what)
{
    if (!(ticket->awaits & what))
        return;
    ticket->awaits &= ~what;
    Run *run = simulation_run(simulation, ticket);
    if (what & (AWAITS_DEPENDENCY | AWAITS_ARRAY_SLOT))
        run->eligible = MAX(run->eligible, simulation->now);
    if (ticket->awaits == AWAITS_ARRAY_SLOT)
        dependencies_ask_for_slot(simulation, ticket);
    else if (ticket->awaits == 0)
        join_queue(simulation, ticket, ticket->was_put_off ? simulation->now : run->eligible);
}

/* A job over a limit on submitted jobs is put off until it is allowed, as its owner would do. */
static void try_to_accept(Simulation *simulation, Ticket *ticket)
{
    Limits *limits = &simulation->admission.limits;
    const Check *check =
        limits->any ? limits_check_submission(limits, simulation_client(simulation, ticket)) : NULL;
    if (check != NULL) {
        g_queue_push_tail(&check->counter->put_off, ticket);
        ticket->was_put_off = TRUE;
        return;
    }
    if (limits->any)
        limits_count_submission(limits, simulation_client(simulation, ticket), 1);
    gboolean interactive = (trace_request(simulation->trace, simulation_job(simulation, ticket))->flags &
                            REQUEST_INTERACTIVE) != 0;
    if (setup_has_timers(&simulation->setup)) /* other policies hear only of eligible jobs */
        simulation->changes |= interactive ? GPUSIM_CHANGE_INTERACTIVE : GPUSIM_CHANGE_SUBMISSION;
    release_job(simulation, ticket, AWAITS_SUBMISSION);
}

void submit_job(Simulation *simulation, Ticket *ticket)
{
    const Job *job = simulation_job(simulation, ticket);
    gint64 eligible = simulation_run(simulation, ticket)->eligible;
    if (!(ticket->awaits & AWAITS_SUBMISSION))
        return;
    if (job->fate == FATE_CANCELLED && job->end <= simulation->now) {
        cancel_job(simulation, ticket);
        return;
    }
    if (job->fate == FATE_CANCELLED)
        simulation_expect(simulation, EVENT_CANCEL, job->end, ticket);
    if (eligible > simulation->now) {
        ticket->awaits |= AWAITS_TIME;
        simulation_expect(simulation, EVENT_ELIGIBLE, eligible, ticket);
    }
    try_to_accept(simulation, ticket);
}

void leave_queue(Simulation *simulation, Ticket *ticket)
{
    for (Ticket *own = first_ticket(simulation, ticket); own->job == ticket->job; own++)
        if (own->phase == TICKET_WAITING)
            queue_remove(&simulation->queue, own);
}

void cancel_job(Simulation *simulation, Ticket *ticket)
{
    if (run_started(simulation_run(simulation, ticket)))
        return; /* it runs until now */
    if (ticket->phase == TICKET_WAITING)
        simulation->changes |= GPUSIM_CHANGE_QUEUE | GPUSIM_CHANGE_CANCELLATION;
    leave_queue(simulation, ticket);
    dependencies_note_start(simulation, ticket);
    retire_job(simulation, ticket, FALSE);
}

static void accept_those_put_off(Simulation *simulation, const Client *client)
{
    const GArray *checks = limits_of(&simulation->admission.limits, client);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        for (guint left = check->counter != NULL ? check->counter->put_off.length : 0;
             left > 0 && check->counter->held < check->value; left--) {
            Ticket *ticket = g_queue_pop_head(&check->counter->put_off);
            if (!(ticket->awaits & AWAITS_NOTHING_MORE))
                try_to_accept(simulation, ticket);
        }
    }
}

void retire_job(Simulation *simulation, Ticket *ticket, gboolean succeeded)
{
    Limits *limits = &simulation->admission.limits;
    gboolean was_counted = !(ticket->awaits & AWAITS_SUBMISSION);
    ticket->awaits |= AWAITS_NOTHING_MORE;
    if (limits->any && was_counted) {
        limits_count_submission(limits, simulation_client(simulation, ticket), -1);
        accept_those_put_off(simulation, simulation_client(simulation, ticket));
    }
    dependencies_note_end(simulation, ticket, succeeded);
}
