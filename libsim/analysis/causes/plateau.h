/* Plateaus in a series of starts: times in which what is held never passes a level, and waiting jobs start
 * just when others give back enough to stay under it. A limit and a smaller machine both show so. */
#pragma once

#include "analysis/causes/history.h"

/* One start. If the job is a witness, it votes for each level from `held` to below `held + freed`. */
typedef struct {
    Stay *stay;
    double own;   /* the job's amount */
    double held;  /* in all, once it has started */
    double freed; /* just before */
    gboolean is_witness;
} Sighting;

/* Costs are in votes. */
typedef struct {
    double plateau_cost; /* of each plateau */
    double miss_cost;    /* of a witness that does not vote for it */
    double breach_cost;  /* of a start that passes it; may be INFINITY */
} PlateauRules;

typedef struct {
    double level;
    guint first, last; /* the sightings of its first and last vote */
    guint from, until; /* the sightings around those that keep under it; `until` is the first that does not */
    guint witnesses;   /* that vote for it */
    double votes;      /* theirs, in which witnesses that start close together count as one */
} Plateau;

/* The plateaus, in order, that gain most votes for their cost. The caller frees the array. */
GArray *find_plateaus(const History *history, const GArray *sightings, PlateauRules rules);

static inline gboolean sighting_votes_for(const Sighting *sighting, double level)
{
    return sighting->is_witness && sighting->held <= level + 1e-6 &&
           level + 1e-6 < sighting->held + sighting->freed;
}
