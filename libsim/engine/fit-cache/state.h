/* The inside of the cache, which its files share. */
#pragma once

#include "engine/fit-cache/fit-cache.h"

/* What is known about one shape. */
typedef struct {
    guint64 full_at;   /* 1 + the length of the log of freed nodes when too little was free for it, or 0 */
    guint64 tested_at; /* 1 + the changes to its zone's running jobs when that was last looked into */

    gint64 longest_s;   /* going by the reservations */
    guint64 learned_at; /* on the cache's clock */
    gboolean is_proven; /* if not, `longest_s` holds only until the next start or reservation */
} ShapeFacts;

typedef struct {
    const Shape *shape;
    gint64 length_s;
    gboolean may_move;
} Reserving;

/* What was learned under a zone's first reservation holds again in a later pass if that pass asks for the
 * same reservation, and no job has started or ended in the zone. */
typedef struct {
    Reserving first; /* its shape is NULL if nothing can be carried over */
    gint64 start;
    guint64 changes, valid_since;
} Carried;

typedef struct {
    guint64 valid_since; /* what was learned earlier has expired */
    guint64 pass;        /* for which these members were last brought up to date */
    guint reservations;  /* asked for in that pass */
    Carried carried;
    GArray *deferred; /* of Reserving, or NULL */
    guint made;       /* so many of those are no longer deferred */
} ZoneFacts;

/* The first batch that may yet start in this pass. Room only shrinks, so the search never has to go back. */
typedef struct {
    QueueWalk *walk;
    const Batch *batch;
    gboolean has_begun, is_over;
    gint64 entries_left;

    /* Where and until when it was last seen to fit, and whether something has been put there since. */
    Bitset *nodes;
    gint64 until;
    gboolean is_in_doubt;
} LookAhead;

typedef struct {
    Plan plan;
    guint version; /* of the running jobs at its turn */
    guint next;    /* the number of the next in its region, or 0 */
} DeferredPlan;

/* The plans of this pass that have been put off. They are numbered from 1, and 0 stands for none. */
typedef struct {
    DeferredPlan *items;
    guint count, capacity;
    guint unmade;
    guint made_in_turn; /* none up to this number is unmade */
    guint32 *regions;   /* by node */
    guint *first_unmade, *last_in_region, *last_in_zone;
    RunningJobs *running;
} DeferredPlans;

struct FitCache {
    const Occupancy *occupancy;
    const NodeCalendar *calendar;
    Planner *planner;
    Queue *queue;
    const guint64 *changes; /* to running jobs, by zone */
    Competition competition;

    gint64 now;
    guint64 calendar_revision;
    guint64 clock;
    guint64 pass;        /* these three are times on that clock */
    guint64 last_change; /* a start or a reservation */
    guint64 last_upset;  /* after which nothing older can be carried over */
    gboolean has_closed_nodes;
    guint shape_count;
    ShapeFacts *shapes;
    ZoneFacts *zones;
    GPtrArray *deferring; /* the zones that have had deferred reservations in this pass */
    const Batch *missed;  /* its search has failed without proof, and nothing has changed since */
    Bitset *spare_nodes;
    LookAhead ahead;
    DeferredPlans plans;
};

static inline ZoneFacts *zone_of(FitCache *cache, const Shape *shape)
{
    ZoneFacts *zone = &cache->zones[shape->zone];
    if (zone->pass != cache->pass) {
        zone->pass = zone->valid_since = cache->pass;
        zone->reservations = 0;
    }
    return zone;
}

/* For a start or a reservation, after which a failure without proof says nothing more. */
static inline void note_change(FitCache *cache)
{
    cache->last_change = ++cache->clock;
    cache->missed = NULL;
}

/* Makes a zone's next deferred reservation. Returns FALSE if there is none. */
gboolean make_deferred(FitCache *cache, ZoneFacts *zone);

void deferred_plans_init(DeferredPlans *plans, guint32 *regions, guint node_count); /* takes them over */
void deferred_plans_clear(DeferredPlans *plans);
void deferred_plans_drop(DeferredPlans *plans);

/* Makes the next deferred plan that bears on the room in a zone. Returns FALSE if there is none. */
gboolean make_deferred_plan(FitCache *cache, guint zone);
