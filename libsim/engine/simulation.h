/* Everything that changes during one replay. */
#pragma once

#include "engine/plan/plan.h"
#include "engine/queue/priority.h"
#include "engine/requests/admission.h"

#include <gpusim/controller.h>

/* Of events at one instant, ends come first. An event's subject is a ticket's index, but for the last. */
typedef enum {
    EVENT_END,
    EVENT_CANCEL,
    EVENT_ELIGIBLE,
    EVENT_DELAY_OVER,
} EventKind;

enum {
    ROSTER_GUESSES = 251
};

typedef struct Sharing Sharing;
typedef struct Dependencies Dependencies;
typedef struct Story Story;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    GpusimSchedule *schedule;
    GpusimSetup setup;

    Layout layout;
    Admission admission;
    Occupancy occupancy;
    Closures closures;
    Plan plan;
    Priorities priorities;
    Queue queue;
    Pool running;
    GPtrArray *suspended;                 /* of Running */
    guint roster_guesses[ROSTER_GUESSES]; /* where times were last found in the roster; they recur */

    /* Each of these is NULL unless the replay needs it. */
    GArray *roster; /* of RosterEntry: the running jobs by when they reach their limits */
    Sharing *sharing;
    Dependencies *dependencies;
    Story *story;

    Heap events;
    gint64 now;
    GpusimChanges changes; /* since the last pass */
    gboolean starts_late;
    gint64 wake; /* when the policy wants its next */
} Simulation;

static inline void simulation_expect(Simulation *simulation, EventKind kind, gint64 time,
                                     const Ticket *ticket)
{
    heap_push(&simulation->events, (Event){time, kind, (guint32)(ticket - simulation->admission.tickets)});
}

static inline const Job *simulation_job(const Simulation *simulation, const Ticket *ticket)
{
    return trace_job(simulation->trace, ticket->job);
}

static inline Run *simulation_run(const Simulation *simulation, const Ticket *ticket)
{
    return &simulation->schedule->runs[ticket->job];
}

static inline const Client *simulation_client(const Simulation *simulation, const Ticket *ticket)
{
    return clients_get(&simulation->admission.clients, ticket->client);
}
