/* The jobs of a trace, in a flat array. */
#pragma once

#include "base/aliases.h"
#include "base/diagnostics.h"
#include "model/release.h"
#include "model/request.h"

#include <gpusim/file-set.h>

enum {
    MAX_JOBS = 40000000,
    MAX_CLUSTERS = 256
};

/* What became of a job on the real cluster. */
typedef enum {
    FATE_COMPLETED, /* it ran to an end of its own, or was cancelled while running */
    FATE_TIMEOUT,
    FATE_PREEMPTED,
    FATE_RUNNING,   /* when the dump was taken */
    FATE_PENDING,   /* likewise */
    FATE_CANCELLED, /* while pending */
    FATE_REFUSED,   /* at submission */
} Fate;

/* Values of Job.limit_s beside seconds and GPUSIM_UNLIMITED. */
enum {
    LIMIT_UNSTATED = -1,
    LIMIT_OF_PARTITION = -2
};

typedef struct {
    const char *id;
    gint64 submit;
    gint64 eligible;   /* GPUSIM_NO_TIME if it was held and never competed */
    gint64 start, end; /* as recorded, or GPUSIM_NO_TIME; `end` is also when a pending job was cancelled */
    gint64 run_s;
    gint64 limit_s;
    double priority;
    guint32 request; /* an index into the trace's requests */
    Name name, user, account, qos, node_list;
    Name listed_reason; /* Slurm's, if a listing of the queue shows it pending */
    Name gpu_speeds;    /* by type of GPU, as parse_gpu_speeds() reads them */
    guint32 asked_s;    /* the --time of its submit line; 0 if unknown */
    guint32 gpu_mem_mb; /* the most that it was measured to use on one GPU; 0 if unknown */
    guint8 gpu_use;     /* how busy it was measured to keep each of its GPUs, in percent; 0 if unknown */
    guint8 cpu_use;     /* likewise, its CPUs */
    guint8 fate;        /* a Fate */
    guint8 failed;      /* it ended in any state but COMPLETED */
} Job;

static inline gboolean job_ended(const Job *job)
{
    return job->fate <= FATE_PREEMPTED;
}

static inline gboolean job_ran(const Job *job)
{
    return job->fate <= FATE_RUNNING;
}

typedef enum {
    CHECKPOINT_UNSTATED,
    CHECKPOINT_NONE,
    CHECKPOINT_ON_STOP,
    CHECKPOINT_PERIODIC,
} CheckpointKind;

/* When a job saves its work, and how long saving and restoring that take. */
typedef struct {
    CheckpointKind kind;
    guint32 interval_s; /* of work, if it is periodic */
    guint32 save_s, restore_s;
} Checkpoint;

/* What what-ifs do to the length of a job and of its time limit. */
typedef struct {
    double slowdown;      /* wherever it runs */
    double stretch;       /* of its limit, as far as its partition and QOS allow */
    double crowded_speed; /* beside another job on its GPU; 0 if that follows from their use of it */

    /* The share of its cores, and of its GPU, that the job had to itself when its run time was recorded. */
    double core_share, gpu_share;
    guint64 own_types;         /* the types of GPU on which that run time holds, by type_bit(); 0 for all */
    guint64 site_types;        /* those that it could have had on the site */
    const double *site_speeds; /* by Speeds, if all of those were MIG instances; else NULL */
    const double *type_speeds; /* by the cluster's type of GPU, negative where none is stated; or NULL */

    Checkpoint checkpoint;

    guint8 has_cpu_speed;  /* Speed= says how it runs on its cores, however crowded */
    guint8 has_gpu_speed;  /* Speed= says how it runs on its GPUs, of whatever type */
    guint8 keeps_limit;    /* Limits=fixed */
    guint8 is_uncertain;   /* its slowdown depends on the cost of sharing */
    guint8 limit_is_short; /* it was lowered, so the job gets no more than that */
} Pace;

static inline guint64 type_bit(Name gpu_type)
{
    return G_GUINT64_CONSTANT(1) << MIN(gpu_type, 63);
}

/* The latest time that its record mentions. */
static inline gint64 job_last_time(const Job *job)
{
    return MAX(job->start != GPUSIM_NO_TIME ? job->start + job->run_s : job->submit, job->end);
}

/* Up to Slurm 25.11 a listing shows an ordinary job as OverSubscribe=OK and an exclusive one as NO. Later,
 * both are NO. Where the listing leaves it open, such requests are marked exclusive, and the release decides.
 */
typedef enum {
    SHOWN_CLEARLY,
    SHOWN_NO,
    SHOWN_OK, /* for some job, which points to the earlier meaning */
} SharingShown;

