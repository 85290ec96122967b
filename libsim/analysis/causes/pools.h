/* Which nodes serve the same jobs, and what runs short on them first. */
#pragma once

#include "analysis/causes/history.h"

/* Sets the history's pools, and each stay's. They depend on the cluster and the trace, not on any start. */
void divide_into_pools(History *history, const GpusimSchedule *schedule);

/* Sets its `scarcest`, of which its jobs used the largest part, and `of_node`. */
void pool_find_scarcest(Pool *pool, const GpusimCluster *cluster);

/* So many of the pool's nodes, each kind of node in proportion. The caller frees the result. */
Bitset *pool_pick_nodes(const Pool *pool, const GpusimCluster *cluster, guint count);
