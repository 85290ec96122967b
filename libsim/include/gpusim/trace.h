/* A trace: the jobs to replay. It is read-only once loaded, so threads may share it. */
#pragma once

#include <gpusim/diagnostics.h>

G_BEGIN_DECLS

typedef struct GpusimTrace GpusimTrace;

/* Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    const char *timezone;   /* of times that name none, such as "Europe/Oslo"; UTC by default */
    const char *date_order; /* "dmy", "mdy" or "ymd", for dates such as 01/02/25 */
    const char *from;       /* a date or second at which the replay begins; earlier jobs are its past */
    const char *to;         /* keep only jobs submitted before this one */
    gboolean skip_bad_rows; /* count a row that cannot be read as skipped, and go on */
    GpusimProgressFunc progress;
    gpointer progress_data;
    const char *columns; /* of a table: a list, a YAML file or a shipped mapping, as for --columns */
    const char *cluster; /* skip jobs whose record names another cluster; see gpusim_cluster_pick_jobs() */
    gint64 overtime_s;   /* how far jobs may run past their limits; see `runaways` below */

    /* For gpusim_try_jobs(): batch scripts or options of sbatch, NULL-terminated, which are only read. With
     * these the paths may be NULL, for an empty queue. */
    const char *const *submit;
} GpusimTraceOptions;

/* Reads the NULL-terminated `paths` as one trace; "-" is standard input, and a folder stands for its
 * jobs.sacct or else for all of its files. Format and compression are told from the content. `options` may be
 * NULL. The caller frees the result. */
GPUSIM_API GpusimTrace *gpusim_trace_load(const char *const *paths, const GpusimTraceOptions *options,
                                          GError **error);

/* A job for a trace that is built in memory. Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    gint64 submit, run_s;             /* it runs that long even past its limit, like a recorded job */
    gint64 limit_s;                   /* or GPUSIM_UNLIMITED; 0 for its partition's default */
    gint64 nodes, cpus, mem_mb, gpus; /* in all */
    double priority;                  /* for order=trace */
    const char *job_id;               /* by default its place in the trace, from 1 */
    const char *name, *user, *account, *partition, *qos, *gpu_type;
    const char *sbatch_options; /* the rest of its request, as in "--exclusive -d afterok:7" */
    const char *job_class;
    const char *gpu_speed; /* as in "v100:1,a100:2.5" */
} GpusimJobSpec;

/* A trace of an array of jobs, which are copied. `count` may be 0, and `jobs` then NULL. The caller frees the
 * result. */
GPUSIM_API GpusimTrace *gpusim_trace_new(const GpusimJobSpec *jobs, gsize count, GError **error);
GPUSIM_API void gpusim_trace_free(GpusimTrace *trace);

typedef struct {
    gsize size;
    const char
        *format; /* sacct, sacct-json, csv, swf, squeue, squeue-json, scontrol, jobcomp, pbs or mixed */
    gboolean has_dates;  /* whether its times count from the epoch */
    gint64 records;      /* job records read, the skipped ones included */
    gint64 skipped;      /* records that take no part in a replay */
    gint64 steps;        /* rows of job steps, which are not records */
    gint64 ended;        /* jobs that ran to an end; of the skipped ones, only those in a queue's listing */
    double cpu_seconds;  /* over those: CPUs held x run time */
    double gpu_seconds;  /* likewise */
    gint64 first_submit; /* GPUSIM_NO_TIME without jobs */
    gint64 last_submit;
    gint64 unended;  /* jobs of the replay that were pending, running or cancelled while pending */
    gint64 runaways; /* of the skipped: open records far past their limit and `overtime_s` */
} GpusimTraceInfo;

GPUSIM_API void gpusim_trace_get_info(const GpusimTrace *trace, GpusimTraceInfo *info);

/* The names of the columns that were not used, NULL-terminated. */
GPUSIM_API const char *const *gpusim_trace_get_ignored_columns(const GpusimTrace *trace);

/* What reading assumed or left out, as NULL-terminated sentences. */
GPUSIM_API const char *const *gpusim_trace_get_warnings(const GpusimTrace *trace);
GPUSIM_API const GpusimDiagnostic *const *gpusim_trace_get_diagnostics(const GpusimTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimTrace, gpusim_trace_free)

G_END_DECLS
