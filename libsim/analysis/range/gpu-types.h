/* A verdict must not rest on work running just as fast on another type of GPU. */
#pragma once

#include <gpusim/compare.h>

/* If a real share of the work moves to another type, withdraws the verdict of `comparison` unless it holds at
 * other plausible speeds there. The arguments are as for gpusim_find_range(). */
gboolean weigh_gpu_types(const GpusimScenario *baseline, const GpusimReplicates *replicates,
                         const GpusimScenario *changed, GpusimComparison *comparison,
                         const GpusimReplicateOptions *options, GError **error);
