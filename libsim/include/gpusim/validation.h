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

/* "close", "rough", "poor", or "unclear" where there is too little to go by. */
GPUSIM_API const char *gpusim_validation_get_verdict(const GpusimValidation *validation);

/* The verdict in plain words, with the thresholds behind it. The caller frees it with g_free(). */
GPUSIM_API char *gpusim_validation_describe(const GpusimValidation *validation);

/* Something that the real cluster seems to have had, and the model lacks. Only the library makes one, so
 * it can grow with no `size`. */
typedef struct {
    char *kind;      /* rejected, limit, idle-nodes or missing-data */
    char *finding;   /* in plain words */
    char *change;    /* a line for gpusim_cluster_load() that models it; may be empty */
    char *command;   /* what to run on the cluster to learn the truth; may be empty */
    double share;    /* of the recorded waiting that it accounts for; 0 if that is unknown */
    gint64 from, to; /* of an event, such as a stop; otherwise GPUSIM_NO_TIME */
} GpusimCause;

/* Likely causes of a mismatch, as an array of pointers to GpusimCause, the largest share first. `whole` is
 * the schedule's validation. The caller frees the array, which owns them. */
GPUSIM_API GPtrArray *gpusim_find_causes(const GpusimSchedule *schedule, const GpusimValidation *whole);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimValidation, gpusim_validation_free)

G_END_DECLS
