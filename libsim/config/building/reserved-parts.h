/* What a reservation holds of its nodes, where that is less than all: cores and GPUs. */
#pragma once

#include "config/draft/values.h"
#include "model/cluster.h"

/* The reservation has its times and nodes already. If it names no nodes, it keeps only those that it needs.
 */
void read_reserved_parts(GpusimCluster *cluster, Values values, Reservation *reservation);
