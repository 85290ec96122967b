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

/* Gives made-up names to the users, accounts, jobs and licences of `trace`, and to those of its partitions,
 * QOS, reservations, nodes and features whose names could be particular to the site. Returns `cluster` as
 * YAML under the same names, with which the trace replays as before; the caller frees it. For a cluster with
 * Maui's settings or with what-ifs, it changes nothing and returns NULL. */
GPUSIM_API char *gpusim_disguise(GpusimTrace *trace, const GpusimCluster *cluster);

G_END_DECLS
