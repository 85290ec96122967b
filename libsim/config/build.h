/* The steps from a draft to a cluster, in their order. `error` must not be NULL. */
#pragma once

#include "config/draft.h"
#include "model/cluster.h"

gboolean build_nodes(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_gpus(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_selection(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_partitions(GpusimCluster *cluster, const Draft *draft, GError **error);

/* Warns about some nodes, if there are any: "`before` HOSTLIST`after`". */
void warn_about_nodes(GpusimCluster *cluster, const Bitset *nodes, const char *before, const char *after);
