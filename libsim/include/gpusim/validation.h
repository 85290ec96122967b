/* How closely a replay follows what the real cluster did, and what may explain a mismatch. */
#pragma once

#include <gpusim/compare.h>

G_BEGIN_DECLS

/* Simulated against recorded waits, over the jobs that have both. */
typedef struct GpusimValidation GpusimValidation;

/* Fails if the trace has no recorded starts. The caller frees the result, which does not depend on the
 * schedule. */
GPUSIM_API GpusimValidation *gpusim_validate(const GpusimSchedule *schedule, GError **error);
GPUSIM_API void gpusim_validation_free(GpusimValidation *validation);

/* The same with the metrics "error.noise" and "error.restarted", which cost about two more replays. `replay`
 * is the scenario's replay. Of `options`, which may be NULL, the seed and the progress function are used. */
GPUSIM_API GpusimValidation *gpusim_validate_in_full(const GpusimScenario *scenario,
                                                     const GpusimSchedule *replay,
                                                     const GpusimSimulateOptions *options, GError **error);

/* How well a scenario that stands for the real site matches the record. `replay` is its replay with `seed`.
 * Lines that were merged over the cluster's files may complete the site or leave it on purpose, so unless
 * `replay` is close, the files alone are replayed too and the closer of the two counts.
 *
 * Returns NULL if the trace has no recorded starts, or if the scenario does not stand for the site: its
 * policy was chosen (`is_default_policy` is FALSE) and is neither slurm nor maui. The caller frees the
 * result. */
GPUSIM_API GpusimValidation *gpusim_find_fit(const GpusimScenario *scenario, const GpusimSchedule *replay,
                                             gboolean is_default_policy, guint32 seed);

/* One for each value of a key of gpusim_group_key(), in order of name. The caller frees the array, which
 * owns them. */
GPUSIM_API GPtrArray *gpusim_validate_by(const GpusimSchedule *schedule, const char *key, GError **error);

/* The group's name; empty for a whole schedule. */
GPUSIM_API const char *gpusim_validation_get_name(const GpusimValidation *validation);

/* A metric such as "recorded.p90" or "within.30s", or NAN; and the metrics' names, from 0 until NULL. */
GPUSIM_API double gpusim_validation_get(const GpusimValidation *validation, const char *metric);
GPUSIM_API const char *gpusim_validation_metric_name(guint index);

/* The jobs that were submitted in one period and really ran, and their mean waits, which are NAN without
 * jobs. A job that the replay loses has its recorded wait in all of them. */
typedef struct {
    gsize size;
    gint64 from, to;
    gint64 jobs;
    gboolean is_warm_up; /* it is left out of the errors */
    double recorded_s, simulated_s;
    double moving_recorded_s, moving_simulated_s, moving_restarted_s; /* over "error.window" around it */
} GpusimPeriod;

/* Periods are numbered from 0, in order of time. Returns FALSE past the last. A group has none. */
GPUSIM_API gboolean gpusim_validation_get_period(const GpusimValidation *validation, gsize index,
                                                 GpusimPeriod *period);

/* "close", "rough", "poor", or "unclear" where there is too little to go by. */
GPUSIM_API const char *gpusim_validation_get_verdict(const GpusimValidation *validation);

/* The verdict in plain words, with the thresholds behind it. The caller frees it with g_free(). */
GPUSIM_API char *gpusim_validation_describe(const GpusimValidation *validation);

/* Something that the real cluster seems to have had, and the model lacks. Only the library makes one, so
 * it can grow with no `size`. */
typedef struct {
    char *kind;      /* such as limit, stop, idle-nodes or order: docs/validate.md lists them */
    char *finding;   /* in plain words */
    char *change;    /* a line for gpusim_cluster_load() that models it; may be empty */
    char *command;   /* what to run on the cluster to learn the truth; may be empty */
    double share;    /* of the recorded waiting that it accounts for; 0 if that is unknown */
    gint64 from, to; /* of an event, such as a stop; otherwise GPUSIM_NO_TIME */
} GpusimCause;

/* Likely causes of a mismatch, as an array of pointers to GpusimCause, the largest share first. `whole` is
 * the schedule's validation. The caller frees the array, which owns them. */
GPUSIM_API GPtrArray *gpusim_find_causes(const GpusimSchedule *schedule, const GpusimValidation *whole);

/* A time in which a cluster's files take nodes out of ordinary use. It can grow, as a cause can. */
typedef struct {
    const char *kind; /* outage or reservation */
    char *name;       /* the reservation's, or the host list of an outage */
    gint64 from, to;  /* `to` is G_MAXINT64 if the nodes never come back */
    gint64 nodes;
} GpusimEvent;

/* The outages, and the reservations that do not recur, as an array of pointers to GpusimEvent in order of
 * time. The caller frees the array, which owns them. */
GPUSIM_API GPtrArray *gpusim_list_events(const GpusimCluster *cluster);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimValidation, gpusim_validation_free)

G_END_DECLS
