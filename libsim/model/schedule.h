/* The result of a simulation: when and where each job ran. */
#pragma once

#include "model/cluster.h"
#include "model/release.h"
#include "model/tallies.h"
#include "model/window.h"

#include <gpusim/schedule.h>

typedef enum {
    RUN_NEVER_STARTED,
    RUN_COMPLETED,
    RUN_TIMEOUT,
    RUN_PREEMPTED,
    RUN_NODE_FAIL, /* killed by an outage that the record does not have */
    RUN_CANCELLED,
    RUN_REJECTED,
    RUN_MERGED, /* an earlier run of a requeued job, which the simulation decides for itself */
} RunState;

typedef struct {
    gint64 submit, eligible; /* as in the trace, unless it was requeued or its dependency is simulated */
    gint64 start, end;       /* GPUSIM_NO_TIME if it never started */
    gint64 limit_s;
    gint64 mem_mb;
    gint32 nodes, cpus, gpus;
    guint32 sites;          /* where its placement begins in the schedule's `sites`, or 0 if it has none */
    guint32 earlier;        /* 1 + the index in `earlier_runs` of the run that was requeued before it, or 0 */
    Name reason;            /* in the schedule's `reasons` */
    guint32 wasted_s;       /* of its length: saving, restoring, and the work that a stop undid */
    gint16 partition;       /* or -1 */
    guint8 state;           /* a RunState */
    guint8 cut_off : 1;     /* it timed out in the simulation, and not on the real cluster */
    guint8 was_stopped : 1; /* in the simulation: by the policy, by preemption or by an outage */
    guint8 lost_node : 1;   /* an outage killed this run or an earlier one */
    guint8 lost_all : 1;    /* another stop left this run or an earlier one with none of its work */
} Run;

/* What a job's runs add up to. */
typedef struct {
    gint64 waited_s, ran_s, service_s; /* as in GpusimJobInfo */
    double saved_s;                    /* how much of its run time in the trace its checkpoints hold */
    guint32 stops;
    guint32 fruitless_stops; /* since it last saved any work */
    gboolean by_policy;      /* the last stop was the policy's */
} Attained;

/* A run after which the job went back into the queue. */
typedef struct {
    Run run;
    Attained attained; /* by its end */
} EarlierRun;

/* A run's share of one node. A run's sites follow each other, in order of node. */
typedef struct {
    guint32 node;
    guint32 gpus;
    guint32 devices[];
} Site;

typedef struct {
    guint32 job;
    const Run *run;
} Row;

/* A time in which a job waited for one reason. It owns its text and arrays. */
typedef struct {
    gint64 from, to;
    const char *reason;    /* Slurm's name; in the schedule's `reasons` */
    char *detail;          /* in plain words */
    GPtrArray *blocked_by; /* job ids, which are the trace's; NULL-terminated */
    char *idle_gpus;       /* "n1:0,1;n2:3" */
} Wait;

/* CPU-seconds, MiB-seconds and GPU-seconds. */
typedef struct {
    double cpu, memory, gpu;
} Usage;

struct GpusimSchedule {
    const GpusimCluster *cluster;
    GpusimCluster *own_cluster;  /* that cluster, if the defaults of the release changed it */
    const GpusimTrace *trace;    /* as the cluster's what-ifs leave it */
    const GpusimTrace *original; /* as it was given */
    GpusimTrace *variant;        /* that trace, if they changed it */
    gboolean shares_variant;     /* with the schedule that this is a copy of */
    const GpusimTrace *window;   /* while `trace` has the later arrivals too, the trace without them */
    Run *runs;                   /* one for each of the trace's jobs */
    GArray *earlier_runs;        /* of EarlierRun */
    guint merged;                /* how many runs are RUN_MERGED */
    GArray *rows;                /* of Row, if runs and jobs are not one for one; else NULL */
    GArray *waits;               /* of Wait, for the job that was to be explained */
    GArray *sites;               /* of guint32 */
    Usage busy;                  /* CPUs and GPUs that were in use, counting once what jobs shared */
    TimeRange period;            /* that the trace covers */
    Usage busy_in_period;
    gboolean follows_record; /* its starts are the trace's, and not simulated */
    Tallies *tallies;        /* NULL without a census */
    double shared_s;      /* the time that jobs spent on the slices of a what-if or beside others on a GPU */
    double shared_work_s; /* how long that work takes at full speed */
    guint jobs_per_gpu;   /* that the policy allows */
    ReleaseChoice release;
    guint presumed_extensions; /* jobs over their cap that are let in only because they really ran */
    Names *reasons;
    Warnings *warnings, *notes;
};

GpusimSchedule *schedule_new(const GpusimCluster *cluster, const GpusimTrace *trace);

/* Of a replay that is under way. The copy has room for the runs, the earlier runs and the sites, which the
 * caller must fill in. The schedule that the first copy was made of must outlive all, and stay as it is. */
GpusimSchedule *schedule_copy(const GpusimSchedule *schedule);

/* Takes the arrivals after the end of the window out of a finished replay. */
void schedule_drop_later_arrivals(GpusimSchedule *schedule);

/* Describes a job that has not started, as it stays unless it does. */
void schedule_init_run(GpusimSchedule *schedule, gsize index, const Totals *totals);

/* The state of a job that ran as it did on the real cluster, or that did not run. */
RunState run_state_of(Fate fate);
const char *run_state_name(RunState state);

static inline gboolean run_started(const Run *run)
{
    return run->start != GPUSIM_NO_TIME;
}

static inline const Site *schedule_first_site(const GpusimSchedule *schedule, const Run *run)
{
    return (const Site *)&g_array_index(schedule->sites, guint32, run->sites);
}

static inline const Site *site_next(const Site *site)
{
    return (const Site *)(site->devices + site->gpus);
}

static inline const Site *site_after(const Site *site, gint32 count)
{
    for (; count > 0; count--)
        site = site_next(site);
    return site;
}

#define FOREACH_SITE(site, schedule, run)                         \
    for (const Site *(site) = schedule_first_site(schedule, run), \
                    *site##_end = site_after(site, (run)->nodes); \
         (site) < site##_end; (site) = site_next(site))

static inline const Run *schedule_earlier_run(const GpusimSchedule *schedule, const Run *run)
{
    return run->earlier != 0 ? &g_array_index(schedule->earlier_runs, EarlierRun, run->earlier - 1).run
                             : NULL;
}

/* What the runs before this one add up to. */
static inline const Attained *attained_before(const GpusimSchedule *schedule, const Run *run)
{
    static const Attained nothing = {0};
    return run->earlier != 0 ? &g_array_index(schedule->earlier_runs, EarlierRun, run->earlier - 1).attained
                             : &nothing;
}

/* The service that a run gains in a second. */
static inline gint64 service_rate(const Run *run)
{
    return MAX(1, run->gpus);
}

/* What a job has attained with this run as far as a time, which is not after its end. */
static inline Attained attained_at(const GpusimSchedule *schedule, const Run *run, gint64 time)
{
    Attained attained = *attained_before(schedule, run);
    gint64 start = run_started(run) ? run->start : time;
    attained.waited_s += run->eligible != GPUSIM_NO_TIME ? MAX(0, start - run->eligible) : 0;
    attained.ran_s += time - start;
    attained.service_s += (time - start) * service_rate(run);
    return attained;
}

/* The runs of a finished replay, numbered as in gpusim_schedule_get_run(). */
Row schedule_row(const GpusimSchedule *schedule, gsize index);

/* The partition that a job ran in, or else the ones that it asked for. */
const char *schedule_partition_name(const GpusimSchedule *schedule, gsize index);
