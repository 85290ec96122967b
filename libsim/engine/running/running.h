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
    double busy;                      /* the share of its time that it keeps a GPU busy */
    gboolean is_crowded;              /* since `since`, another job is on one of its GPUs */
    gboolean is_cut_short;            /* a what-if leaves it too little time even on its own */

    gint64 unplanned_s;    /* the part of its limit that `hold` leaves out, as long as a prediction stands */
    gint32 lag_s;          /* from its end until its nodes are free */
    PreemptMode preempted; /* how, or 0 */
    Amount *lent;          /* while suspended: for each node, the CPUs that it gave up */
    gint64 suspended_at;
};

typedef struct {
    gint64 until;
    Running *running;
    guint32 node; /* its first */
    gboolean has_more_nodes;
} RosterEntry;

/* `start` is now, or earlier for a job that was running when the replay began. `planned_s` is its limit, or
 * the prediction that it was queued with. */
void start_job(Simulation *simulation, Ticket *ticket, gint64 planned_s, const Placement *placement,
               gint64 start);
void end_job(Simulation *simulation, Ticket *ticket);

/* Sets when the job will end. */
void expect_end(Simulation *simulation, Running *running, gint64 end);

/* Moves the time at which plans expect the job to end. */
void move_hold(Simulation *simulation, Running *running, gint64 until);

GArray *roster_begin(Simulation *simulation);

/* A replay keeps no roster until somebody asks for it. */
static inline GArray *roster_of(Simulation *simulation)
{
    return G_LIKELY(simulation->roster != NULL) ? simulation->roster : roster_begin(simulation);
}

/* The index of the first entry that reaches its limit after a time. */
guint roster_find(const GArray *roster, gint64 time);

gboolean runs_on_any(const Simulation *simulation, const RosterEntry *entry, const Bitset *nodes);
