/* From a request to a shape: a partition's defaults and rules, and what the trace leaves open. */
#pragma once

#include "engine/placement/layout.h"
#include "engine/placement/shape.h"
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
} Assumptions;

typedef struct Resolver Resolver;

Resolver *resolver_new(const Layout *layout, const GpusimTrace *trace);
void resolver_free(Resolver *resolver);

/* Returns NULL and fills in `shape`, whose node sets belong to the resolver, or returns why the partition
 * can never run the request. The caller frees the reason. */
char *resolve_request(Resolver *resolver, const Request *request, guint partition, Shape *shape,
                      Assumptions *assumed);

/* The same for a partition by its name; "" is the default one. */
char *resolve_in_partition(Resolver *resolver, const Request *request, const char *name, Shape *shape,
                           Assumptions *assumed);
