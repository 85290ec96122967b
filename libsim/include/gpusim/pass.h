/* A scheduling pass: a policy's view of the queue at one instant, and what it can do about it.
 *
 * The engine makes one pass at each instant at which a job arrives, ends or leaves the queue. A pass and
 * its jobs are valid until the policy's `schedule` callback returns, on that thread only. Reservations
 * last as long.
 */
#pragma once

#include <gpusim/core.h>

G_BEGIN_DECLS

typedef struct GpusimPass GpusimPass;

/* A job. One that waits in several partitions comes up once for each. */
typedef struct GpusimJob GpusimJob;

GPUSIM_API gint64 gpusim_pass_get_time(const GpusimPass *pass);

/* Asks for a pass at a later time, whether or not jobs wait then. The earliest request counts, and the next
 * pass, whatever its cause, cancels it. */
GPUSIM_API void gpusim_pass_wake_at(GpusimPass *pass, gint64 time);

/* The next job in queue order, or NULL at the end. Reserving for that NULL, blocking on it or skipping
 * unstartable jobs by it does nothing. No other function takes it. */
GPUSIM_API const GpusimJob *gpusim_pass_next(GpusimPass *pass);

/* Starts the job if it fits now and, running to its limit, leaves room for every reservation. If it has
 * blocked a queue or got a reservation in another of its partitions, that is undone by making the pass
 * again: gpusim_pass_next() returns NULL, and `schedule` is called once more. */
GPUSIM_API gboolean gpusim_pass_try_start(GpusimPass *pass, const GpusimJob *job);

/* The same, choosing only among `nodes`, a host list such as "g[1-2]", or among their GPUs, as in
 * "g1:0,1;g2:3". It is a fault to name a node that could not hold its part of the job even if it were empty,
 * or too few nodes or GPUs. */
GPUSIM_API gboolean gpusim_pass_try_start_on(GpusimPass *pass, const GpusimJob *job, const char *nodes);

/* Reserves room for the job at the earliest time at which it fits, going by time limits and the
 * reservations made so far. That is never now, so try to start the job first. Returns the time, or
 * GPUSIM_NO_TIME if the job no longer waits, a limit holds it back or it would never fit.
 * The first reservation on a partition's nodes holds a time and not a place: it moves to other nodes if
 * that lets a job start. Later ones stay where they were put. */
GPUSIM_API gint64 gpusim_pass_reserve(GpusimPass *pass, const GpusimJob *job);

/* The same for a policy that needs no time, and much faster, as the engine plans only what could keep a job
 * from starting. Returns FALSE if no job still to come could start anyway, and the policy should then return.
 */
GPUSIM_API gboolean gpusim_pass_keep_room(GpusimPass *pass, const GpusimJob *job);

/* How many reservations this pass has made in partitions that share a node with the job's. */
GPUSIM_API guint gpusim_pass_count_reservations(const GpusimPass *pass, const GpusimJob *job);

/* Lets nothing pass the job: gpusim_pass_next() leaves out the jobs of partitions that share a node with
 * its own, and the jobs that would pass those in turn. */
GPUSIM_API void gpusim_pass_block(GpusimPass *pass, const GpusimJob *job);

/* Makes gpusim_pass_next() leave out those jobs of this job's partition that are known not to fit. That
 * is much faster than trying each. */
GPUSIM_API void gpusim_pass_skip_unstartable(GpusimPass *pass, const GpusimJob *job);

/* Whether any job still to come in this pass could start. If not, more reservations would change nothing. */
GPUSIM_API gboolean gpusim_pass_can_start_more(GpusimPass *pass);

/* What a policy may know of a job. It never learns how long the job will really run. Text is never NULL, and
 * lasts as long as the policy's state. */
typedef struct {
    gsize size;
    gint64 number; /* its place in the trace, from 0 */
    const char *job_id, *name, *user, *account, *partition, *qos;
    const char *gpu_type; /* that it asks for; empty if any will do */
    const char *state;    /* waiting, running or stopping; once it has ended, as in GpusimRun */
    gint64 submit, eligible;
    gint64 start, end;                /* GPUSIM_NO_TIME until they have come */
    gint64 limit_s;                   /* may be GPUSIM_UNLIMITED */
    gint64 nodes, cpus, mem_mb, gpus; /* in all: asked for while it waits, and held from then on */
    double priority;                  /* while it waits: by the configuration or `order`; higher goes first */

    /* Over all its runs so far, whereas `eligible` and `start` are of the present one. */
    gint64 waited_s, ran_s;
    gint64 service_s; /* the time that it ran, times its GPUs if it has any */
    gint64 stops;     /* how often it has been stopped or requeued */

    const char *job_class; /* from the trace's `job_class` column */
} GpusimJobInfo;

/* A running job's part of one node. */
typedef struct {
    gsize size;
    gint64 number; /* of the node */
    const char *name;
    gint64 gpus;
    const guint32 *devices; /* the index of each of those on the node; valid until a job starts */
} GpusimJobNode;

GPUSIM_API void gpusim_pass_get_job(const GpusimPass *pass, const GpusimJob *job, GpusimJobInfo *info);

/* A node as it is now. Its name belongs to the cluster. */
typedef struct {
    gsize size;
    gint64 number;
    const char *name;
    const char *features; /* separated by commas */
    gboolean up;
    gint64 cpus, mem_mb, gpus;                /* that jobs can have; no memory means that it is not checked */
    gint64 idle_cpus, idle_mem_mb, idle_gpus; /* of those, what no job holds any part of */
} GpusimNodeInfo;

/* Nodes are numbered from 0, in order of name. Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_pass_get_node(const GpusimPass *pass, gsize number, GpusimNodeInfo *info);

/* How long plans take a waiting job to run: its time limit, or what the policy predicts. It is 0 once the
 * job has started. */
GPUSIM_API gint64 gpusim_job_get_planned_s(const GpusimJob *job);

/* What the job asks for, in all. These need no pass, so a function that sorts jobs can call them. */
GPUSIM_API gint64 gpusim_job_get_limit_s(const GpusimJob *job);
GPUSIM_API gint64 gpusim_job_get_nodes(const GpusimJob *job);
GPUSIM_API gint64 gpusim_job_get_cpus(const GpusimJob *job);
GPUSIM_API gint64 gpusim_job_get_gpus(const GpusimJob *job);

G_END_DECLS
