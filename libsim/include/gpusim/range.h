/* The speed of jobs on a shared GPU, or on another type of GPU, is uncertain, so a comparison that depends on
 * it is repeated at several speeds. */
#pragma once

#include <gpusim/compare.h>

G_BEGIN_DECLS

/* It is read-only, so threads may share it. */
typedef struct GpusimRange GpusimRange;

/* `comparison` is of `changed` with `replicates`, which are the replays of `baseline` that `options` gave.
 * `options` may be NULL, and its deadline is not used. Both configurations are read again.
 *
 * The verdict of `comparison` becomes cannot-tell unless it holds at cautious and hopeful speeds of sharing,
 * and, if a twentieth of the GPU time moves to another type, at half and at twice the speed there.
 *
 * Sets `range` to NULL if no job shares a GPU, or if SharingSpeed= states the speed. Otherwise the caller
 * frees the range, which `comparison` must outlive. The result does not depend on the number of threads. */
GPUSIM_API gboolean gpusim_find_range(const GpusimScenario *baseline, const GpusimReplicates *replicates,
                                      const GpusimScenario *changed, GpusimComparison *comparison,
                                      const GpusimReplicateOptions *options, GpusimRange **range,
                                      GError **error);
GPUSIM_API void gpusim_range_free(GpusimRange *range);

/* The comparison at the speeds "cautious", "typical" or "hopeful"; NULL for any other word. */
GPUSIM_API const GpusimComparison *gpusim_range_get_comparison(const GpusimRange *range, const char *speeds);

/* The least share of their speed, in whole percent, that jobs must keep for the mean turnaround not to rise;
 * NAN if even all of it is not enough. Returns FALSE if the baseline shares GPUs too, since there is then no
 * break-even. */
GPUSIM_API gboolean gpusim_range_get_break_even(const GpusimRange *range, double *speed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimRange, gpusim_range_free)

G_END_DECLS
