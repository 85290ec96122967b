#include "engine/hooks/faults.h"

#include "engine/queue/arrivals.h"

enum {
    MOST_REQUEUE_ROUNDS_PER_JOB = 100
};

void blame_policy(Simulation *simulation, const char *format, ...)
{
    if (simulation->fault != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    simulation->fault = g_error_new_valist(GPUSIM_ERROR, GPUSIM_ERROR_POLICY, format, arguments);
    va_end(arguments);
}

gboolean faults_check(const Simulation *simulation, GError **error)
{
    if (simulation->fault != NULL)
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, "policy %s %s",
                    simulation->setup.policy->kind.name, simulation->fault->message);
    return simulation->fault == NULL;
}

/* The policy cannot know that a start in another partition, or of another component, took this one along. */
void faults_check_start(Simulation *simulation, const Ticket *ticket)
{
    if (ticket == NULL) {
        blame_policy(simulation, "tried to start NULL, which gpusim_pass_next() returns after the last job");
        return;
    }
    const Run *run = simulation_run(simulation, ticket);
    gboolean went_along = run->start == simulation->now &&
                          (ticket->phase != TICKET_RUNNING || ticket->is_component) &&
                          !(first_ticket(simulation, ticket)->awaits & AWAITS_NOTHING_MORE);
    if (run_started(run) && !went_along)
        blame_policy(simulation, "tried to start job %s twice; it started at %" G_GINT64_FORMAT,
                     simulation_job(simulation, ticket)->id, run->start);
}

void faults_note_preemption(Simulation *simulation, const Ticket *preemptor)
{
    guint requeues = simulation->schedule->earlier_runs->len;
    simulation->requeue_rounds += requeues != simulation->requeues_seen;
    simulation->requeues_seen = requeues;
    if (simulation->requeue_rounds >
        (guint64)MOST_REQUEUE_ROUNDS_PER_JOB * simulation->admission.ticket_count)
        blame_policy(simulation,
                     "keeps preempting jobs, last for job %s, and starting them again, so that none ends",
                     simulation_job(simulation, preemptor)->id);
}

const Ticket *find_neglected(Simulation *simulation)
{
    if (simulation->queue.first == NULL)
        return NULL;
    gpusim_pass_rewind(simulation->pass, G_MAXUINT);
    const Ticket *ticket = gpusim_pass_next(simulation->pass);
    gint64 deadline = 0;
    gboolean fits =
        ticket != NULL && !ticket->is_component &&
        plan_find_room(&simulation->plan, ticket->shape,
                       simulation->now + planned_length_s(ticket->batch->asked_s), &deadline) == ROOM_FOUND &&
        pass_keeps_to_limits(simulation->pass, ticket);
    return fits ? ticket : NULL;
}

static gboolean has_started_any(const Simulation *simulation)
{
    for (const Ticket *ticket = simulation->admission.tickets; ticket->job != NO_JOB; ticket++)
        if (run_started(simulation_run(simulation, ticket)) &&
            simulation_run(simulation, ticket)->start >= simulation->setup.first_submit)
            return TRUE;
    return FALSE;
}

gboolean faults_check_end(Simulation *simulation, GError **error)
{
    const char *name = simulation->setup.policy->kind.name;
    const Ticket *left = simulation->fault == NULL && !pass_met_late_limit(simulation->pass)
                             ? find_neglected(simulation)
                             : NULL;
    if (left != NULL && !has_started_any(simulation))
        blame_policy(simulation, "never started a job, though there was room for job %s",
                     simulation_job(simulation, left)->id);
    else if (left != NULL)
        warn(simulation->schedule->warnings,
             "The policy %s left jobs waiting for good on an empty cluster, such as job %s. They count as "
             "never started and are not in the wait statistics, which therefore flatter the policy.",
             name, simulation_job(simulation, left)->id);
    return faults_check(simulation, error);
}
