/* The future use of each node: spans of running jobs, which last until their limits, and reservations for
 * waiting ones, which last for one pass. The planner finds room that keeps all of them, now or later. */
#pragma once

#include "engine/planner/running-jobs.h"
#include "engine/resources/calendar.h"
#include "engine/resources/proposals.h"

#include <gpusim/controller.h>

typedef struct Planner Planner;

/* `has_clashes` says that some jobs may not share a node, whatever is free on it: see shapes_clash(). */
Planner *planner_new(const Occupancy *occupancy, const NodeCalendar *calendar, gboolean has_clashes);
Planner *planner_copy(const Planner *planner, const Occupancy *occupancy, const NodeCalendar *calendar);
void planner_free(Planner *planner);

void planner_set_time(Planner *planner, gint64 now);

/* A job with no limit outlasts even another that starts now; a job of no length still needs an instant. */
static inline gint64 planned_length_s(gint64 limit_s)
{
    return MAX(1, limit_s) + (limit_s >= GPUSIM_UNLIMITED);
}

/* Running jobs. */

/* The time for which a job holds its part of each of its nodes. A running job's span is from ALREADY. */
typedef struct {
    const Shape *shape;
    guint32 id; /* tells it from the other spans on a node */
    gint64 from, until;
} Span;

void planner_add_span(Planner *planner, guint node, const Span *span, const Amount *amounts);

/* Writes what the span held to `amounts`. */
void planner_remove_span(Planner *planner, guint node, const Span *span, Amount *amounts);
const Amount *planner_get_span(const Planner *planner, guint node, const Span *span);

/* The ids of the spans of the node's running jobs, from an `index` of 0 in order of end. FALSE past the last.
 */
gboolean planner_get_span_id(const Planner *planner, guint node, guint index, guint32 *id);

/* Whether a running job could stay on the node until later without breaking a reservation. */
gboolean planner_allows_stay(const Planner *planner, guint node, const Span *span, gint64 until);

/* By zone, how often the span of a running job has been added or removed. The array stays up to date. */
const guint64 *planner_count_changes(const Planner *planner);

/* Room for a job that would start now. */

typedef struct {
    const Shape *shape;
    gint64 until;
    const Bitset *among;    /* the only nodes that may be taken, or NULL */
    const Bitset *gpus;     /* likewise the devices on those, as the layout numbers them */
    const Ranking *ranking; /* the policy's, or NULL */
    gboolean ignores_calendar;
    gint64 limit_ends; /* if that is after `until`, the calendar must allow for it */
    gboolean preempts; /* for a plan: the jobs that end in a second are its victims */
} Search;

/* Whether the policy has a say in which GPUs the job gets, so that select_placement() chooses. */
static inline gboolean search_is_steered(const Search *search)
{
    return search->gpus != NULL || ranks_placements(search->ranking);
}

/* Some searches follow a rule of thumb, which can succeed with less room where it failed with more. */
typedef enum {
    MISS_UNPROVEN,
    MISS_REPEATS, /* the search fails for every later `until` too, as long as nothing changes */
    MISS_PROVEN,  /* it also fails once there is less room, and for larger shapes of the class */
} Certainty;

/* What a failed search has shown. */
typedef struct {
    gint64 deadline; /* the shape has a chance only if it ends by then; ALREADY if that would not help */
    Certainty certainty;
} Miss;

/* Returns the room, which is valid until the next search, or NULL and fills in `miss`. Finding room may move
 * reservations, so planner_settle() must follow. */
const Placement *planner_find_room(Planner *planner, const Search *search, Miss *miss);

/* Keeps those moves if the room is taken, and undoes them otherwise. */
void planner_settle(Planner *planner, gboolean room_is_taken);

/* Tells whether there is room, and changes nothing. `nodes` is set to some that would do or, if that is not
 * so simple, to all of the shape's. */
gboolean planner_has_room(Planner *planner, const Shape *shape, gint64 until, Bitset *nodes, Miss *miss);

/* Whether a placement that was found would still be free until a time. */
gboolean planner_keeps_free(const Planner *planner, const Placement *placement, gint64 until);

/* Whether the shape would fit from now until a time if no job ran. */
gboolean planner_fits_if_empty(Planner *planner, const Shape *shape, gint64 until);

/* What a node would offer if `room` were free on it now. Reservations for waiting jobs do not count. */
gboolean planner_make_offer(const Planner *planner, const Search *search, guint node, const Amount *room,
                            Offer *offer);

/* Chooses among those offers as select_placement() does. `rooms` has a vector for each node. */
gboolean planner_steer(const Planner *planner, const Search *search, const Amount *rooms,
                       const Offers *offers, Offers *chosen, Placement *placement);

/* Turns chosen offers into a placement from now on, which is valid until the next search. */
const Placement *planner_place(Planner *planner, const Shape *shape, const Offers *chosen);

/* Reservations. */

/* Reserves the earliest room after now, and returns when that is, or NEVER. A reservation that `may_move`
 * keeps its time, but goes to other nodes if that lets a job start. It must be the first on its nodes.
 * `*placement` is valid until the planner next changes. */
gint64 planner_reserve(Planner *planner, const Shape *shape, gint64 length_s, gboolean may_move,
                       const Placement **placement);

/* The same for a reservation that keeps to a search's nodes, GPUs and ranking, and so cannot move. Its length
 * is that of the search. */
gint64 planner_reserve_for(Planner *planner, const Search *search, const Placement **placement);

/* Whether planner_reserve() is sure to find a time for the shape. */
gboolean planner_can_always_reserve(const Planner *planner, const Shape *shape);

/* Whether a reservation might be in the way of a job of this shape that ran for longer than planned. */
gboolean planner_has_reservation_near(const Planner *planner, const Shape *shape);

/* Plans: reservations of whole nodes, as Slurm's backfill makes them. See gpusim_pass_plan(). */

typedef struct {
    Search search;
    guint number;
    gboolean repeats_last; /* a job just like the one before skips the times at which that one failed */
} Plan;

/* Must be called for each plan at its turn. The plan may be made later, given the running jobs as they were,
 * as long as no job has started in its zone. Plans whose allowed nodes overlap must be made in order. */
Plan planner_prepare_plan(Planner *planner, const Search *search, const GpusimPlanRules *rules);

/* Sets `nodes`, and returns the time by which a job that starts on them must now end. NEVER if the job gets
 * no plan. A plan that is made `out_of_turn`, before earlier ones on other nodes, may turn out to depend on
 * where those cut the window. The result is then ALREADY, and the plan must be made again after them. */
gint64 planner_make_plan(Planner *planner, Plan *plan, gboolean out_of_turn, RunningJobs *running,
                         Bitset *nodes);

/* Whether the window could have its most slices after so many more plans. For 0 it is exact. */
gboolean planner_map_could_be_full(const Planner *planner, guint more_plans);

/* The time before which this pass's plans would come out the same, if no job started or ended. */
gint64 planner_plans_hold_until(const Planner *planner, RunningJobs *running);

/* Keeps all jobs off these nodes, and counts those of a set that are still up and open. */
void planner_close_nodes(Planner *planner, const Bitset *nodes);
guint planner_count_open_nodes(const Planner *planner, const Bitset *nodes);

/* Drops all reservations, and opens the nodes that were closed. */
void planner_drop_reservations(Planner *planner);
