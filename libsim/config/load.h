/* From files and changes to a cluster. */
#pragma once

#include "model/cluster.h"

/* Takes over `source`, which the cluster keeps. */
GpusimCluster *cluster_load(ClusterSource *source, const GpusimTrace *trace, GError **error);
