/* A request in the terms of one partition, before it is checked against nodes. */
#pragma once

#include "engine/resources/shape.h"
#include "model/trace.h"

/* What had to be assumed to arrive at a shape. */
typedef enum {
    ASSUMED_NO_MEMORY = 1 << 0,
    ASSUMED_EXCLUSIVE = 1 << 1,
    ASSUMED_LOOSE_CONSTRAINT = 1 << 2,
    ASSUMED_ANY_FEATURES = 1 << 3,
    ASSUMED_PARTITION = 1 << 4,
    ASSUMED_NO_RESERVATION = 1 << 5,
    ASSUMED_LICENSE = 1 << 6,
    ASSUMED_NO_SHARDS = 1 << 7,
    ASSUMED_NO_SOCKETS = 1 << 8,
} Assumptions;

/* Applies the partition's defaults and rules. A request's types then refer to the cluster's. Returns why it
 * cannot run there, or NULL. */
char *apply_partition_rules(const Layout *layout, const GpusimTrace *trace, const Partition *partition,
                            Request *request, Assumptions *assumed);

/* Fills in how the request spreads over its nodes. Where the trace does not say, that is evenly or, with
 * `loosely`, in any way. */
void spread_request(const Request *request, gboolean loosely, Shape *shape);
