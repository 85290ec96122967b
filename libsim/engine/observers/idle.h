/* Why each idle GPU is idle at one moment. Each GPU that a waiting job asks for explains at most one. */
#pragma once

#include "engine/resources/calendar.h"
#include "engine/resources/occupancy.h"
#include "model/tallies.h"

/* What some waiting jobs ask for in one partition. */
typedef struct {
    const Shape *shape;
    gint64 gpus; /* 0 if it is another place for the demand before it */
    gint64 length_s;
    gboolean is_limited;
} Demand;

/* `jobs` is 0 for a further partition of the jobs that were added last. */
void demands_add(GArray *demands, const Shape *shape, gint64 jobs, gint64 length_s, gboolean is_limited);

typedef struct {
    const Occupancy *occupancy;
    const NodeCalendar *calendar;
    gint64 now;
    gint64 left;           /* GPUs that are yet to be explained */
    gint64 work;           /* nodes looked at */
    Bitset *devices;       /* those GPUs */
    Bitset *nodes;         /* that have some */
    guint64 round;         /* counts the times that the demands have been gone through */
    guint64 *exhausted_in; /* by shape: the last round in which nothing was left for it */
} IdleGpus;

void idle_gpus_init(IdleGpus *idle, const Occupancy *occupancy, const NodeCalendar *calendar,
                    guint shape_count);
void idle_gpus_clear(IdleGpus *idle);

/* Adds each idle GPU to its cause. Returns how many nodes it looked at. */
gint64 idle_gpus_explain(IdleGpus *idle, const GArray *demands, gint64 now, gint64 gpus[IDLE_CAUSES]);

/* Whether the node is up, and not wholly reserved for others in [from, until). */
gboolean node_is_open(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 from,
                      gint64 until);
