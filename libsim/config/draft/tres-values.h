/* Values that several kinds of line share: lists of TRES, limits and preemption modes. */
#pragma once

#include "config/draft/values.h"
#include "model/cluster.h"

/* Appends the weights of a list such as CPU=1,Mem=0.25G to an array of TresAmount. */
void value_tres_weights(GpusimCluster *cluster, Values values, const char *key, GArray *weights);

/* A new array of TresAmount from GrpTRESRaw, or NULL if the entry has none. */
GArray *value_used_minutes(GpusimCluster *cluster, Values values);

/* Appends the Limits that an item sets, if it is a limit. One that it clears has a negative value. */
void read_limits(GpusimCluster *cluster, const Item *item, GArray *limits, GError **error);

PreemptMode value_preempt_mode(GpusimCluster *cluster, Values values);
