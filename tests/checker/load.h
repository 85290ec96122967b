/* Text, loaded by the library. The test fails if it is refused. The caller frees the result. */
#pragma once

#include <gpusim/gpusim.h>

GpusimTrace *load_trace(const char *text);
GpusimCluster *load_cluster(const char *lines, const GpusimTrace *trace);

/* A slurm.conf, with a change to it unless that is NULL. */
GpusimCluster *load_conf(const char *text, const char *change);
