/* For a policy that behaves as a real controller does: it acts on timers, plans with whole nodes, and
 * preempts. A policy that only starts and reserves jobs needs none of this. */
#pragma once

#include <gpusim/policy.h>

G_BEGIN_DECLS

/* The text of a global slurm.conf setting such as "SchedulerParameters", or "" if it is not set. */
GPUSIM_API const char *gpusim_setup_get_setting(const GpusimSetup *setup, const char *key);
GPUSIM_API gint64 gpusim_setup_get_first_submit(const GpusimSetup *setup);

/* Says when the controller started, which sets the phase of priority updates. The policy then gets a pass
 * for every change, even if no job waits. */
GPUSIM_API void gpusim_setup_use_timers(GpusimSetup *setup, gint64 start);

/* Lets gpusim_pass_preempt() act as the configuration says. The rows of a job that was preempted and
 * requeued on the real cluster then count as one job. */
GPUSIM_API void gpusim_setup_allow_preemption(GpusimSetup *setup);

typedef enum {
    GPUSIM_CHANGE_QUEUE = 1 << 0,        /* a job joined or left it, whatever the cause */
    GPUSIM_CHANGE_SUBMISSION = 1 << 1,   /* by sbatch */
    GPUSIM_CHANGE_INTERACTIVE = 1 << 2,  /* a submission by srun or salloc */
    GPUSIM_CHANGE_CANCELLATION = 1 << 3, /* of a waiting job */
    GPUSIM_CHANGE_END = 1 << 4,
    GPUSIM_CHANGE_KILL = 1 << 5,     /* an end by time-out or preemption */
    GPUSIM_CHANGE_NODES = 1 << 6,    /* a node went down or came up, or a reservation began or ended */
    GPUSIM_CHANGE_OPENING = 1 << 7,  /* of those: a node came up or a reservation began */
    GPUSIM_CHANGE_LATE_END = 1 << 8, /* an end after the timers of this second have ticked */
} GpusimChanges;

/* What happened since the last pass. Submissions are told only to a policy that uses timers. */
GPUSIM_API GpusimChanges gpusim_pass_get_changes(const GpusimPass *pass);
GPUSIM_API gboolean gpusim_pass_is_queue_empty(const GpusimPass *pass);

/* Whether jobs are still to end in this second, after which there will be another pass. From Slurm 25.11 on,
 * the timers tick before the ends of their own second. */
GPUSIM_API gboolean gpusim_pass_comes_before_ends(const GpusimPass *pass);

/* Whether no waiting job can start or preempt, in any order, before the next change. A
 * policy with timers then needs no pass until that change. It rewinds the pass. */
GPUSIM_API gboolean gpusim_pass_is_at_standstill(GpusimPass *pass);

/* A policy that has gone through the queue without starting a job may note that. Going through it in the same
 * way is then futile for as long as time alone can change neither the order, the plans nor a job's chances.
 */
GPUSIM_API void gpusim_pass_note_futile(GpusimPass *pass);
GPUSIM_API gboolean gpusim_pass_is_futile(const GpusimPass *pass);

/* Begins the pass again, with no reservations, closed nodes or blocks. gpusim_pass_next() ends after `depth`
 * entries, counting those that it leaves out; the waiting tasks of an array are one. */
GPUSIM_API void gpusim_pass_rewind(GpusimPass *pass, guint depth);

/* The jobs that start in the rest of this pass do so late in this second. They end as late in theirs, so that
 * no pass before the next second finds their nodes free. */
GPUSIM_API void gpusim_pass_start_late(GpusimPass *pass);

/* Make gpusim_pass_next() leave out the rest of this job's partition, or the jobs directly behind the last
 * one that are just like it. */
GPUSIM_API void gpusim_pass_skip_partition(GpusimPass *pass, const GpusimJob *job);
GPUSIM_API void gpusim_pass_skip_alike(GpusimPass *pass);

/* Makes it leave out the jobs with this one's user, account, QOS and partition. */
GPUSIM_API void gpusim_pass_skip_owner(GpusimPass *pass, const GpusimJob *job);

/* For the rest of the pass, gpusim_pass_next() also returns the jobs that a limit on TRES stops. Slurm's
 * backfill tests those before it finds that they cannot start. */
GPUSIM_API void gpusim_pass_offer_limited(GpusimPass *pass);

/* As gpusim_pass_can_start_more(), looking no further than so many entries after the last one returned. Jobs
 * that a limit stops are not counted, and the waiting tasks of an array count as one. */
GPUSIM_API gboolean gpusim_pass_can_start_within(GpusimPass *pass, gint64 entries);

