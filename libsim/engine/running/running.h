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

/* `start` is now, or earlier for a job that was running when the replay began. `planned_s` is its limit, or
 * the prediction that it was queued with. */
void start_job(Simulation *simulation, Ticket *ticket, gint64 planned_s, const Placement *placement,
               gint64 start);
void end_job(Simulation *simulation, Ticket *ticket);

/* Sets when the job will end. */
void expect_end(Simulation *simulation, Running *running, gint64 end);

/* Moves the time at which plans expect the job to end. */
void move_hold(Simulation *simulation, Running *running, gint64 until);

Roster *roster_begin(Simulation *simulation);

/* A replay keeps no roster until somebody asks for it. */
static inline Roster *roster_of(Simulation *simulation)
{
    return G_LIKELY(simulation->roster != NULL) ? simulation->roster : roster_begin(simulation);
}

static inline Running *running_of(const Simulation *simulation, const RosterEntry *entry)
{
    return simulation->admission.tickets[entry->ticket].running;
}

static inline gboolean runs_on_any(const Simulation *simulation, const RosterEntry *entry,
                                   const Bitset *nodes)
{
    if (bitset_has(nodes, entry->node))
        return TRUE;
    const Site *site = (const Site *)&g_array_index(simulation->schedule->sites, guint32, entry->sites);
    for (gint32 i = 1; i < entry->nodes; i++) {
        site = site_next(site);
        if (bitset_has(nodes, site->node))
            return TRUE;
    }
    return FALSE;
}
