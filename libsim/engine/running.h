/* A job's life on its nodes: starting, holding resources, ending. */
#pragma once

#include "engine/simulation.h"

struct Running {
    Ticket *ticket;
    Run *run;
    Hold hold; /* until its limit */

    /* Where GPUs are shared, a job's clock may run slow. */
    double slowdown;
    gint64 since;
    double work_left_s, limit_left_s; /* at `since`, in seconds at full speed */
    gint64 deadline;                  /* it ends by then, however far it has got */
};

/* Takes all of the job's tickets out of the queue. Returns whether any waited. */
gboolean leave_queue(Simulation *simulation, Ticket *ticket);

void start_job(Simulation *simulation, Ticket *ticket, const Placement *placement);
void end_job(Simulation *simulation, Ticket *ticket);
