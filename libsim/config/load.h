/* From files and changes to a cluster. */
#pragma once

#include "model/cluster.h"

/* Takes over `source`, which the cluster keeps. */
GpusimCluster *cluster_load(ClusterSource *source, const GpusimTrace *trace, GError **error);

/* Loads the files of `cluster` again, without the lines that were merged over them. NULL if that fails. */
GpusimCluster *cluster_without_lines(const GpusimCluster *cluster, const GpusimTrace *trace);
