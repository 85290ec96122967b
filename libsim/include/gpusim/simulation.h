/* A simulation that the caller drives from one decision to the next.
 *
 * Only one thread may use a simulation at a time, even as `const`; a copy is a simulation of its own. Jobs
 * are told by number, which is their place in the trace, from 0. Submitted jobs follow in the order in which
 * they were handed in.
 */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

typedef struct GpusimSimulation GpusimSimulation;

/* Takes what gpusim_simulate() takes. The policy sets the order of the queue and how GPUs are shared, but
 * starts jobs only when it is asked to. Cluster, trace and policy must outlive the simulation and its copies.
 * The options are copied, but their `progress_data` must last as long. The caller frees the result. */
GPUSIM_API GpusimSimulation *gpusim_simulation_new(const GpusimCluster *cluster, const GpusimTrace *trace,
                                                   const GpusimPolicy *policy,
                                                   const GpusimSimulateOptions *options, GError **error);
GPUSIM_API void gpusim_simulation_free(GpusimSimulation *simulation);

/* Runs on to the next decision: an instant at which jobs wait and something has changed. Returns FALSE if
 * there is none, with an error if that leaves a job waiting that could start. The simulation may then still
 * go on, after a start or a submission. */
GPUSIM_API gboolean gpusim_simulation_step(GpusimSimulation *simulation, GError **error);

/* Asks for a decision at a later time, whether or not jobs wait. It replaces an earlier request, so a time
 * that is not later, such as GPUSIM_NO_TIME, withdraws that. */
GPUSIM_API void gpusim_simulation_wake_at(GpusimSimulation *simulation, gint64 time);

/* GPUSIM_NO_TIME before the first step. */
GPUSIM_API gint64 gpusim_simulation_get_time(const GpusimSimulation *simulation);

/* Write the numbers of the first `most` jobs to `jobs`, and return how many they wrote; or, if `jobs` is
 * NULL, how many there are. Waiting jobs are in queue order, and running ones in the order of their planned
 * ends. */
GPUSIM_API gsize gpusim_simulation_list_waiting(const GpusimSimulation *simulation, gint64 *jobs, gsize most);
GPUSIM_API gsize gpusim_simulation_list_running(const GpusimSimulation *simulation, gint64 *jobs, gsize most);

/* Returns FALSE for a job whose submit time has not come. The text lasts until the next submission. */
GPUSIM_API gboolean gpusim_simulation_get_job(const GpusimSimulation *simulation, gint64 job,
                                              GpusimJobInfo *info);

/* One node of a running job, numbered from 0. Returns FALSE past the last, and if the job does not run. */
GPUSIM_API gboolean gpusim_simulation_get_job_node(const GpusimSimulation *simulation, gint64 job,
                                                   gsize index, GpusimJobNode *node);

/* Returns FALSE past the last node. */
GPUSIM_API gboolean gpusim_simulation_get_node(const GpusimSimulation *simulation, gsize node,
                                               GpusimNodeInfo *info);

/* Sums from the beginning of the replay until now, over all jobs. The difference between two decisions makes
 * a reward. */
typedef struct {
    gsize size;
    /* Jobs. One waits from when it is eligible, and has ended once it has finished or been cancelled. */
    gint64 waiting, running, ended;
    double wait_s, service_s; /* the time that jobs have waited, and that they have held nodes */
    double cpu_s, gpu_s;      /* that jobs have held, counting once what they share */
    double idle_gpu_s;        /* that no job has held, for whatever reason */
} GpusimTotals;

/* Takes constant time. The sums stand still once gpusim_simulation_finish() is called. */
GPUSIM_API void gpusim_simulation_get_totals(const GpusimSimulation *simulation, GpusimTotals *totals);

/* As the functions of <gpusim/devices.h>. The speed of a job whose submit time has not come is 0. */
GPUSIM_API gboolean gpusim_simulation_get_gpu(const GpusimSimulation *simulation, gsize node, gsize index,
                                              GpusimGpuInfo *info);
GPUSIM_API gsize gpusim_simulation_list_tenants(const GpusimSimulation *simulation, gsize node, gsize index,
                                                gint64 *jobs, gsize most);
GPUSIM_API double gpusim_simulation_get_speed(const GpusimSimulation *simulation, gint64 job, gsize node,
                                              gsize index);

/* Starts a job now, on some of `nodes`, such as "g[1-2]" or "g1:0,1;g2:3", or with NULL wherever it fits.
 * Returns FALSE without an error if it has to wait: for room, a limit or a dependency. It is an error if the
 * job has not arrived, runs or is over, or if those nodes could never hold it; the simulation is then
 * as it was. */
GPUSIM_API gboolean gpusim_simulation_start(GpusimSimulation *simulation, gint64 job, const char *nodes,
                                            GError **error);

/* Stops a running job, as gpusim_pass_stop() in <gpusim/stops.h> does. It waits again at once or, if it has
 * work to save, from a later decision on. Its checkpoints are those of the cluster's what-ifs or of the
 * policy. Returns FALSE without an error if the job cannot be stopped now. It is an error if the job does not
 * run. */
GPUSIM_API gboolean gpusim_simulation_stop(GpusimSimulation *simulation, gint64 job, GError **error);

/* Reserves room for a waiting job, as gpusim_pass_reserve() does, and returns the time or GPUSIM_NO_TIME.
 * Until the next step or pass of the policy, gpusim_simulation_start() lets no other job delay it, but for
 * those that were reserved for before. It is an error if the job does not wait. */
GPUSIM_API gint64 gpusim_simulation_reserve(GpusimSimulation *simulation, gint64 job, GError **error);

/* Lets the policy make a pass now. If the policy commits a fault, this and all later calls fail. */
GPUSIM_API gboolean gpusim_simulation_run_policy(GpusimSimulation *simulation, GError **error);

/* Returns a simulation in the same state, the policy's included, which goes on independently. The caller
 * frees it.
 *
 * The copy may outlive the original, and be used on another thread. Its cost goes by the jobs that have
 * arrived and are not over. That holds unless the policy has a state and does not say how to copy it (see
 * GpusimPolicyClass). The copy is then made by going through all the steps so far again, callbacks included.
 * Such a policy must decide alike when given the same; it is an error if it does not. */
GPUSIM_API GpusimSimulation *gpusim_simulation_copy(const GpusimSimulation *simulation, GError **error);

/* Adds an array of jobs, all or none. Their submit times must not be earlier than now; those of now arrive
 * with the next step. Each call goes through all the steps so far again, so hand in together what is known
 * together. */
GPUSIM_API gboolean gpusim_simulation_submit(GpusimSimulation *simulation, const GpusimJobSpec *jobs,
                                             gsize count, GError **error);

/* Leaves all remaining decisions to the policy, and returns the schedule, which belongs to the simulation.
 * The simulation then has no jobs or nodes to show, and cannot go on. */
GPUSIM_API const GpusimSchedule *gpusim_simulation_finish(GpusimSimulation *simulation, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimSimulation, gpusim_simulation_free)

G_END_DECLS
