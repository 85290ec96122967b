/* Working out from the record what a cluster's files leave out. */
#pragma once

#include <gpusim/validation.h>

G_BEGIN_DECLS

/* Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    const char *budget; /* such as "90s" or "10m"; replays are cancelled to keep to it. NULL for no limit */
    gint64 began;       /* the g_get_monotonic_time() from which the budget counts; 0 for now */
    guint32 seed;
    guint threads;               /* 0 for one on each core */
    GpusimProgressFunc progress; /* called on the caller's thread */
    gpointer progress_data;
} GpusimCalibrateOptions;

typedef struct GpusimCalibration GpusimCalibration;

/* Finds stops, absent nodes, limits and settings, and keeps those with which a replay follows the record
 * best. What `cluster` has from an earlier calibration is left out. It fails if the trace has no recorded
 * starts, or if the cluster was read from a pipe.
 *
 * Unless the budget runs out, the result depends neither on it nor on the number of threads. The caller frees
 * the result, which does not depend on the arguments. */
GPUSIM_API GpusimCalibration *gpusim_calibrate(const GpusimCluster *cluster, const GpusimTrace *trace,
                                               const GpusimPolicy *policy,
                                               const GpusimCalibrateOptions *options, GError **error);
GPUSIM_API void gpusim_calibration_free(GpusimCalibration *calibration);

/* A cluster file that gpusim_cluster_load() lays over the others. The caller frees it with g_free(). */
GPUSIM_API char *gpusim_calibration_to_yaml(const GpusimCalibration *calibration);

/* Whether a text is such a file as it was written, so that nothing is lost by replacing it. */
GPUSIM_API gboolean gpusim_calibration_is_unedited(const char *yaml);

/* The entries of that file, and the other models that fit about as well, as arrays of GpusimCause. */
GPUSIM_API const GPtrArray *gpusim_calibration_get_entries(const GpusimCalibration *calibration);
GPUSIM_API const GPtrArray *gpusim_calibration_get_alternatives(const GpusimCalibration *calibration);

/* What came of it, in a sentence or two. */
GPUSIM_API const char *gpusim_calibration_get_summary(const GpusimCalibration *calibration);

/* Where the record contradicts the site's files, and what keeps the match from being closer, as
 * NULL-terminated sentences. */
GPUSIM_API const char *const *gpusim_calibration_get_notes(const GpusimCalibration *calibration);

/* How well a replay follows the record. The errors are those of `validate`, and NAN where there are no jobs.
 */
typedef struct {
    gsize size;
    const char *verdict;   /* as from gpusim_validation_get_verdict() */
    double error;          /* on the whole trace */
    double chosen_error;   /* on the weeks on which settings were chosen */
    double held_out_error; /* on the others: every fourth week, or a like part of a short trace */
    double mean_wait_s, recorded_mean_wait_s;
} GpusimMatch;

/* With the fitted entries or without them. Returns FALSE if the budget ran out before that replay ended. */
GPUSIM_API gboolean gpusim_calibration_get_match(const GpusimCalibration *calibration, gboolean is_fitted,
                                                 GpusimMatch *match);

/* How many models were replayed, and in `budget_hit` whether the budget ended the search. */
GPUSIM_API guint gpusim_calibration_count_tried(const GpusimCalibration *calibration, gboolean *budget_hit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimCalibration, gpusim_calibration_free)

G_END_DECLS
