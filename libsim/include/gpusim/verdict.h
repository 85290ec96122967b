/* One answer for a whole comparison, and the changes about which a replay can say nothing. */
#pragma once

#include <gpusim/compare.h>
#include <gpusim/validation.h>

G_BEGIN_DECLS

/* One of these words:
 *   better, worse   for the jobs as a whole, beyond the noise
 *   trade-off       waits fall because jobs are refused, killed or slowed; or users gain at others' cost
 *   unclear         within the noise, or no change at all
 *   cannot-tell     the replay does not show what the change would do */
GPUSIM_API const char *gpusim_comparison_get_verdict(const GpusimComparison *comparison);

/* Sentences: why that is the verdict, and what would settle it. The latter is empty unless the verdict is
 * cannot-tell. */
GPUSIM_API const char *gpusim_comparison_get_reason(const GpusimComparison *comparison);
GPUSIM_API const char *gpusim_comparison_get_remedy(const GpusimComparison *comparison);

/* Takes into account how well the baseline matches the record. If `fit` is poor, nothing in the comparison
 * is better any more. With NULL it does nothing. Call it before gpusim_find_range(), and before
 * other threads see the comparison. */
GPUSIM_API void gpusim_comparison_weigh_fit(GpusimComparison *comparison, const GpusimValidation *fit);

/* A changed setting that cannot be judged. Only the library makes one, so it can grow with no `size`. */
typedef struct {
    const char *kind; /* such as not-modelled, outside-trace or time-limit */
    char *setting;    /* in slurm.conf's words, where it is one setting */
    char *reason;     /* a sentence */
    char *remedy;     /* a sentence: what would settle it */
} GpusimDoubt;

/* What is in force in a replay and has effects that the replay cannot show, as sorted lines that may be
 * stored and later given to gpusim_find_doubts(). The caller frees them with g_strfreev(). */
GPUSIM_API char **gpusim_list_unjudged(const GpusimSchedule *schedule);

/* The changes that cannot be judged between an earlier replay of the same trace, of which `before` are the
 * lines, and this one. `is_same_schedule` says that no job moved; a setting that the model only approximates
 * is then doubted too. The caller frees the array of pointers to GpusimDoubt, which owns them. */
GPUSIM_API GPtrArray *gpusim_find_doubts(const char *const *before, const GpusimSchedule *schedule,
                                         gboolean is_same_schedule);

G_END_DECLS
