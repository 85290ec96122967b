/* A whole cluster as YAML, with each entry on a line of its own. */
#pragma once

#include "config/writing/statements.h"

/* All of the cluster's statements, the global settings first. The caller frees the list. */
GPtrArray *state_cluster(const GpusimCluster *cluster);

/* The caller frees the result. */
char *statements_to_yaml(const GpusimCluster *cluster, const GPtrArray *statements);
