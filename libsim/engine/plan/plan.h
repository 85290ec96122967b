/* The reservations of one pass, and finding room now that keeps them. */
#pragma once

#include "engine/placement/tightest.h"
#include "engine/plan/lineup.h"

/* Nodes in their order, and what a job takes of each. */
typedef struct {
    guint count, capacity;
    guint32 *nodes;
    Amount *amounts;
    Totals totals; /* all GPUs are counted in its first */
} Placement;

/* The first reservation on its nodes. It keeps its time, but may move to make way for a job. */
typedef struct {
    Hold hold;
    Placement placement;
    Placement before_move;
    gboolean has_leeway, moved;
} Head;

typedef struct {
    const Layout *layout;
    Timelines timelines;
    Forecaster forecaster;
    Lineups lineups;
    Offers offers, chosen, trial;
    Candidates candidates;
    Head *heads; /* room for one in each partition */
    guint head_count;
    guint32 reservation_count;
    Bitset *reserved_zones;
    Placement reserved; /* of the latest reservation that is no head */
    Placement found;    /* by plan_find_room() */

    /* If set, plan_choose() shows it all the offers first. It may drop some, and returns whether it ranked
     * the rest. */
    gboolean (*review)(Offers *offers, gpointer data);
    gpointer review_data;
} Plan;

void plan_init(Plan *plan, const Occupancy *occupancy, const Closures *closures, gboolean has_house_rules);
void plan_clear(Plan *plan);

/* Forgets all reservations and fences. */
void plan_reset(Plan *plan);

/* Reserves the earliest room for a job, and returns when that is. `is_head` says that nothing is reserved
 * on its nodes yet. `*placement` is valid until the plan next changes. */
gint64 plan_reserve(Plan *plan, const Shape *shape, gint64 duration_s, gboolean is_head,
                    const Placement **placement);

/* Whether any reservation is in the shape's zone. */
static inline gboolean plan_promises_near(const Plan *plan, const Shape *shape)
{
    return bitset_has(plan->reserved_zones, shape->zone);
}

typedef enum {
    ROOM_FOUND,
    ROOM_TAKEN,    /* by running jobs */
    ROOM_RESERVED, /* it fits now, but not for that long */
} RoomResult;

/* Looks for room from now until a time, and puts it in `plan->found`. With ROOM_RESERVED, a job of this
 * shape has no chance unless it ends by `*deadline`. With ROOM_FOUND, heads may have moved, and
 * plan_settle() must follow. */
RoomResult plan_find_room(Plan *plan, const Shape *shape, gint64 until, gint64 *deadline);

/* The same with no need to settle, and quicker, as any nodes will do. They are left in `plan->chosen`, which
 * is empty if heads would have to move. */
RoomResult plan_probe_room(Plan *plan, const Shape *shape, gint64 until, gint64 *deadline);

/* Keeps the moves, if the room is taken, or else undoes them. Returns whether there were any. */
gboolean plan_settle(Plan *plan, gboolean room_is_taken);

static inline Amount *placement_amounts(const Placement *placement, const Layout *layout, guint index)
{
    return placement->amounts + (gsize)index * layout->width;
}

/* Whether the shape would fit from now until a time if no job ran. */
gboolean plan_fits_if_empty(Plan *plan, const Shape *shape, gint64 until);

/* Picks among offers as for a job that starts, into `plan->chosen`. */
gboolean plan_choose(Plan *plan, const Shape *shape, Offers *offers);
void plan_get_chosen_nodes(const Plan *plan, Bitset *nodes);

void placement_clear(Placement *placement);

/* Turns `plan->chosen` into a placement for [from, until). */
void plan_fill_placement(Plan *plan, const Shape *shape, gint64 from, gint64 until, Name wanted_type,
                         Placement *placement);

/* Moves the heads that are in the way of a job. Returns whether any moved. */
gboolean plan_move_heads(Plan *plan, const Shape *shape, gint64 until);
