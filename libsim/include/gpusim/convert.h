/* Writing a trace in another format. Errors of the stream are left for the caller to find with ferror(). */
#pragma once

#include <gpusim/cluster.h>
#include <stdio.h>

G_BEGIN_DECLS

/* CSV that gpusim_trace_load() reads back to the same schedule. */
GPUSIM_API void gpusim_trace_write_csv(const GpusimTrace *trace, FILE *stream);

/* The Standard Workload Format, which keeps times, CPUs, memory and numbers for names, but no GPUs.
 * `cluster` gives the machine's size, and may be NULL. */
GPUSIM_API void gpusim_trace_write_swf(const GpusimTrace *trace, const GpusimCluster *cluster, FILE *stream);

G_END_DECLS