typedef enum {
    GPUSIM_NODES_OF_PARTITION,
    GPUSIM_NODES_NAMED, /* by --nodelist */
} GpusimNodes;

/* For the rest of the pass, no job may start on these nodes of the job's. */
GPUSIM_API void gpusim_pass_close_nodes(GpusimPass *pass, const GpusimJob *job, GpusimNodes which);

/* After gpusim_pass_try_start() has failed: whether the job lacks only what running jobs hold, as opposed
 * to being stopped by a limit or by nodes that are down, reserved or closed. */
GPUSIM_API gboolean gpusim_pass_waits_for_resources(GpusimPass *pass, const GpusimJob *job);

/* The same in all the calls of one pass. */
typedef struct {
    gsize size;
    gint64 resolution_s; /* plans begin and end on multiples of this */
    gint64 window_s;     /* a job gets a plan only if it can begin within this time */
    gint64 most_slices;  /* into which the plans' beginnings and ends may cut the window */

    /* What later releases of Slurm do. A job is tried at one time after another, as plans end. */
    gboolean rounds_end_up;        /* 24.11: a plan's end is rounded up, not down */
    gboolean estimates_from_trial; /* 24.11: only the ends between that time and the next come in batches */
    gboolean
        estimates_on_chosen_nodes; /* 25.05.1: a plan begins at the last end on its nodes, not in its batch */
} GpusimPlanRules;

typedef enum {
    GPUSIM_PLAN_NONE,
    GPUSIM_PLAN_MADE,
    GPUSIM_PLAN_LAST, /* it was made, though the window had its most slices already */
} GpusimPlanResult;

/* Reserves for the job as Slurm's backfill does: whole nodes, however little of them it needs, from an
 * estimate of when it will fit. For the rest of the pass, a job may start on those nodes only if its limit
 * ends before that. A plan does not wait for the jobs that this one may evict. These plans take no account of
 * those of gpusim_pass_reserve(). */
GPUSIM_API GpusimPlanResult gpusim_pass_plan(GpusimPass *pass, const GpusimJob *job,
                                             const GpusimPlanRules *rules);

/* The same for a policy that need not know whether the job got a plan, which is much quicker. Returns FALSE
 * in place of GPUSIM_PLAN_LAST. */
GPUSIM_API gboolean gpusim_pass_keep_nodes(GpusimPass *pass, const GpusimJob *job,
                                           const GpusimPlanRules *rules);

/* Makes room for the job at the cost of those that it may preempt, on nodes that no plan needs, and returns
 * whether it did. If they are suspended, the job has started. Otherwise they end after this pass or after
 * their grace time, and a pass follows. Under a policy with timers, a grace time lasts until the next check
 * of time limits, and a job evicts nobody more for KillWait and MessageTimeout. */
GPUSIM_API gboolean gpusim_pass_preempt(GpusimPass *pass, const GpusimJob *job);

/* FALSE only if no waiting job can preempt before a job ends or joins the queue. */
GPUSIM_API gboolean gpusim_pass_can_preempt(GpusimPass *pass);

typedef enum {
    GPUSIM_JOB_WAITING, /* 0 or 1, as are the next four */
    GPUSIM_JOB_HETEROGENEOUS,
    GPUSIM_JOB_ARRAY_TASK,
    GPUSIM_JOB_NO_RESERVE, /* its QOS says so */
    GPUSIM_JOB_LIMITED,    /* a limit stopped it in this pass */
    GPUSIM_JOB_PRIORITY,
    GPUSIM_JOB_ELIGIBLE,
    /* Small numbers from 0 that are the same for the same job, partition, user, association or request. */
    GPUSIM_JOB_NUMBER,
    GPUSIM_JOB_PARTITION,
    GPUSIM_JOB_USER,
    GPUSIM_JOB_ASSOCIATION,
    GPUSIM_JOB_SHAPE,
    GPUSIM_JOB_OVER_SOFT_LIMIT,    /* 1 if starting it would pass a soft limit of maui.cfg */
    GPUSIM_JOB_RESERVATION,        /* a number from 1 for the advance reservation that it names, or 0 */
    GPUSIM_JOB_NAMES_ITS_NODES,    /* 1 if --nodelist settles them all */
    GPUSIM_JOB_OPEN_NODES,         /* how many nodes of its partition are up and not closed */
    GPUSIM_JOB_PRIORITY_THRESHOLD, /* MinPrioThreshold of its QOS or association, or 0 */
} GpusimJobFact;

GPUSIM_API gint64 gpusim_pass_get_fact(const GpusimPass *pass, const GpusimJob *job, GpusimJobFact fact);

G_END_DECLS
