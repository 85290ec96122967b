/* The undated reservations and outages of a cluster, and copies of the cluster with those at other times. */
#pragma once

#include "model/cluster.h"

/* That of the longest; 0 if there is none. */
gint64 stops_duration_s(const GpusimCluster *cluster);

/* On how many nodes they lie, all together. */
guint stops_count_nodes(const GpusimCluster *cluster);

/* Whether any is a reservation, which the scheduler plans for. An outage comes without notice. */
gboolean stops_are_foreseen(const GpusimCluster *cluster);

/* It shares all but its reservations and outages with the original, which must outlive it. */
typedef GpusimCluster MovedCluster;

/* With GPUSIM_NO_TIME, the copy has no undated stops. */
MovedCluster *move_stops(const GpusimCluster *cluster, gint64 start);
void moved_cluster_free(MovedCluster *moved);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MovedCluster, moved_cluster_free)
