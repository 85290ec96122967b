/* Everything that changes during one replay. */
#pragma once

#include "engine/plan/plan.h"
#include "engine/requests/admission.h"
#include "engine/setup.h"

/* Of events at one instant, ends come first. An event's subject is a ticket's index. */
typedef enum {
    EVENT_END,
    EVENT_CANCEL,
    EVENT_ELIGIBLE,
} EventKind;

typedef struct Sharing Sharing;

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    GpusimSchedule *schedule;
    GpusimSetup setup;

    Layout layout;
    Admission admission;
    Occupancy occupancy;
    Plan plan;
    Queue queue;
    Sharing *sharing; /* NULL unless GPUs are shared */
    Pool running;
    Heap events;
    gint64 now;
} Simulation;

static inline void simulation_expect(Simulation *simulation, EventKind kind, gint64 time,
                                     const Ticket *ticket)
{
    heap_push(&simulation->events, (Event){time, kind, (guint32)(ticket - simulation->admission.tickets)});
}
