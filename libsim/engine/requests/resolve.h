/* From a request to a shape: a partition's defaults and rules, and what the trace leaves open. */
#pragma once

#include "engine/requests/demand.h"

typedef struct Resolver Resolver;

Resolver *resolver_new(const Layout *layout, const GpusimTrace *trace, ReleaseChoice release);
void resolver_free(Resolver *resolver);

/* Returns NULL and fills in `shape`, whose node sets belong to the resolver, or returns why the partition
 * can never run the request. The caller frees the reason. `flags` are those of the job's QOS. */
char *resolve_request(Resolver *resolver, const Request *request, guint partition, QosFlags flags,
                      Shape *shape, Assumptions *assumed);

/* The same for a partition by its name; "" is the default one. */
char *resolve_in_partition(Resolver *resolver, const Request *request, const char *name, QosFlags flags,
                           Shape *shape, Assumptions *assumed);
