/* A job's way from submission into the queue, and out of the system. */
#pragma once

#include "engine/simulation.h"

/* Each takes the job's first ticket. */
void submit_job(Simulation *simulation, Ticket *ticket);
void cancel_job(Simulation *simulation, Ticket *ticket);

/* Lifts one of the things that a job awaits. With the last, it joins the queue. */
void release_job(Simulation *simulation, Ticket *ticket, Awaited what);

/* For a job that has ended for good. */
void retire_job(Simulation *simulation, Ticket *ticket, gboolean succeeded);

/* Takes all of the job's tickets out of the queue. */
void leave_queue(Simulation *simulation, Ticket *ticket);

static inline Ticket *first_ticket(const Simulation *simulation, const Ticket *ticket)
{
    while (ticket > simulation->admission.tickets && ticket[-1].job == ticket->job)
        ticket--;
    return (Ticket *)ticket;
}
