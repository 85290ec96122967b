/* When each job waited and ran, in the record or in a replay. Both have this form, so that a search for
 * causes can be run on the replay too, where whatever it finds is chance. */
#pragma once

#include "model/record.h"
#include "model/schedule.h"

typedef enum {
    RESOURCE_GPUS,
    RESOURCE_JOBS,
    RESOURCE_NODES,
    RESOURCE_CPUS,
    RESOURCE_MEMORY,
    RESOURCE_COUNT
} Resource;

/* A job that started. */
typedef struct {
    const Job *job;
    gint64 eligible, start, end, limit_s;
    gint64 ready; /* from when no limit that was found held it back */
    double amounts[RESOURCE_COUNT];
    guint pool, partition;
    guint first_node, node_count; /* in the history's `nodes` */

    /* In nodes of its pool: */
    double size;
    double busy;   /* in use once it has started */
    double freed;  /* given back just before it started */
    double usable; /* in service then, as far as is known */

    gboolean had_room;     /* for certain, while it waited: see find_room() */
    gboolean is_explained; /* its wait, by a cause that was found */
} Stay;

/* The nodes of partitions that overlap, with GPUs or without. Its use is counted in the resource that is
 * scarcest there. */
typedef struct {
    Bitset *nodes;
    guint node_count;
    Resource scarcest;
    double of_node;   /* how much of that an average node has */
    GPtrArray *stays; /* in order of start */
    GArray *waiting;  /* see pool_waiting_s() */
} Pool;

typedef struct {
    Stay *stays; /* in order of start */
    guint count;
    Stay **by_end;
    GArray *nodes; /* of guint: those of each stay, where they are known */
    Pool *pools;
    guint pool_count;
    TimeRange period;   /* in which jobs are submitted */
    gint64 lag_s;       /* a waiting job mostly starts within this time of the end that makes room for it */
    gint64 usual_lag_s; /* the median of that time */
    double waited_s;    /* by all jobs together */
} History;

/* With `record`, the jobs as they really ran; with NULL, as the schedule has them. */
History *history_new(const GpusimSchedule *schedule, Record *record);
void history_free(History *history);

/* What a job's holder, such as its user, has once the job has started, and what the holder's jobs gave back
 * just before. */
typedef struct {
    double held[RESOURCE_COUNT], freed[RESOURCE_COUNT];
} Holding;

/* One for each stay. `holders` numbers each stay's holder from 0. The caller frees the result. */
Holding *history_find_holdings(const History *history, const guint *holders);

/* The waiting that the pool's jobs did in a range of time. */
double pool_waiting_s(const Pool *pool, gint64 from, gint64 until);

/* The place in the pool's `stays` of the first that starts at or after a time. */
guint pool_first_start(const Pool *pool, gint64 time);

/* Whether the job waited for longer than the scheduler takes, and nothing found so far says why. */
static inline gboolean stay_is_witness(const History *history, const Stay *stay)
{
    return !stay->is_explained && stay->size > 0 && stay->start - stay->ready > 2 * history->lag_s;
}

/* Whether a job would have fitted where another one started: it is no larger and no longer. */
gboolean stay_fits_in(const Stay *stay, const Stay *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)
