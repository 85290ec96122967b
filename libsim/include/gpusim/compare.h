/* Whether a change makes a real difference: scenarios are replayed several times, and compared job by job. */
#pragma once

#include <gpusim/summary.h>

G_BEGIN_DECLS

/* One way to run the jobs. Scenarios that are to be compared have the same jobs in the same order, though
 * their traces may differ in requests, run times and arrivals. */
typedef struct {
    gsize size;
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    const GpusimPolicy *policy;
} GpusimScenario;

/* Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    guint replicates; /* replays of each scenario; 0 for 3 to 20, the more the fewer jobs there are */
    guint32 seed;
    guint threads;               /* 0 for one on each core. Results do not depend on it */
    GpusimProgressFunc progress; /* called from one thread at a time */
    gpointer progress_data;
    gint64 deadline; /* by g_get_monotonic_time(): if the replays have not ended by then, the call gives up */
    gboolean best_model_only; /* the alternatives of a fitted file are not replayed */
} GpusimReplicateOptions;

/* The replays of one scenario. The first is the plain one that gpusim_simulate() makes with the same seed.
 * The others have seeds of their own, and their arrivals are a little later, in the same order. It is
 * read-only, so threads may share it. The scenario's cluster and trace must outlive it.
 *
 * Each alternative of a fitted file gets up to 5 replays too, for which the cluster's files are read again.
 * A comparison's intervals then cover all those models, and its verdict holds under each. */
typedef struct GpusimReplicates GpusimReplicates;

/* Replays the NULL-terminated `scenarios` side by side, and returns a GpusimReplicates for each, which does
 * not depend on the others. `options` may be NULL. The caller frees the array, which owns them.
 * Having given up, it returns NULL and sets no error. */
GPUSIM_API GPtrArray *gpusim_replicate(const GpusimScenario *const *scenarios,
                                       const GpusimReplicateOptions *options, GError **error);
GPUSIM_API void gpusim_replicates_free(GpusimReplicates *replicates);

/* The plain replay, which is simulated with `census` set. */
GPUSIM_API const GpusimSchedule *gpusim_replicates_get_schedule(const GpusimReplicates *replicates);

/* One scenario against a baseline. It is read-only, and depends on neither. */
typedef struct GpusimComparison GpusimComparison;

/* Fails unless both have the same number of jobs and were made with the same seed and number of replicates.
 * The caller frees the result. */
GPUSIM_API GpusimComparison *gpusim_compare(const GpusimReplicates *baseline, const GpusimReplicates *changed,
                                            GError **error);
GPUSIM_API void gpusim_comparison_free(GpusimComparison *comparison);

/* How one metric changes. Waits are those of the jobs that wait inside the window and are refused in neither
 * scenario, and turnarounds and slowdowns of those that end alike in both. A figure that cannot be had is
 * NAN. */
typedef struct {
    gsize size;
    const char *metric;
    const char *key, *group;        /* such as "user" and "ann"; empty for all jobs */
    gint64 jobs;                    /* of the group, whose waits are compared */
    gint64 dropped;                 /* of the group, that ran only in the baseline */
    double before, after, delta;    /* in the plain replays */
    double low, high;               /* a 95% interval for the change, which always holds `delta` */
    const char *verdict;            /* "better" or "worse" if the interval leaves out 0; else "unclear" */
    double mean_before, mean_after; /* over all replicates */
    double deviation;               /* the standard deviation of `after` among them */
    guint blocks; /* of time that were resampled. With 0, the verdict covers this trace only */

    /* A 95% interval for `after` itself, in the long run on a workload like the trace's. NAN without blocks.
     */
    double after_low, after_high;
} GpusimChange;

/* Changes are numbered from 0: first each metric for all jobs, then the mean wait of each group by user,
 * account, partition, qos, gpu-type and size. A job's group is the one that it has in the baseline, and the
 * groups' intervals hold all together. Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_comparison_get_change(const GpusimComparison *comparison, gsize index,
                                                 GpusimChange *change);

/* The change of a metric for all jobs, or FALSE if it is not compared. Those compared are wait.*,
 * turnaround.*, bounded_slowdown.*, utilization.*, fairness, jobs.rejected, jobs.never_started,
 * jobs.timed_out, jobs.preempted, jobs.node_failed, hours.gpu_lost, stops.*,
 * shares.distance (see shares.h), and
 * wait.user_mean and wait.user_median: the mean and the median of the users' mean waits. */
GPUSIM_API gboolean gpusim_comparison_find_change(const GpusimComparison *comparison, const char *metric,
                                                  GpusimChange *change);

/* One of these figures, or NAN:
 *   replicates
 *   blocks            how many stretches of time were resampled. With 0, verdicts cover this trace only
 *   block_days        their usual length
 *   identical         1 if every job fares the same in both scenarios, in every replicate; else 0
 *   backlog           1 if, in either scenario, the queue of a partition or type of GPU outlasts the trace
 *                     by so much that waits depend on the trace's length; else 0
 *   moved_work        by how much the share of GPU time changes that jobs spend on another type than
 *                     their own
 *   models.count      1, and 1 more for each alternative of a fitted file that both scenarios have
 *   models.least, models.most    the range of the change in the mean wait under those models
 *   jobs.compared     jobs that ran in both plain replays
 *   jobs.sooner, jobs.later      those of them that waited less, and more
 *   jobs.other_gpu_type          those that ran on another type of GPU, for just as long
 *   users.compared    users who have such jobs, or jobs that no longer run
 *   users.gain, users.lose       those of them whose mean wait falls, and rises, by a tenth and by 5 s over
 *                     the replicates. A user with a job that no longer runs loses
 *   newly.rejected, newly.never_started, newly.timed_out, newly.preempted, newly.node_failed
 *                     jobs to which that happens in the changed scenario, and not in the baseline
 *   sharing.speed     the share of their speed that its jobs keep on the slices of a what-if or beside others
 *                     on a GPU. If there are such jobs, wait.whole_gpu_mean is compared too, and the result
 *                     is uncertain: SharingSpeed=cautious and SharingSpeed=hopeful give its range
 *   sharing.stated, sharing.by_policy    1 if it has such a line, and if its policy shares GPUs; else 0 */
GPUSIM_API double gpusim_comparison_get(const GpusimComparison *comparison, const char *figure);

/* NULL-terminated sentences: what differs between the two clusters, in slurm.conf's words; why a difference
 * has no effect, where that is known; and what could make the comparison mislead. */
GPUSIM_API const char *const *gpusim_comparison_get_differences(const GpusimComparison *comparison);
GPUSIM_API const char *const *gpusim_comparison_get_notes(const GpusimComparison *comparison);
GPUSIM_API const char *const *gpusim_comparison_get_warnings(const GpusimComparison *comparison);
GPUSIM_API const GpusimDiagnostic *const *
gpusim_comparison_get_diagnostics(const GpusimComparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimReplicates, gpusim_replicates_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimComparison, gpusim_comparison_free)

G_END_DECLS
