/* The inside of the planner, which its files share. */
#pragma once

#include "base/heap.h"
#include "engine/planner/node-map.h"
#include "engine/planner/ready-index.h"
#include "engine/resources/tightest.h"

/* The first reservation on its nodes. It keeps its time, but may move to make way for a job. */
typedef struct {
    Span span;
    Placement placement, before_move;
    Placement unavoidable; /* what it takes wherever it moves */
    gboolean has_choice;   /* of nodes or GPUs, at its time */
    gboolean moved;
} Movable;

/* How far the search for a plan has got. Other plans only take nodes away, so a job just like it goes on
 * there. */
typedef struct {
    gint64 trial;
    guint first_ready,
        first_job; /* no ready node or running job before these is on a node that is free then */
} Progress;

/* What the nodes offer a shape at one time, going by the running jobs. Jobs that are alike ask for the same.
 */
typedef struct {
    const Shape *shape;
    gint64 time;
    guint64 changes; /* to running jobs by then */
    Bitset *known;
    Offer *of_node; /* without CPUs if there is none */
} KnownOffers;

struct Planner {
    const Layout *layout;
    const Occupancy *occupancy;
    Timelines timelines;
    ReadyIndex *ready;
    guint64 *changes; /* by zone */

    guint32 reservation_count;
    gint64 last_start; /* of those reservations */
    Bitset *reserved_zones;
    Movable *movables; /* room for one in each partition */
    guint movable_count;

    NodeMap node_map; /* the plans of this pass, which follow these rules */
    GpusimPlanRules rules;
    gint64 steady_s; /* made less than so much later, they would come out the same */
    Plan last_plan;
    guint64 changes_at_last_plan; /* to running jobs */
    Progress *progress;           /* by zone, for its last plan */
    KnownOffers known_offers;

    /* Room for intermediate results. */
    Offers offers, chosen, trial;
    Offer *offer_of_node;
    Heap releases;
    Candidates candidates;
    Placement found, reserved;
};

/* Turns chosen offers into a placement for [from, until). A later one leaves GPUs of `wanted_type` if it can.
 */
void fill_placement(Planner *planner, const Shape *shape, const Offers *chosen, Period period,
                    Name wanted_type, Placement *placement);

/* The first time after now from which the shape fits for so long, or NEVER. It leaves in the planner's offers
 * what the nodes then offer, ranking first those that come free last. `alone` says that nothing is reserved
 * on them. If `steered` is not NULL, the time is one for which steer_reservation() has succeeded. */
gint64 find_earliest_fit(Planner *planner, const Shape *shape, gint64 duration_s, gboolean alone,
                         const Search *steered);

/* Sets `room` to what a reservation may use of a node. */
static inline void find_reservable_room(const Timelines *timelines, const Shape *shape, guint node,
                                        Period period, Amount *room)
{
    timeline_room(timelines, node, period.from, period.until, room);
    if (timelines_restrict_any(timelines)) {
        timeline_heed_clashes(timelines, node, shape, period.from, period.until, room);
        timeline_heed_closures(timelines, node, shape, period.from, period.until, room);
    }
}

/* The same for a plan, which goes by the running jobs alone. */
static inline void foresee_room(const Timelines *timelines, const Shape *shape, guint node, gint64 time,
                                Amount *room)
{
    amounts_copy(room, timeline_left_at(timelines, node, time), timelines->layout->width);
    timeline_heed_clashes(timelines, node, shape, time, time + 1, room);
    if (timelines->calendar->any)
        node_calendar_apply(timelines->calendar, node, shape, time, time + 1, room);
}

/* steering.c: these choose among the planner's offers, and set `chosen`. A start's placement is then in
 * `found`, and a reservation's in `reserved`. */
gboolean steer_start(Planner *planner, const Search *search);
gboolean steer_reservation(Planner *planner, const Search *search, Period period);
gboolean steer_plan(Planner *planner, const Search *search, gint64 time);

/* Leaves there what the nodes offer a reservation at its own time. */
void gather_offers_for(Planner *planner, const Span *span, gboolean alone);

/* Takes from `room` what the search may not use. Returns when the last obstacle begins, or ALREADY. */
gint64 restrict_room(const Planner *planner, const Search *search, guint node, Amount *room);

/* Whether a reservation that could move is on one of the shape's nodes before the search's end. */
gboolean could_make_way(const Movable *movable, const Search *search);

/* Puts the reservation, at its time, where it is least in the search's way. */
void make_way(Planner *planner, Movable *movable, const Search *search);

/* Adds the spans of a reservation, and takes them out again. */
void enter_reservation(Planner *planner, const Span *span, const Placement *placement);
void withdraw_reservation(Planner *planner, const Span *span, Placement *placement);

/* One attempt to plan a job, on the nodes that no other plan needs if the job starts at the trial time. */
typedef struct {
    const Plan *plan;
    RunningJobs *running;
    ReadyNodes *ready;        /* for a shape that is no larger than the job's */
    gint64 trial, next_trial; /* the next is when further nodes come out of a reservation, or NEVER */
    gint64 last_useful_end;   /* of a running job; room that comes later gives the job no plan */
    Progress *progress;
    Slices slices;    /* of the map, in which the job would run */
    gboolean ran_out; /* of running jobs to release, in the middle of a batch */
} Attempt;

/* When the job should fit on those of `nodes` that no plan needs, going by the running jobs, or NEVER. It
 * leaves in `nodes` those that the job would get. */
gint64 estimate_start(Planner *planner, Attempt *attempt, Bitset *nodes);
