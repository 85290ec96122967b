/* What a stop of the cluster costs, and when in the week it costs least. */
#pragma once

#include <gpusim/compare.h>
#include <gpusim/validation.h>

G_BEGIN_DECLS

/* A slot is a time of the week at which a stop may begin. Those of a day begin at midnight. */
#define GPUSIM_HOURS_BETWEEN_SLOTS 4

/* Whether the lines of gpusim_cluster_overlay() made a reservation or an outage that has a Duration, has no
 * StartTime and does not recur. A plain replay begins with such a stop. */
GPUSIM_API gboolean gpusim_cluster_has_undated_stop(const GpusimCluster *cluster);

/* It is read-only but for gpusim_maintenance_weigh_fit(), and does not depend on the scenario. */
typedef struct GpusimMaintenance GpusimMaintenance;

/* Tries the scenario's undated stops, which begin together, in every slot of up to 8 weeks of the
 * trace. Each try replays the days around it, with and without the stop. `options` may be NULL, and its
 * replicates and deadline are not used. The result does not depend on the number of threads, and the caller
 * frees it. It has no slots if the trace is too short to hold the stop at different times. */
GPUSIM_API GpusimMaintenance *gpusim_maintenance_new(const GpusimScenario *scenario,
                                                     const GpusimReplicateOptions *options, GError **error);
GPUSIM_API void gpusim_maintenance_free(GpusimMaintenance *maintenance);

/* What the stop costs if it begins at one time of the week, as a mean over the weeks. */
typedef struct {
    gsize size;
    const char *day;         /* "Monday"; or "Day 1" to "Day 7" if the trace has no dates */
    int hour;                /* in the trace's time zone */
    double extra_wait_hours; /* of all jobs together, until the cluster has caught up */
    double least_extra_wait_hours, most_extra_wait_hours; /* in any one week */
    double drain_gpu_hours, drain_cpu_hours; /* by which use falls before the stop, as nodes are emptied */
    double stop_gpu_hours, stop_cpu_hours;   /* by which it falls during the stop */
    double jobs_killed;                      /* by an outage */
    double recovery_s;                       /* from the end of the stop until the cluster has caught up */
} GpusimSlot;

/* Slots are numbered from 0 in the order of the week. Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_maintenance_get_slot(const GpusimMaintenance *maintenance, gsize index,
                                                GpusimSlot *slot);

/* One of these figures, or NAN:
 *   duration         of the stop, in seconds
 *   nodes            on which it lies
 *   notice           how many seconds ahead the scheduler knows of it; 0 for an outage
 *   weeks            in how many weeks each slot was tried
 *   cheapest, typical, dearest    slots by their extra waiting, and then by the use that they lose
 *   weeks_confirmed  in how many weeks the slot that the other weeks find cheapest is in the cheaper half
 *   start            of the cheapest slot, in the week in which its cost is the median
 *   week_wait_hours  what all jobs together wait in an average week without the stop */
GPUSIM_API double gpusim_maintenance_get(const GpusimMaintenance *maintenance, const char *figure);

/* Whether the cheapest slot will be cheaper than most in other weeks too, by a sign test on weeks_confirmed:
 * "sure" (chance would do as well once in 20 or less), "likely" (once in 5), "unclear" or "cannot-tell". */
GPUSIM_API const char *gpusim_maintenance_get_confidence(const GpusimMaintenance *maintenance);

/* Makes that cannot-tell if `fit` is poor. With NULL it does nothing. */
GPUSIM_API void gpusim_maintenance_weigh_fit(GpusimMaintenance *maintenance, const GpusimValidation *fit);

/* What could make the figures mislead, gravest first. */
GPUSIM_API const GpusimDiagnostic *const *
gpusim_maintenance_get_diagnostics(const GpusimMaintenance *maintenance);

/* Loads `cluster` again with its undated stops at `start`. The caller frees the result. */
GPUSIM_API GpusimCluster *gpusim_cluster_date_stops(const GpusimCluster *cluster, gint64 start,
                                                    const GpusimTrace *trace, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimMaintenance, gpusim_maintenance_free)

G_END_DECLS
