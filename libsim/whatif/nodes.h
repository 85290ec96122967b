/* More or fewer nodes in a cluster that is otherwise complete. */
#pragma once

#include "model/cluster.h"

/* Adds copies of a node to its partitions, named new1, new2 and so on. Returns the set of them, which the
 * caller frees. */
Bitset *add_nodes_like(GpusimCluster *cluster, guint original, guint count);

void remove_nodes(GpusimCluster *cluster, const Bitset *nodes);