struct GpusimTrace {
    GArray *jobs;        /* of Job, in the order read */
    guint32 *by_submit;  /* their indices by submit time, then job number */
    GPtrArray *requests; /* of Request, each distinct */
    GHashTable *request_index;
    Names *names;
    GStringChunk *ids;
    GpusimAliases *aliases; /* borrowed; NULL unless names are to be hidden */
    Pace *paces;            /* one for each job in a variant; else NULL */
    GPtrArray *type_speeds; /* that those point to, or NULL */

    /* A replay may begin on a cluster that is already busy. Jobs submitted before then are its warm-up. */
    gint64 window_start; /* GPUSIM_NO_TIME if it begins empty */
    GArray *history;     /* of Job: those that really ended before then, which count as skipped */

    /* It may also end before the trace does. */
    gint64 window_end; /* G_MAXINT64 if it does not */
    GArray *later;     /* of Job, in order: arrivals from then on, which compete but count as skipped */

    /* Jobs that a user is about to submit take part only in a tryout. */
    GArray *tried;          /* of Job; an array is one */
    GPtrArray *tried_lines; /* the options of each, as in "sbatch --nodes=2" */

    const char *format;
    GArray *clusters;     /* of Name: those that its jobs' records name, each once; at most MAX_CLUSTERS */
    const char *timezone; /* of times that name none, in the cluster's files too; NULL for UTC */
    Release release;      /* of the Slurm that wrote it, if it says */
    gboolean has_dates, has_limits, has_priorities, has_gpu_speeds;
    gboolean is_recorded; /* it has states or starts, so it is of a real cluster and not made up */
    gboolean is_queue;    /* it shows a queue as it stood at `window_start` */
    gint64 machine_cpus;  /* an SWF log's machine, or 0 */
    gint64 late_s;        /* in a replicate, the delay of the first submission, which timers do not follow */
    SharingShown sharing_shown;
    gint64 skipped, steps;
    gint64 runaways;    /* of the skipped: records that were never closed */
    gint64 added_tasks; /* jobs beyond one a record, from a listing's rows of waiting array tasks */
    gint64 last_time;   /* the latest time that the trace mentions */
    Warnings *warnings;
    Warnings *ignored_columns;
    GpusimFileSet *files; /* that were read */
};

GpusimTrace *trace_new(void);

/* A trace with the same jobs in the same order, whose jobs, requests and paces may be changed. `original`
 * must outlive it. */
GpusimTrace *trace_variant_new(const GpusimTrace *original);
void trace_variant_free(GpusimTrace *variant);

/* The index of a request equal to this one, which is copied if it is new. */
guint32 trace_intern_request(GpusimTrace *trace, const Request *request);

static inline const Job *trace_job(const GpusimTrace *trace, gsize index)
{
    return &g_array_index(trace->jobs, Job, index);
}

static inline const Request *trace_request(const GpusimTrace *trace, const Job *job)
{
    return g_ptr_array_index(trace->requests, job->request);
}

/* The share of its time that a job keeps a GPU busy: as measured, or else the fraction that it asked for. 0
 * if the trace has neither. */
static inline double job_gpu_use(const GpusimTrace *trace, const Job *job)
{
    return job->gpu_use > 0 ? job->gpu_use / 100.0 : trace_request(trace, job)->gpu_milli / 1000.0;
}

/* When the replay begins: at the start of the window if the trace says how things stood then, or else at
 * the first submission. */
gint64 find_replay_start(const GpusimTrace *trace);

/* NULL unless the trace is a variant. */
static inline const Pace *trace_pace(const GpusimTrace *trace, const Job *job)
{
    return trace->paces != NULL ? &trace->paces[job - trace_job(trace, 0)] : NULL;
}

/* Whether the trace shows that the job ran on the real cluster. */
static inline gboolean job_really_ran(const GpusimTrace *trace, const Job *job)
{
    return trace->is_recorded && job_ran(job);
}

static inline const char *trace_text(const GpusimTrace *trace, Name name)
{
    return names_text(trace->names, name);
}

/* A name, or for the kinds after ALIAS_JOB a list of them, as output is to show it. */
static inline const char *trace_show_text(const GpusimTrace *trace, AliasKind kind, const char *text)
{
    return trace->aliases == NULL
               ? text
               : (kind <= ALIAS_JOB ? aliases_meet : aliases_meet_list)(trace->aliases, kind, text);
}

static inline const char *trace_show(const GpusimTrace *trace, AliasKind kind, Name name)
{
    return trace_show_text(trace, kind, trace_text(trace, name));
}
