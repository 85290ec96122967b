/* The inside of the planner, which its files share. */
#pragma once

#include "engine/planner/lineup.h"
#include "engine/planner/node-map.h"
#include "engine/resources/tightest.h"

/* The first reservation on its nodes. It keeps its time, but may move to make way for a job. */
typedef struct {
    Span span;
    Placement placement, before_move;
    Placement unavoidable; /* what it takes wherever it moves */
    gboolean has_choice;   /* of nodes or GPUs, at its time */
    gboolean moved;
} Movable;

/* The last search for whole nodes. A job just like that one need not try the times at which it failed. */
typedef struct {
    const Shape *shape;
    gint64 until, trial;
    guint64 changes; /* to running jobs by then */
} LastSearch;

struct Planner {
    const Layout *layout;
    const Occupancy *occupancy;
    Timelines timelines;
    Forecaster forecaster;
    Lineups lineups;
    guint64 *changes; /* by zone */

    guint32 reservation_count;
    gint64 last_start; /* of those reservations */
    Bitset *reserved_zones;
    Movable *movables; /* room for one in each partition */
    guint movable_count;

    NodeMap *node_map; /* reservations of whole nodes */
    gboolean has_node_map;
    LastSearch last_search;

    /* Room for intermediate results. */
    Offers offers, chosen, trial;
    Candidates candidates;
    Placement found, reserved;
};

/* Turns chosen offers into a placement for [from, until). A later one leaves GPUs of `wanted_type` if it can.
 */
void fill_placement(Planner *planner, const Shape *shape, const Offers *chosen, Period period,
                    Name wanted_type, Placement *placement);

/* Takes from `room` what the search may not use. Returns when the last obstacle begins, or ALREADY. */
gint64 restrict_room(const Planner *planner, const Search *search, guint node, Amount *room);

/* Whether a reservation that could move is on one of the shape's nodes before the search's end. */
gboolean could_make_way(const Movable *movable, const Search *search);

/* Puts the reservation, at its time, where it is least in the search's way. */
void make_way(Planner *planner, Movable *movable, const Search *search);

/* Adds the spans of a reservation, and takes them out again. */
void enter_reservation(Planner *planner, const Span *span, const Placement *placement);
void withdraw_reservation(Planner *planner, const Span *span, Placement *placement);
