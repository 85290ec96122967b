/* Trying jobs before they are submitted: what Slurm would give them, when, and what would start sooner. */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

typedef struct GpusimTryout GpusimTryout;

/* Tries the jobs that the trace was loaded with as `submit`, in that order. Of `options`, which may be NULL,
 * the seed and the cancelling count. Cluster and trace must outlive the result, which the caller frees. */
GPUSIM_API GpusimTryout *gpusim_try_jobs(const GpusimCluster *cluster, const GpusimTrace *trace,
                                         const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                                         GError **error);
GPUSIM_API void gpusim_tryout_free(GpusimTryout *tryout);

/* One job, array or component of a heterogeneous job. All belongs to the tryout, and text is never NULL. */
typedef struct {
    gsize size;
    const GpusimSchedule *schedule; /* a replay that tells its waits */
    const char *job_id;             /* in that; of an array, the first task's */
    const char *outcome;            /* starts, rejected (at submission) or pends (for ever) */
    const char *reason;             /* for the last two */
    gboolean starts_now;            /* at most, it waits for the scheduler to look at it */
    gint64 tasks;                   /* 1 unless it is an array */
    gint64 last_start;              /* of those; GPUSIM_NO_TIME unless they all start */

    /* The rule that gives it these, such as "DefMemPerCPU=8192"; empty where it gets what it asked for. */
    const char *cpus_from, *memory_from, *limit_from;
    const char *const *notes; /* sentences, NULL-terminated */
} GpusimTriedJob;

/* Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_tryout_get_job(const GpusimTryout *tryout, gsize index, GpusimTriedJob *job);

/* A changed request that was replayed in the job's place, and that starts where the job cannot, or sooner. */
typedef struct {
    gsize size;
    const char *with;    /* options to add or to replace, such as "--time=08:00:00"; may be empty */
    const char *without; /* options to take out, such as "--exclusive"; may be empty */
    gint64 limit_s;      /* its time limit if that is among the changes; else 0 */
    gint64 wait_s;       /* from submission */
    gboolean starts_now;
} GpusimAlternative;

/* Those of one job, the soonest first. Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_tryout_get_alternative(const GpusimTryout *tryout, gsize job, gsize index,
                                                  GpusimAlternative *alternative);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimTryout, gpusim_tryout_free)

G_END_DECLS
