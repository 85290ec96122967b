/* The foreseen use of each node: when running jobs reach their limits, and what is promised to waiting ones.
 */
#pragma once

#include "engine/placement/occupancy.h"
#include "engine/plan/closures.h"
#include "engine/plan/track.h"

/* A job's hold on one node. A running job holds from ALREADY. */
typedef struct {
    const Shape *shape;
    guint32 id; /* tells it from the others on the node */
    gint64 from, until;
} Hold;

typedef struct {
    Track running;  /* a release for each job */
    Track promises; /* a taking and a release for each */
} Timeline;

typedef struct {
    const Layout *layout;
    const Occupancy *occupancy;
    const Closures *closures;
    gint64 now;
    gboolean has_house_rules; /* some jobs cannot be on a node together, whatever is free */
    Timeline *of_node;
    Amount *levels;
    Bitset *promised; /* the nodes that may have promises */

    /* A policy's own bounds, in one pass. */
    gboolean has_fences;
    Bitset *closed, *fenced;
    gint64 *fences; /* for the fenced nodes: by when a job that starts there must end */

    NodeLog running_changed, promises_changed;
} Timelines;

void timelines_init(Timelines *timelines, const Occupancy *occupancy, const Closures *closures,
                    gboolean has_house_rules);
void timelines_clear(Timelines *timelines);

/* A promise must begin after now. */
void timeline_add(Timelines *timelines, guint node, const Hold *hold, const Amount *amounts);

/* Writes what was held to `amounts`. */
void timeline_remove(Timelines *timelines, guint node, const Hold *hold, Amount *amounts);

/* What a running job holds. */
const Amount *timeline_held(const Timelines *timelines, guint node, const Hold *hold);

void timelines_drop_promises(Timelines *timelines);
void timelines_fence(Timelines *timelines, const Bitset *nodes, gint64 time);
void timelines_drop_fences(Timelines *timelines);

/* Whether timeline_restrict() may have anything to do on any node. */
static inline gboolean timelines_restrict_any(const Timelines *timelines)
{
    return timelines->has_house_rules || timelines->has_fences || timelines->closures->any;
}

/* One word of the set of nodes that may have a promise, a fence or a closure. */
static inline Bitset timelines_claimed(const Timelines *timelines, guint word)
{
    return timelines->promised[word] | timelines->closed[word] | timelines->fenced[word] |
           timelines->closures->affected[word];
}

/* Whether a promise on the node begins before a time. */
static inline gboolean timeline_is_promised(const Timelines *timelines, guint node, gint64 until)
{
    const Track *promises = &timelines->of_node[node].promises;
    return bitset_has(timelines->promised, node) && promises->count > 0 &&
           track_step(promises, 0)->time < until;
}

/* Sets `room` to what stays free throughout [from, until). A job past its limit counts as about to end.
 * Returns the start of the last promise that begins within that time, or ALREADY. */
gint64 timeline_room(const Timelines *timelines, guint node, gint64 from, gint64 until, Amount *room);

typedef struct {
    gint64 from, until;
} Period;

/* Sets `room` to what the running jobs leave at a time after now, and returns the period in which that holds.
 */
Period timeline_left_at(const Timelines *timelines, guint node, gint64 time, Amount *room);

/* Takes from `room` what the shape may not use in that time, because of closures, fences, or the rules of
 * OverSubscribe and --exclusive=user. Returns when the last closure or fence in its way begins, or ALREADY.
 */
gint64 timeline_restrict(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                         gint64 until, Amount *room);

/* The first time after now from which the node could hold a part of the shape for so long, or ALREADY.
 * It is exact unless house rules or a choice among GPUs come into it, and then it is not too late. */
gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s);

/* The next time at which something on the node is released or opened to the shape, or NEVER. */
gint64 timeline_next_release(const Timelines *timelines, guint node, const Shape *shape, gint64 after);

/* Whether a running job could stay on the node until later without breaking a promise. */
gboolean timeline_allows_stay(const Timelines *timelines, guint node, const Hold *hold, gint64 until);
