/* When nodes are not to be had: reservations, which plans foresee, and outages, which they do not. */
#pragma once

#include "base/heap.h"
#include "base/timestamp.h"
#include "engine/resources/shape.h"

#define ALREADY G_MININT64

typedef struct {
    const Layout *layout;
    const GArray *reservations;
    gboolean any;
    Bitset *affected;  /* the nodes that are ever closed */
    Bitset *up;        /* now */
    guint *outages_on; /* each node, now */
    Heap changes;

    /* The reservations that are not over, as indices in order of start: for each node, and then for any. NULL
     * where there never is one. */
    GArray **bookings;
    gint64 last_to_begin;  /* the start of the latest reservation, repeats aside */
    gint64 first_reserved; /* no reservation is in force from now until then */
    gint64 next_change;
    guint64 revision; /* grows whenever nodes open or close, or power saving changes their weights */
} NodeCalendar;

void node_calendar_init(NodeCalendar *calendar, const Layout *layout);
void node_calendar_copy(NodeCalendar *copy, const NodeCalendar *calendar, const Layout *layout);
void node_calendar_clear(NodeCalendar *calendar);

/* Moves on to a time at or after `next_change`. Returns whether a node came up or a reservation began. */
gboolean node_calendar_advance(NodeCalendar *calendar, gint64 now);

/* The period of the reservation that the shape names which is in force at a time, or else the next, or the
 * last. NULL if it names none. */
const Reservation *node_calendar_own(const NodeCalendar *calendar, const Shape *shape, gint64 time);

/* Begins or ends one of the times in which a node takes no jobs. Returns whether it is up. */
gboolean node_calendar_set_down(NodeCalendar *calendar, guint node, gboolean begins);

/* Whether a job of this shape may start at a time, going by the reservation that it names. */
gboolean node_calendar_is_open_for(const NodeCalendar *calendar, const Shape *shape, gint64 time);

/* Whether a reservation on any of these nodes begins after one time and before another. */
gboolean node_calendar_begins_within(const NodeCalendar *calendar, const Bitset *nodes, gint64 after,
                                     gint64 until);

/* When a reservation that closes all the shape's nodes to it is first in force in [from, until), or NEVER. */
gint64 node_calendar_first_closure(const NodeCalendar *calendar, const Shape *shape, gint64 from,
                                   gint64 until);

/* The longest time that such reservations, if they have begun to recur, will ever leave the shape. */
gint64 node_calendar_longest_opening(const NodeCalendar *calendar, const Shape *shape, gint64 now);

/* The first reservation that keeps the shape off all or part of the node in [from, until), or NULL. */
const Reservation *node_calendar_find(const NodeCalendar *calendar, guint node, const Shape *shape,
                                      gint64 from, gint64 until, gint64 *start, gint64 *end);

/* Takes from `room` what the shape may not use in that time. Returns when the last such closure begins, or
 * ALREADY. */
gint64 node_calendar_apply(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 from,
                           gint64 until, Amount *room);

/* The part of that which concerns GPUs. Only for a layout with `lane_bins`. */
void node_calendar_withhold_gpus(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 from,
                                 gint64 until, Amount *room);

/* Goes through the node's reservations that are in force at any time in [from, until), from a `*place` of 0
 * until NULL. `from` must not be before the calendar's time. */
const Reservation *node_calendar_next(const NodeCalendar *calendar, guint node, gint64 from, gint64 until,
                                      guint *place);

static inline guint node_calendar_index(const NodeCalendar *calendar, const Reservation *reservation)
{
    return (guint)(reservation - (const Reservation *)calendar->reservations->data);
}

/* The next time at which a reservation leaves the shape more of the node, or NEVER. */
gint64 node_calendar_next_opening(const NodeCalendar *calendar, guint node, const Shape *shape, gint64 after,
                                  gint64 now);

/* The guest lists of standing reservations that hold the shape's jobs. A shape of no audience is on all. */
guint64 node_calendar_lists_of(const NodeCalendar *calendar, const Shape *shape);

/* The CPUs of `room` that are left to a job that the guest lists in `barring` do not hold, when the
 * reservations of each list keep so many. */
gint64 node_calendar_leave(const NodeCalendar *calendar, guint node, guint64 barring, const gint64 *kept,
                           const Amount *room);
