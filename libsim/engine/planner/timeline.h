/* The future use of each node: when running jobs reach their limits, and what is reserved for waiting ones.
 */
#pragma once

#include "engine/planner/planner.h"
#include "engine/planner/profile.h"

typedef struct {
    Profile running;      /* a step up for each job */
    Profile reservations; /* a step down and a step up for each */
} Timeline;

typedef struct {
    const Layout *layout;
    const Occupancy *occupancy;
    const NodeCalendar *calendar;
    gint64 now;
    gboolean has_clashes; /* some jobs cannot be on a node together, whatever is free */
    Timeline *of_node;
    Amount *levels;
    Bitset *reserved; /* the nodes that may have reservations */

    /* What the policy has ruled in this pass: no job may start on a closed node, and a job that starts on a
     * node with a deadline must end by then. */
    gboolean has_deadlines;
    Bitset *closed, *with_deadline;
    gint64 *deadlines; /* by node */

    NodeLog running_changed, reservations_changed;
} Timelines;

void timelines_init(Timelines *timelines, const Occupancy *occupancy, const NodeCalendar *calendar,
                    gboolean has_clashes);
void timelines_clear(Timelines *timelines);

/* A reservation must begin after now. */
void timeline_add(Timelines *timelines, guint node, const Span *span, const Amount *amounts);

/* Writes what was held to `amounts`. */
void timeline_remove(Timelines *timelines, guint node, const Span *span, Amount *amounts);

/* What a running job holds. */
const Amount *timeline_held(const Timelines *timelines, guint node, const Span *span);

void timelines_drop_reservations(Timelines *timelines);

/* A deadline that is not after now closes the nodes. */
void timelines_set_deadline(Timelines *timelines, const Bitset *nodes, gint64 time);
void timelines_drop_deadlines(Timelines *timelines);

/* Whether any node may have a clash, a deadline or a closure. */
static inline gboolean timelines_restrict_any(const Timelines *timelines)
{
    return timelines->has_clashes || timelines->has_deadlines || timelines->calendar->any;
}

/* One word of the set of nodes that may have a reservation, a deadline or a closure. */
static inline Bitset timelines_claimed(const Timelines *timelines, guint word)
{
    return timelines->reserved[word] | timelines->closed[word] | timelines->with_deadline[word] |
           timelines->calendar->affected[word];
}

/* Whether a reservation on the node begins before a time. */
static inline gboolean timeline_is_reserved(const Timelines *timelines, guint node, gint64 until)
{
    const Profile *reservations = &timelines->of_node[node].reservations;
    return bitset_has(timelines->reserved, node) && reservations->count > 0 &&
           profile_step(reservations, 0)->time < until;
}

/* Sets `room` to what stays free throughout [from, until). A job past its limit counts as about to end.
 * Returns the start of the last reservation that begins within that time, or ALREADY. */
gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room);

typedef struct {
    gint64 from, until;
} Period;

/* What the running jobs leave of the node at a time. It is valid until the next question about the node. */
const Amount *timeline_left_at(const Timelines *timelines, guint node, gint64 time);

/* When the last of the node's jobs that reach their limits by a time does so, or ALREADY. */
gint64 timeline_last_end(const Timelines *timelines, guint node, gint64 time);

/* Until when the running jobs in the node's base block keep the shape off it, or ALREADY. That happens where
 * one of the two has its blocks to itself. */
gint64 timeline_block_is_taken_until(const Timelines *timelines, guint node, const Shape *shape);

/* Takes all room from a node if the shape may not share it, or its block, with a job that is there in that
 * time. */
void timeline_heed_clashes(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                           gint64 until, Amount *room);

/* Takes from `room` what the calendar and the deadlines close to the shape in that time. Returns when the
 * last of those begins, or ALREADY. */
gint64 timeline_heed_closures(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                              gint64 until, Amount *room);

/* The first time after now from which the node could hold a part of the shape for so long, or ALREADY. A
 * duration of 0 ignores reservations. The time may be too early where jobs clash or have a choice among GPUs.
 */
gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s);

/* The next time at which something on the node is released or opened to the shape, or NEVER. */
gint64 timeline_next_release(const Timelines *timelines, guint node, const Shape *shape, gint64 after);

/* Whether a running job could stay on the node until later without breaking a reservation. */
gboolean timeline_allows_stay(const Timelines *timelines, guint node, const Span *span, gint64 until);
