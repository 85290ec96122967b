/* When each node is ready for a shape, which means that it could hold a part of it. Few nodes change from one
 * question to the next, so the answers for recent shapes are kept, and only the changed nodes are redone. */
#pragma once

#include "engine/planner/timeline.h"

typedef struct {
    gint64 time;
    guint32 node;
} ReadyNode;

/* The answer for one shape and duration. */
typedef struct {
    const Timelines *timelines;
    const Shape *shape;
    gint64 duration_s;
    gint64 *time_of; /* by node, as timeline_ready() gives it */

    /* The nodes that are ready by `ordered_until`, by time and then by number. It grows as questions reach
     * further. */
    ReadyNode *order;
    guint count;
    gint64 ordered_until;
    guint64 running_seen, reservations_seen; /* positions in the timelines' logs */

    /* The last answer of ready_nodes_by(), from which the next one sets out. */
    gint64 set_time;
    Bitset *set;
    guint set_count;
} ReadyNodes;

typedef struct ReadyIndex ReadyIndex;

ReadyIndex *ready_index_new(const Timelines *timelines);
void ready_index_free(ReadyIndex *index);

/* Valid until the next call. A duration of 0 leaves reservations out of account. */
ReadyNodes *ready_index_get(ReadyIndex *index, const Shape *shape, gint64 duration_s);

/* The nodes that are ready by a time. The set is valid until the next call. */
const Bitset *ready_nodes_by(ReadyNodes *ready, gint64 time);

/* The time by which as many nodes of a set are ready as the shape needs, in blocks if it needs that. NEVER if
 * that is after `latest`. The first
 * `*skipped` nodes of the order must not be in the set; it is raised as far as that holds. */
gint64 ready_nodes_time_for(ReadyNodes *ready, const Bitset *among, gint64 latest, guint *skipped);
