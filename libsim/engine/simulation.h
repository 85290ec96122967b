/* Everything that changes during one replay. */
#pragma once

#include "engine/plan/plan.h"
#include "engine/queue/priority.h"
#include "engine/requests/admission.h"
#include "engine/running/roster.h"

#include <gpusim/controller.h>

/* Of events at one instant, ends come first. An event's subject is a ticket's index, but for the last. */
typedef enum {
    EVENT_END,
    EVENT_OVERRUN, /* of a prediction */
    EVENT_CANCEL,
    EVENT_ELIGIBLE,
    EVENT_DELAY_OVER,
} EventKind;

typedef struct Sharing Sharing;
typedef struct Dependencies Dependencies;
typedef struct Story Story;
typedef struct Census Census;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    GpusimSchedule *schedule;
    GpusimSetup setup;
    GpusimSimulateOptions options;
    GpusimPass *pass; /* one serves all the passes */
    GError *fault;    /* the policy's first, which ends the replay */

    Layout layout;
    Admission admission;
    Occupancy occupancy;
    Closures closures;
    Plan plan;
    Priorities priorities;
    Queue queue;
    Pool running;
    GPtrArray *suspended; /* of Running */

    /* Each of these is NULL unless the replay needs it. */
    Roster *roster;
    Sharing *sharing;
    Dependencies *dependencies;
    Story *story;
    Census *census;

    Heap events;
    gint64 now;
    GpusimChanges changes; /* since the last pass */
    gboolean starts_late;
    gint64 wake; /* when the policy wants its next */

    Ticket *next_arrival;
    guint known_jobs;   /* those from this index on have yet to be handed in by a caller who drives */
    gint64 last_change; /* when a job last came or went */
    gint64 last_stir;   /* the same, counting closures too */
    guint64 instants;
    guint64 requeue_rounds; /* how often the policy has preempted again after jobs were requeued */
    guint requeues_seen;
} Simulation;

/* A replay that has yet to reach its first instant. */
Simulation *simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace, const GpusimPolicy *policy,
                           const GpusimSimulateOptions *options, GError **error);
void simulation_free(Simulation *simulation);

/* When something next happens, or NEVER. */
gint64 simulation_next_instant(const Simulation *simulation);

/* Moves on to an instant that is no later than that, and lets jobs end and arrive. Returns whether a pass is
 * due. */
gboolean simulation_enter(Simulation *simulation, gint64 time);

/* Follows each instant's pass, or the lack of one. */
void simulation_leave(Simulation *simulation);

/* Lets the policy make all the passes that are left, and hands over the schedule. */
GpusimSchedule *simulation_finish(Simulation *simulation, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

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
