/* QOS and association limits, and licences. A job that one of them stops blocks nobody. */
#pragma once

#include "base/heap.h"
#include "engine/accounts/clients.h"
#include "model/window.h"

/* What some jobs hold of one TRES together. */
typedef struct {
    double held;
    double until_sum_s, length_sum_s; /* of amount x expected end, and of amount x limit */
    double late_sum_s; /* of amount x the time by which a job started after `late_after`, the last count */
    gint64 late_after;
    double used_s; /* decayed amount x seconds, as of `since` */
    gint64 since, half_life_s;
    gboolean is_listed;    /* GrpTRESRaw gave `used_s`, so the jobs before the replay add nothing */
    guint32 *jobs_on_node; /* where distinct nodes are counted */
    GQueue put_off;        /* the submissions that it keeps out, in their order, as indices of entries */
    Heap not_ageing;       /* the waiting jobs that it keeps from gaining age */
} Counter;

/* One limit as it applies to one client. */
typedef struct {
    LimitKind kind;
    Tres tres;
    double value;
    gboolean enforced; /* if not, an earlier level has the say, though the job still counts here */
    guint counter;     /* its index among the counters, or 0 for a limit on the job alone */
    char *reason;      /* Slurm's name for it */
    char *rule;        /* such as "MaxTRESPerUser=gres/gpu=4 of QOS normal" */
    gboolean soft;     /* Maui's: it is not enforced, but a policy may ask about it */
    GArray *times;     /* of TimeRange: when it is enforced, if dates make that less than always; else NULL */
} Check;

/* The limits of one client that stop no job. */
typedef struct {
    GArray *accrual;            /* of Check: a job that gains age counts in all of them */
    const Check *accrual_limit; /* the only one that is tested; NULL if there are none */
    gint64 priority_threshold;  /* MinPrioThreshold, or 0 */
} PriorityLimits;

typedef struct {
    const Clients *clients;
    gboolean any; /* that can stop a job */
    gboolean any_on_accrual;
    gboolean ease_with_time;   /* some count minutes that add up, decay or run down */
    gint64 recounted;          /* the last end of a PriorityCalcPeriod, at which those minutes were updated */
    GPtrArray *checks;         /* for each client, an array of Check */
    GArray *on_priority;       /* for each client, its PriorityLimits */
    GArray *counters;          /* of Counter; the first stays empty */
    GHashTable *counter_index; /* a rule and its sharers -> that of their counter */
    GArray *allocations;       /* of Check: each counter of used minutes, with its rule */
    gint64 next_reset;         /* of those counters, or NEVER */
    TimeRange steady;          /* the present, and how long no dated limit begins or ends */
} Limits;

void limits_init(Limits *limits, const Clients *clients);
void limits_copy(Limits *copy, const Limits *limits); /* only the counters are its own */
void limits_clear(Limits *limits);

/* Moves on to a time at or after the end of `steady`. */
void limits_advance(Limits *limits, gint64 now);

/* Must be called for each new client before it is asked about. */
void limits_add_client(Limits *limits, const Client *client);

static inline const GArray *limits_of(const Limits *limits, const Client *client)
{
    return g_ptr_array_index(limits->checks, client->index);
}

/* Valid until the next client is added. */
static inline Counter *limits_counter(const Limits *limits, const Check *check)
{
    return &g_array_index(limits->counters, Counter, check->counter);
}

static inline const PriorityLimits *limits_on_priority(const Limits *limits, const Client *client)
{
    return &g_array_index(limits->on_priority, PriorityLimits, client->index);
}

/* GrpTRESMins and GrpWall limit the minutes that have been used. */
static inline gboolean limit_is_allocation(LimitKind kind)
{
    return kind == LIMIT_GROUP_WALL || kind == LIMIT_GROUP_TRES_MINUTES;
}

/* These limit the minutes that running jobs may still use. */
static inline gboolean limit_counts_run_minutes(LimitKind kind)
{
    return kind == LIMIT_GROUP_TRES_RUN_MINUTES || kind == LIMIT_ACCOUNT_TRES_RUN_MINUTES ||
           kind == LIMIT_USER_TRES_RUN_MINUTES;
}

/* The longest time limit that the client may have. */
gint64 limits_longest_s(const Limits *limits, const Client *client);

/* The limit that the job breaks on its own, or NULL. */
const Check *limits_check_alone(const Limits *limits, const Client *client, const JobSize *size,
                                gint64 limit_s);

/* The limit that keeps the job from starting now, or NULL. `nodes` are those it would get, if known. */
const Check *limits_check_start(const Limits *limits, const Client *client, const JobSize *size,
                                const guint32 *nodes, gint64 limit_s);

gboolean limits_pass_soft(const Limits *limits, const Client *client, const JobSize *size);

/* Counts a run in with a sign of 1, and out again with -1. */
void limits_count_run(Limits *limits, const Client *client, const JobSize *size, gint64 now, int sign);

/* Likewise for the TRES of one component of a job, while room is sought for the others. */
void limits_count_trial(Limits *limits, const Client *client, const JobSize *size, const guint32 *nodes,
                        int sign);

/* The limit on submitted jobs that one more would break, or NULL; and counting such a job in or out. */
const Check *limits_check_submission(const Limits *limits, const Client *client);
void limits_count_submission(Limits *limits, const Client *client, int sign);

/* Whether the client's jobs count towards what a check limits. */
gboolean limits_share_counter(const Limits *limits, const Client *client, const Check *check);
