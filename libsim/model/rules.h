/* What the configuration says about queue order, preemption, sharing, and when nodes may be used. */
#pragma once

#include "base/bitset.h"
#include "model/accounting.h"
#include "model/maui.h"

typedef enum {
    PRIORITY_FAVOR_SMALL = 1 << 0,
    PRIORITY_SMALL_RELATIVE_TO_TIME = 1 << 1,
    PRIORITY_NO_NORMAL_ASSOC = 1 << 2,
    PRIORITY_NO_NORMAL_PART = 1 << 3,
    PRIORITY_NO_NORMAL_QOS = 1 << 4,
    PRIORITY_NO_NORMAL_TRES = 1 << 5,
    PRIORITY_INCR_ONLY = 1 << 6,
    PRIORITY_ACCRUE_ALWAYS = 1 << 7,
    PRIORITY_MAX_TRES = 1 << 8,
    PRIORITY_NO_FAIR_TREE = 1 << 9,
    PRIORITY_DEPTH_OBLIVIOUS = 1 << 10,
    PRIORITY_MAX_TRES_GRES = 1 << 11,
} PriorityFlags;

typedef enum {
    RESET_NEVER,
    RESET_DAILY,
    RESET_WEEKLY,
    RESET_MONTHLY,
    RESET_QUARTERLY,
    RESET_YEARLY,
} UsageReset;

typedef struct {
    gboolean multifactor;
    double age, association, fair_share, size, partition, qos; /* weights */
    GArray *tres;                                              /* of TresAmount: weights */
    PriorityFlags flags;
    gint64 max_age_s, half_life_s; /* a half-life of 0 is no decay */
    gint64 period_s;               /* above 0 */
    double dampening;
    UsageReset reset;
} PriorityRules;

typedef enum {
    PREEMPT_NOBODY,
    PREEMPT_BY_PARTITION,
    PREEMPT_BY_QOS,
} PreemptType;

typedef struct {
    PreemptType type;
    PreemptMode mode; /* never PREEMPT_INHERIT */
    gint64 exempt_s;
    gint64 requeue_delay_s; /* a requeued job is eligible one second after so long */
    gint64 back_off_s;      /* between two evictions for one job: KillWait and MessageTimeout */
    gboolean youngest_first;
    gboolean requeues; /* JobRequeue: whether jobs may be requeued unless they say otherwise */
} PreemptRules;

/* The cost of sharing a GPU is uncertain, so each figure for it comes in three. */
typedef enum {
    SPEEDS_CAUTIOUS,
    SPEEDS_TYPICAL,
    SPEEDS_HOPEFUL,
    SPEEDS_COUNT,
} Speeds;

#define SPEEDS_NAMES "cautious|typical|hopeful"

typedef struct {
    gboolean is_stated;
    Speeds speeds; /* if it is */
    double speed;  /* that every job keeps on a slice or beside another, in place of those; or 0 */
} SharingRules;

static inline Speeds sharing_speeds(const SharingRules *rules)
{
    return rules->is_stated ? rules->speeds : SPEEDS_TYPICAL;
}

typedef enum {
    REPEAT_NEVER,
    REPEAT_HOURLY,
    REPEAT_DAILY,
    REPEAT_WEEKDAY,
    REPEAT_WEEKEND,
    REPEAT_WEEKLY,
} Repeat;

/* One GPU. */
typedef struct {
    guint node, index;
} Device;

/* An administrator's advance reservation. */
typedef struct {
    const char *name;
    gint64 start, end; /* of its first occurrence */
    Repeat repeat;
    gint64 repeat_until; /* no occurrence begins from then on; 0 if it recurs for ever */
    gboolean is_listed;  /* its times are as Slurm listed them */
    gint64 moved_s;      /* how far it was moved back from those, if it recurs */
    Bitset *nodes;
    gint32 *cpus;                 /* of each node of the cluster, if it holds cores; NULL for whole nodes */
    GArray *gpus;                 /* of Device, in order, if it holds GPUs beside those cores; or NULL */
    const char *users, *accounts; /* comma-separated; empty if anyone may. A "-" before a name bars it */
    gboolean flexible;            /* FLEX or ANY_NODES: its jobs may run outside it too */
    gboolean is_past;             /* one of the periods that the database has under this name */
    gboolean is_undated;          /* a scenario gives it a Duration and no date, so it can be moved */
    gboolean continues;           /* the next of the cluster's reservations is a later period of this one */

    /* A standing reservation of Maui has `cpus`. No job names it: it admits those that any of its lists
     * holds. */
    const char *classes; /* NULL unless it is one */
    guint64 guest_list;  /* one bit, which it shares with those that have the same lists */
} Reservation;

static inline void reservation_clear(Reservation *reservation)
{
    g_free(reservation->nodes);
    g_free(reservation->cpus);
    g_clear_pointer(&reservation->gpus, g_array_unref);
}

/* Whether two reservations may be in force at the same time. */
static inline gboolean reservations_coincide(const Reservation *a, const Reservation *b)
{
    return (a->repeat != REPEAT_NEVER || b->start < a->end) &&
           (b->repeat != REPEAT_NEVER || a->start < b->end);
}

static inline const char *reservation_guests(const Reservation *reservation, CredentialKind kind)
{
    return kind == CREDENTIAL_CLASS  ? reservation->classes
           : kind == CREDENTIAL_USER ? reservation->users
                                     : reservation->accounts;
}

/* A time in which a node was down or drained, which nobody foresaw. */
typedef struct {
    guint node;
    gint64 from, until;  /* `until` is G_MAXINT64 if it never came back */
    gboolean kills;      /* the jobs on the node; otherwise it is drained, or the trace shows the deaths */
    gboolean is_undated; /* as in a Reservation */
} Outage;

enum {
    NOT_STATED = -1
};

/* Each may be NOT_STATED. */
typedef struct {
    gint64 idle_s;     /* SuspendTime; GPUSIM_UNLIMITED for never */
    gint64 shutdown_s; /* SuspendTimeout */
    gint64 boot_s;
} PowerTimes;

static inline gboolean powers_down(PowerTimes times)
{
    return times.idle_s != NOT_STATED && times.idle_s < GPUSIM_UNLIMITED;
}

typedef struct {
    gboolean is_saved;
    gboolean guesses_boot;            /* neither a setting nor the record gives the boot time in `times` */
    PowerTimes times;                 /* of a node that has none from its own line or its partitions' */
    gint64 longest_boot_s;            /* ResumeTimeout */
    gint64 suspend_rate, resume_rate; /* in nodes a minute; 0 for no bound */
} PowerRules;
