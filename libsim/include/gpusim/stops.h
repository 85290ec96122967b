/* For a policy that stops running jobs and starts them again, as least attained service does.
 *
 * A stopped job waits like any other, and may start on other nodes, with its whole time limit again. It goes
 * on from its last checkpoint or, without one, from nothing. Its waits add up over its runs.
 */
#pragma once

#include <gpusim/policy.h>

G_BEGIN_DECLS

/* Gives checkpoints to the jobs that no what-if line gives any. A job saves its work after each `interval_s`
 * of it, and a stop loses the rest. With an interval of 0 it saves when it is stopped, and only an outage
 * loses work. It holds its nodes for `save_s` at each save, and for `restore_s` before it goes on. No job
 * times out for these costs. */
GPUSIM_API void gpusim_setup_checkpoint_jobs(GpusimSetup *setup, gint64 interval_s, gint64 save_s,
                                             gint64 restore_s);

/* The service that a job has had, as in GpusimJobInfo. */
GPUSIM_API gint64 gpusim_pass_get_service_s(const GpusimPass *pass, const GpusimJob *job);

/* The running jobs, the most served first. The caller frees the array, and its GpusimJobs last as long as the
 * pass. */
GPUSIM_API GPtrArray *gpusim_pass_list_running(const GpusimPass *pass);

/* One node of a running job, numbered from 0. Returns FALSE past the last, and if the job does not run. */
GPUSIM_API gboolean gpusim_pass_get_job_node(const GpusimPass *pass, const GpusimJob *job, gsize index,
                                             GpusimJobNode *node);

/* Stops a running job, with all its components if it is heterogeneous. Returns FALSE if the job does not run,
 * is on its way out already, is suspended or waits for its nodes to boot.
 *
 * A job that has work to save is "stopping" until it has: it fails to start meanwhile, and a pass follows.
 * Any other job waits again at once, and the pass begins anew: gpusim_pass_next() goes back to the front of
 * the queue, and reservations and blocks are void. Unless a job starts after that, another pass follows at
 * the same time.
 *
 * It is a fault to go on stopping jobs that get no further, or never to start a stopped job again. */
GPUSIM_API gboolean gpusim_pass_stop(GpusimPass *pass, const GpusimJob *job);

/* For a job that has failed to start: takes running jobs from the front of `candidates` until it would fit,
 * and stops those of them that are in its way. It then starts the job or, while they save their work,
 * reserves the room. Jobs that are stopping already count as gone, and their room is given only once a pass.
 * Reservations that the policy has made are not considered.
 *
 * Returns FALSE, and stops nobody, if that would not let the job start. A heterogeneous job gets no room,
 * nor does a job of a partition whose unstartable jobs are being skipped. */
GPUSIM_API gboolean gpusim_pass_make_room(GpusimPass *pass, const GpusimJob *job,
                                          const GPtrArray *candidates);

/* The same with the running jobs that have had at least so much service, the most served first. It is much
 * faster than listing them. */
GPUSIM_API gboolean gpusim_pass_make_room_by_service(GpusimPass *pass, const GpusimJob *job,
                                                     gint64 least_service_s);

G_END_DECLS
