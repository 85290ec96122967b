/* What differs between two clusters, setting by setting. */
#pragma once

#include "config/keys/keys.h"
#include "model/cluster.h"

/* Called for each key whose value differs. `value` is the new one, or NULL if there is none now. */
typedef void (*DifferenceFunc)(Scope scope, const char *key, const char *value, gpointer data);

/* Adds a line to `lines` for each setting, partition, QOS or the like that differs. */
void find_differences(const GpusimCluster *before, const GpusimCluster *after, Warnings *lines,
                      DifferenceFunc func, gpointer data);
