/* Jobs that wait for other jobs: --dependency, and the throttle of an array. */
#pragma once

#include "engine/simulation.h"

/* NULL if no job has either. A dependency on a job that takes no part in the replay is not simulated; the
 * recorded eligible time then stands. A job that needs the success of one that the replay rejects or kills
 * never starts. */
Dependencies *dependencies_new(Simulation *simulation);
void dependencies_free(Dependencies *dependencies);

/* Each takes a job's first ticket. A job that is cancelled counts as started too. */
void dependencies_note_start(Simulation *simulation, Ticket *ticket);
void dependencies_note_end(Simulation *simulation, Ticket *ticket, gboolean succeeded);
void dependencies_ask_for_slot(Simulation *simulation, Ticket *ticket);

/* For a throttled task that was running when the replay began. */
void dependencies_take_slot(Simulation *simulation, Ticket *ticket);

/* For EVENT_DELAY_OVER. */
void dependencies_end_delay(Simulation *simulation, guint32 subject);

/* Adds the indices of the jobs that this one is waiting for. Returns FALSE if it waits in vain. */
gboolean dependencies_list_awaited(const Simulation *simulation, const Ticket *ticket, GArray *jobs);
