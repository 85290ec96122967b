/* The event loop. At each instant: all ends, then all arrivals, then one pass. */
#pragma once

#include "engine/passes/pass.h"

typedef struct Simulation Simulation;

/* A replay that has yet to reach its first instant. */
Simulation *simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace, const GpusimPolicy *policy,
                           const GpusimSimulateOptions *options, GError **error);

/* Makes the simulation an origin, unless its policy cannot be copied. An origin runs no further. It holds
 * what never changes for its copies and their copies, and must outlive them. */
gboolean simulation_make_origin(Simulation *simulation);

/* Of an origin, or of a copy between passes and after archive_file(). */
Simulation *simulation_copy(const Simulation *simulation);
void simulation_free(Simulation *simulation);

Replay *simulation_get_replay(Simulation *simulation);

/* NULL if the policy follows the record, and makes no passes. */
GpusimPass *simulation_get_pass(const Simulation *simulation);

/* When something next happens, or NEVER. */
gint64 simulation_next_instant(const Simulation *simulation);

/* Moves on to an instant that is no later than that, and lets jobs end and arrive, but none from `known_jobs`
 * on in the trace. Returns whether a pass is due. */
gboolean simulation_enter(Simulation *simulation, gint64 time, guint known_jobs);

/* Lets the policy make a pass. It hears of all that has changed since its last. */
void simulation_run_pass(Simulation *simulation);

/* Stops a job for a caller that drives the simulation. The policy hears of it at its next pass. */
gboolean simulation_stop_job(Simulation *simulation, const QueueEntry *entry);

/* Ends the instant, with or without a pass. */
void simulation_leave(Simulation *simulation);

/* Reports progress now and then. Fails if the caller has cancelled the replay, or the policy is at fault. */
gboolean simulation_check(Simulation *simulation, GError **error);

/* Lets the policy make all the passes that are left, and hands over the schedule. */
GpusimSchedule *simulation_finish(Simulation *simulation, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)
