/* MIG instances, shards and mps that Gres= declares. Where they are new to a job, the rules of MIG=, Shard=
 * and MPS= hold. */
#pragma once

#include "model/schedule.h"

/* Whether the cluster has such devices that could be new to a job, or too small for one. */
gboolean may_have_new_devices(const GpusimCluster *cluster, const GpusimTrace *trace);

/* Keeps jobs that name no type off the instances of types that the site does not have. */
void reserve_new_instances(GpusimCluster *cluster);

/* Follows the what-if lines. If those put jobs on such devices, no others move. */
gboolean use_declared_devices(GpusimSchedule *schedule, guint32 seed, GError **error);
