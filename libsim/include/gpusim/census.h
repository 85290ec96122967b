/* Where the time went: why GPUs stood idle, why jobs waited, and both over time. */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

typedef struct GpusimCensus GpusimCensus;

/* The caller frees the result, which does not depend on the schedule. Causes are known only if the schedule
 * was simulated with `census` set, and by a policy that does not just follow the record. */
GPUSIM_API GpusimCensus *gpusim_census_new(const GpusimSchedule *schedule);
GPUSIM_API void gpusim_census_free(GpusimCensus *census);

/* A figure over the makespan, or NAN if it is not known:
 *
 *   idle.total        GPU-hours that no job held; the sum of the six causes below
 *   idle.no_demand    no waiting job asked for them
 *   idle.held         a waiting job could use them, but needed more at once or was not let through
 *   idle.limit        the jobs that could use them were at a limit
 *   idle.stranded     a waiting job could use them, but their node's CPUs or memory were taken
 *   idle.mismatch     waiting jobs asked for GPUs, but of another type or on other nodes
 *   idle.unavailable  their node was down, reserved, or being emptied for a reservation
 *   pending.REASON    job-hours in the queue: Resources if there was no room for the job, Priority if there
 *                     was, else Reservation or Slurm's name for the limit; only reasons that occurred
 *   sampled           1 if the causes are estimates from moments spread evenly over the replay, else 0
 *   start, end        the times between which all this was counted
 *
 * Each GPU that a waiting job asks for explains at most one idle GPU: if a job of 2 GPUs waits at a limit
 * while 10 are idle, 2 are idle for the limit and 8 for lack of demand. Where several causes apply, the order
 * is: a node that is down or reserved, held, a reservation ahead, stranded, limit, mismatch. */
GPUSIM_API double gpusim_census_get(const GpusimCensus *census, const char *figure);

/* The figures' names, from 0 until NULL. */
GPUSIM_API const char *gpusim_census_name(const GpusimCensus *census, guint index);

/* Cuts the time from `from` to `to` into `count` equal parts, and writes the mean of a quantity in each:
 * "gpus" or "cpus" in use, jobs "waiting", or the GPUs idle for a cause such as "idle.held". Returns FALSE if
 * the quantity is not known. */
GPUSIM_API gboolean gpusim_schedule_get_series(const GpusimSchedule *schedule, const char *quantity,
                                               gint64 from, gint64 to, double *means, guint count);

/* For each of `count` rising bounds in seconds, writes the share of jobs that waited no longer. It covers the
 * jobs whose waits count in this schedule and in all of the NULL-terminated `others`, which are of the same
 * jobs, and returns their number. */
GPUSIM_API gsize gpusim_schedule_get_wait_shares(const GpusimSchedule *schedule,
                                                 const GpusimSchedule *const *others, const double *bounds,
                                                 double *shares, guint count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimCensus, gpusim_census_free)

G_END_DECLS
