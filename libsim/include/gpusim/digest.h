/* Fingerprints, for telling whether inputs or results are still the same. Each is a SHA-256 in hexadecimal,
 * which the caller frees with g_free(). */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

/* Of the jobs as they were read, so compression, line ends and the order of columns play no part. */
GPUSIM_API char *gpusim_trace_digest(const GpusimTrace *trace);

/* Of all that bears on scheduling, so comments and the files' names play no part. */
GPUSIM_API char *gpusim_cluster_digest(const GpusimCluster *cluster);

/* Of what became of each job: when it ran, on which nodes and GPUs, and how it ended. */
GPUSIM_API char *gpusim_schedule_digest(const GpusimSchedule *schedule);

G_END_DECLS
