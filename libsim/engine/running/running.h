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

    PreemptMode preempted; /* how, or 0 */
    Amount *lent;          /* while suspended: for each node, the CPUs that it gave up */
};

typedef struct {
    gint64 until;
    Running *running;
    guint32 node; /* its first */
    gboolean has_more_nodes;
} RosterEntry;

/* `start` is now, or earlier for a job that was running when the replay began. */
void start_job(Simulation *simulation, Ticket *ticket, gint64 limit_s, const Placement *placement,
               gint64 start);
void end_job(Simulation *simulation, Ticket *ticket);

/* Moves the time at which plans expect the job to end. */
void move_hold(Simulation *simulation, Running *running, gint64 until);

/* The index of the first entry that reaches its limit after a time. */
guint roster_find(const GArray *roster, gint64 time);

gboolean runs_on_any(const Simulation *simulation, const RosterEntry *entry, const Bitset *nodes);
