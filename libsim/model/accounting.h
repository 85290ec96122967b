/* What slurmdbd knows: QOS, the tree of accounts and users, their limits and past usage. */
#pragma once

#include <glib.h>

/* An amount of one TRES, named in lower case as sacct names it: cpu, mem (MiB), node, billing, gres/gpu,
 * gres/gpu:a100, gres/shard, license/matlab. */
typedef struct {
    const char *tres;
    double amount;
} TresAmount;

/* In the order in which Slurm tests them. An association's MaxJobs and MaxSubmitJobs are those per user. */
typedef enum {
    LIMIT_GROUP_SUBMIT,
    LIMIT_USER_SUBMIT,
    LIMIT_ACCOUNT_SUBMIT,
    LIMIT_GROUP_JOBS,
    LIMIT_GROUP_WALL, /* minutes, as are all times here */
    LIMIT_ACCOUNT_JOBS,
    LIMIT_USER_JOBS,
    LIMIT_JOB_WALL,
    LIMIT_GROUP_TRES_MINUTES,
    LIMIT_GROUP_TRES,
    LIMIT_GROUP_TRES_RUN_MINUTES,
    LIMIT_JOB_TRES_MINUTES,
    LIMIT_JOB_TRES,
    LIMIT_NODE_TRES,
    LIMIT_JOB_LEAST_TRES,
    LIMIT_ACCOUNT_TRES,
    LIMIT_USER_TRES,
    LIMIT_ACCOUNT_TRES_RUN_MINUTES,
    LIMIT_USER_TRES_RUN_MINUTES,

    /* These stop no job. The first three bound how many waiting jobs gain age. */
    LIMIT_GROUP_ACCRUE,
    LIMIT_ACCOUNT_ACCRUE,
    LIMIT_USER_ACCRUE,
    LIMIT_PRIORITY_THRESHOLD,
    LIMIT_KIND_COUNT,
} LimitKind;

typedef struct {
    LimitKind kind;
    const char *tres; /* empty for limits on jobs or wall time */
    double value;
} Limit;

/* A limit that holds for a time, in place of the undated one. Where two overlap, the later in a list holds.
 */
typedef struct {
    Limit limit;        /* a negative value lifts it */
    gint64 from, until; /* G_MININT64 and G_MAXINT64 leave that end open */
} DatedLimit;

/* Puts a limit in the place of its like in an array of Limit. A negative value clears the limit; with no
 * TRES, it clears all of that kind. */
void limit_set(GArray *limits, Limit limit);

/* Whether setting `limit` does away with `old`. */
gboolean limit_replaces(const Limit *limit, const Limit *old);

/* A new array of the Limits that hold at a time. */
GArray *limits_in_force(const GArray *limits, const GArray *dated, gint64 time);

/* The first time after `time` at which one of an array of DatedLimit begins or ends, or G_MAXINT64. */
gint64 dated_limits_next_change(const GArray *dated, gint64 time);

typedef enum {
    PREEMPT_INHERIT, /* the cluster's mode applies */
    PREEMPT_OFF,
    PREEMPT_CANCEL,
    PREEMPT_REQUEUE,
    PREEMPT_SUSPEND,
} PreemptMode;

typedef enum {
    QOS_DENY_ON_LIMIT = 1 << 0,
    QOS_OVER_PART_QOS = 1 << 1,
    QOS_NO_RESERVE = 1 << 2,
    QOS_NO_DECAY = 1 << 3,
    QOS_PARTITION_TIME_LIMIT = 1 << 4,
    QOS_PARTITION_MAX_NODES = 1 << 5,
    QOS_PARTITION_MIN_NODES = 1 << 6,
    QOS_RELATIVE = 1 << 7,
    QOS_USAGE_FACTOR_SAFE = 1 << 8,
} QosFlags;

typedef struct {
    const char *name; /* in lower case */
    gint64 priority;
    double usage_factor;
    double limit_factor; /* 0 if not set */
    QosFlags flags;
    GArray *limits;       /* of Limit */
    GArray *dated_limits; /* of DatedLimit; NULL if there are none */
    GArray *used_minutes; /* of TresAmount, when the replay begins; NULL if not given */
    const char *preempts; /* comma-separated names of QOS; may be empty */
    PreemptMode preempt_mode;
    gint64 grace_s;
    gint64 preempt_exempt_s; /* -1 if not set */
} Qos;

/* Whether the first lists the second in its Preempt. Either may be NULL. */
gboolean qos_preempts(const Qos *qos, const Qos *victim);

enum {
    SHARES_OF_PARENT = -1
};

typedef struct {
    const char *account;   /* in lower case */
    const char *user;      /* empty for an account's own */
    const char *partition; /* empty for all */
    int parent;            /* an earlier association; -1 for the root, which is the first */
    gint64 shares;
    gint64 priority;         /* inherited where it is not set */
    const char *default_qos; /* likewise; may be empty */
    gboolean is_default;     /* the user's default account */
    GArray *limits;          /* of Limit; those set here, though sacctmgr may repeat inherited ones */
    GArray *dated_limits;    /* as for a QOS */
    double usage;            /* a user's billing-seconds when the replay begins, from sshare */
    GArray *used_minutes;    /* as for a QOS; an account's include those of all below it */
} Association;

typedef struct {
    GArray *qos;          /* of Qos */
    GArray *associations; /* of Association; empty if none was given */
    gboolean has_usage;
    gboolean has_used_minutes; /* for some association */
    gboolean enforces_associations, enforces_limits;
    gboolean safe;            /* a job starts only if its whole limit fits in the minutes that are left */
    const char *tracked_tres; /* AccountingStorageTRES in lower case; NULL if every TRES counts */
} Accounting;

/* An index into `qos`, whatever the name's case, or -1. */
int accounting_find_qos(const Accounting *accounting, const char *name);

/* The flags that some QOS has. */
QosFlags accounting_join_flags(const Accounting *accounting);

/* As dated_limits_next_change(), over all QOS and associations. */
gint64 accounting_next_change(const Accounting *accounting, gint64 time);
