/* Running a simulation, and its result: what became of each job. */
#pragma once

#include <gpusim/cluster.h>
#include <gpusim/policy.h>

G_BEGIN_DECLS

/* Read-only, so threads may share it. Its cluster and trace must outlive it. */
typedef struct GpusimSchedule GpusimSchedule;

/* Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    GpusimProgressFunc progress;
    gpointer progress_data;
    guint32 seed;        /* of whatever a policy leaves to chance */
    const char *explain; /* the id of a job whose waits are to be told */
    gboolean census;     /* find out why GPUs stand idle and jobs wait, for gpusim_census_new() */

    /* Asked every few instants, on the working thread. Once it says so, the replay fails with
     * GPUSIM_ERROR_CANCELLED. */
    gboolean (*is_cancelled)(gpointer cancel_data);
    gpointer cancel_data;
} GpusimSimulateOptions;

/* Replays the trace. Any number of simulations may run at once on different threads, over the same
 * arguments too. `options` may be NULL. The caller frees the result. */
GPUSIM_API GpusimSchedule *gpusim_simulate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                           const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                                           GError **error);
GPUSIM_API void gpusim_schedule_free(GpusimSchedule *schedule);

/* One job's outcome. Text is UTF-8 and never NULL; a time that does not apply is GPUSIM_NO_TIME. */
typedef struct {
    gsize size;
    const char *job_id, *name, *user, *account, *partition, *qos;
    const char *state;  /* completed, timeout, preempted, node_fail, cancelled, rejected or never_started */
    const char *reason; /* why, where the state does not say it all */
    gint64 submit, eligible, start, end, recorded_start;
    gint64 limit_s;                   /* may be GPUSIM_UNLIMITED */
    gint64 nodes, cpus, mem_mb, gpus; /* held in all; for a job that did not start, asked for */
} GpusimRun;

/* Runs are numbered from 0, in the trace's order. Skipped records have none, and a requeued job has
 * several. Getting one returns FALSE past the last. */
GPUSIM_API gsize gpusim_schedule_count_runs(const GpusimSchedule *schedule);
GPUSIM_API gboolean gpusim_schedule_get_run(const GpusimSchedule *schedule, gsize index, GpusimRun *run);

/* Append where a run was placed: its nodes as a Slurm host list, and its GPUs as "n1:0,1;n2:3". */
GPUSIM_API void gpusim_schedule_append_node_list(const GpusimSchedule *schedule, gsize index, GString *out);
GPUSIM_API void gpusim_schedule_append_gpu_index(const GpusimSchedule *schedule, gsize index, GString *out);

/* A time in which the job named in `explain` waited for one reason. */
typedef struct {
    gsize size;
    gint64 from, to;
    const char *reason;            /* by Slurm's name, such as Priority or QOSMaxGRESPerUser */
    const char *detail;            /* the same in plain words */
    const char *const *blocked_by; /* the ids of the jobs in its way, NULL-terminated */
    const char *idle_gpus;         /* those that it could have used and that stood idle, as "n1:0,1;n2:3" */
} GpusimWait;

/* Waits are numbered from 0, in order of time. Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_schedule_get_wait(const GpusimSchedule *schedule, gsize index, GpusimWait *wait);

/* How a listing of the queue, such as squeue's, shows the job named in `explain`. */
typedef struct {
    gsize size;
    const char *reason;      /* Slurm's for keeping it pending; empty if the listing has none */
    gboolean starts_at_once; /* the replay finds nothing that keeps it pending */
    const char *cause;       /* the settings that would account for the listing; empty if the replay does */
} GpusimListed;

/* `run` is the job's first. Returns FALSE unless the trace is a listing in which the job is pending. */
GPUSIM_API gboolean gpusim_schedule_get_listed(const GpusimSchedule *schedule, const GpusimRun *run,
                                               GpusimListed *listed);

/* What the replay assumed and what makes its result doubtful, as NULL-terminated sentences, the gravest
 * first. The cluster and the trace have warnings of their own. */
GPUSIM_API const char *const *gpusim_schedule_get_warnings(const GpusimSchedule *schedule);
GPUSIM_API const GpusimDiagnostic *const *gpusim_schedule_get_diagnostics(const GpusimSchedule *schedule);

/* What the policy wants said beside its figures, as NULL-terminated sentences. */
GPUSIM_API const char *const *gpusim_schedule_get_notes(const GpusimSchedule *schedule);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimSchedule, gpusim_schedule_free)

G_END_DECLS
