/* A shape's nodes in the order in which running jobs will leave room for it, for a policy that keeps its own
 * plans and asks the same about one set of nodes after another. */
#pragma once

#include "engine/planner/forecast.h"

typedef struct {
    gint64 ready;
    guint32 node;
} Place;

typedef struct {
    const Shape *shape;
    guint64 version; /* of the running jobs */
    gint64 *ready;   /* by node, as of that version */
    Place *places;   /* by time, then node */
    guint count;

    /* The first so many places, which is as far as the last question reached. */
    guint reached;
    Bitset *reached_nodes;
} Lineup;

typedef struct {
    Forecaster *forecaster;
    Lineup lineups[FORECASTS];

    /* For each node, what the running jobs leave of it at the time last asked about, and for how long. */
    Amount *rooms;
    Period *periods;
    guint64 *versions;

    guint32 *listed, *stale;
    Place *moved;
} Lineups;

void lineups_init(Lineups *lineups, Forecaster *forecaster);
void lineups_clear(Lineups *lineups);

/* A time before which the shape cannot fit on those nodes. It may be ALREADY, and is NEVER if after `latest`.
 */
gint64 lineups_earliest(Lineups *lineups, const Shape *shape, const Bitset *nodes, gint64 latest);

/* What those nodes offer at a time, in order of node. */
void lineups_offers(Lineups *lineups, const Shape *shape, const Bitset *nodes, gint64 time, Offers *offers);
