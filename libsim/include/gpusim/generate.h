/* Made-up workloads, for examples and for sites that have no trace yet. */
#pragma once

#include <gpusim/cluster.h>

G_BEGIN_DECLS

typedef struct {
    gsize size;
    gint64 jobs; /* how many; 0 to fill `days` instead */
    double days; /* the time over which they arrive; used if `jobs` is 0 */
    double load; /* GPU time asked for, as a share of what the cluster has (CPU time, without GPUs) */
    guint32 seed;
} GpusimWorkload;

/* Returns a workload for `cluster` as CSV text that gpusim_trace_load() reads. The same arguments give
 * the same text. The caller frees it with g_free(). */
GPUSIM_API char *gpusim_generate(const GpusimCluster *cluster, const GpusimWorkload *workload,
                                 GError **error);

G_END_DECLS
