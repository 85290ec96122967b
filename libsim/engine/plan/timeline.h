/* The foreseen use of each node: when running jobs reach their limits, and what is promised to waiting ones.
 */
#pragma once

#include "engine/placement/occupancy.h"
#include "engine/plan/track.h"

/* A job's hold on one node. A running job holds from ALREADY. */
typedef struct {
    const Shape *shape;
    guint32 id; /* tells it from the others on the node */
    gint64 from, until;
} Hold;

#define ALREADY G_MININT64
#define NEVER G_MAXINT64

typedef struct {
    Track running;  /* a release for each job */
    Track promises; /* a taking and a release for each */
} Timeline;

typedef struct {
    const Layout *layout;
    const Occupancy *occupancy;
    gint64 now;
    gboolean has_house_rules; /* some jobs cannot be on a node together, whatever is free */
    Timeline *of_node;
    Amount *levels;
    Bitset *promised; /* the nodes that may have promises */
    NodeLog running_changed, promises_changed;
} Timelines;

void timelines_init(Timelines *timelines, const Occupancy *occupancy, gboolean has_house_rules);
void timelines_clear(Timelines *timelines);

/* A promise must begin after now. */
void timeline_add(Timelines *timelines, guint node, const Hold *hold, const Amount *amounts);

/* Writes what was held to `amounts`. */
void timeline_remove(Timelines *timelines, guint node, const Hold *hold, Amount *amounts);

void timelines_drop_promises(Timelines *timelines);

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

/* Whether the rules of OverSubscribe and --exclusive=user let the shape be on the node at that time. */
gboolean timeline_admits(const Timelines *timelines, guint node, const Shape *shape, gint64 from,
                         gint64 until);

/* The first time after now from which the node could hold a part of the shape for so long, or ALREADY.
 * It is exact unless house rules or a choice among GPUs come into it, and then it is not too late. */
gint64 timeline_ready(const Timelines *timelines, guint node, const Shape *shape, gint64 duration_s);

/* The next time at which something on the node is released, or NEVER. */
gint64 timeline_next_release(const Timelines *timelines, guint node, gint64 after);

/* Whether a running job could stay on the node until later without breaking a promise. */
gboolean timeline_allows_stay(const Timelines *timelines, guint node, const Hold *hold, gint64 until);
