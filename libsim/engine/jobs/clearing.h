/* Imagining running jobs gone, one after another, until a waiting one fits. */
#pragma once

#include "engine/jobs/running.h"

typedef struct {
    const Replay *replay;
    Search search;
    Amount *rooms; /* what is imagined to be free: a vector for each node */
    Offers offers, chosen;
    Placement steered; /* the last that the policy has accepted, if it has a say */
    struct {
        gint64 nodes, cpus, gpus;
    } offered; /* by all the rooms, whatever closes their nodes */
} Clearing;

/* For a job of this shape that would run from now until a time. The caller frees the result. */
Clearing *clearing_new(const Replay *replay, const Shape *shape, gint64 until);
void clearing_free(Clearing *clearing);

/* Whether the job fits in `rooms`. If so, its nodes are in `chosen`. */
gboolean clearing_fits(Clearing *clearing);

/* Sets `rooms` to what would be free without these RunningJobs. */
void clear_all(Clearing *clearing, const GPtrArray *jobs);

/* Begins with what is free now. `jobs` are RunningJob, in the order in which they go; with `cpus_only` they
 * give up nothing else. Returns how many had to go, or -1 if all are not enough. */
int clear_until_fits(Clearing *clearing, const GPtrArray *jobs, gboolean cpus_only);

/* The same step by step. Begin with what is free now, remove the jobs that are sure to go, and count the
 * offers. If they add up, the job may fit. Then try without one more job after another until it does. */
void clearing_begin(Clearing *clearing);
void clearing_remove_job(Clearing *clearing, const RunningJob *running);
void clearing_count_offers(Clearing *clearing);
gboolean clearing_adds_up(const Clearing *clearing);
gboolean clearing_try_without(Clearing *clearing, const RunningJob *running);

/* Puts a job back if the chosen nodes can do without its room, and returns whether they can. */
gboolean clearing_spare(Clearing *clearing, const RunningJob *running);

/* Whether its limits would let the waiting job start on the chosen nodes, once they are cleared. */
gboolean clearing_keeps_limits(const Clearing *clearing, const QueueEntry *entry);

/* On how many of the chosen nodes the job runs. */
guint count_chosen_nodes(const Clearing *clearing, const RunningJob *running);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clearing, clearing_free)
