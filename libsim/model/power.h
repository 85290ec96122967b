/* Power saving: when each node is powered down, and how long it takes to come back. */
#pragma once

#include "model/cluster.h"

/* A node's own times, or else the longest of its partitions', or else the cluster's. */
PowerTimes node_power_times(const GpusimCluster *cluster, guint node);

/* The boot time that the waits of recorded jobs on sleeping nodes show, or -1. `count` is set to how many
 * such jobs there are. No boot takes longer than `longest_s`. */
gint64 estimate_boot_time(const GpusimCluster *cluster, const GpusimTrace *trace, gint64 longest_s,
                          guint *count);
