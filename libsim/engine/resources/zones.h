/* A zone is a set of nodes that shapes link together, such as those with one type of GPU if every job names
 * its type. Nothing that happens in one zone bears on the room in another. */
#pragma once

#include "engine/resources/shape.h"

/* Sets each shape's zone and range of words, and returns each node's zone, which the caller frees. A zone has
 * the number of one of its nodes. */
guint32 *find_zones(const GPtrArray *shapes, guint node_count);

/* The same for regions, which also take in the nodes that a job could use if it needed no GPUs. Slurm's
 * backfill looks at those too, so its plans in the zones of one region bear on each other. */
guint32 *find_regions(const GPtrArray *shapes, guint node_count);
