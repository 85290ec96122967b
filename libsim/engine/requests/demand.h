/* A request in the terms of one partition, before it is checked against nodes. */
#pragma once

#include "engine/requests/resolve.h"

/* Applies the partition's defaults and rules. A request's types then refer to the cluster's. Returns why it
 * cannot run there, or NULL. */
char *apply_partition_rules(const Layout *layout, const GpusimTrace *trace, const Partition *partition,
                            Request *request, Assumptions *assumed);

/* Fills in how the request spreads over its nodes. Where the trace does not say, that is evenly or, with
 * `loosely`, in any way. */
void spread_request(const Request *request, gboolean loosely, Shape *shape);
