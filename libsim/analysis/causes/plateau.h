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

    /* Hardware is seldom filled to the brim, so a witness gives part of a vote to a level that lies up to
     * this share too high. What it gives to `known_level` is taken off, since that explains it already. */
    double slack, known_level;
} PlateauRules;

typedef struct {
    double level;
    guint first, last; /* the sightings of its first and last vote */
    guint from, until; /* the sightings around those that keep under it; `until` is the first that does not */
    guint witnesses;   /* that vote for it */
    double mean_amount; /* of those */
    double votes;       /* theirs, in which witnesses that start close together count as one */
} Plateau;

/* The plateaus, in order, that gain most votes for their cost. The caller frees the array. */
GArray *find_plateaus(const History *history, const GArray *sightings, PlateauRules rules);

/* From 0 to 1. */
static inline double sighting_vote(const Sighting *sighting, double level, double slack)
{
    double spare = level + 1e-6 - sighting->held - sighting->freed;
    if (!sighting->is_witness || sighting->freed <= 0 || sighting->held > level + 1e-6 ||
        spare >= slack * level)
        return 0;
    return spare < 0 ? 1 : (1 - spare / (slack * level)) / 2;
}
