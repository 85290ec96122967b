/* The jobs that were killed at their time limit on the real cluster. How long they needed is unknown. */
#pragma once

#include "model/schedule.h"

/* How many of them, in a replay, have more time than they ran. */
typedef struct {
    guint by_own_limit;
    guint by_cluster; /* their partition, QOS and association would let them ask for more */
} Reprieves;

/* Reprieves for each group of killed jobs that have one partition, QOS and account in the trace, so that a
 * cut for one group hides no raise for another. The groups are in the order of their first jobs. The caller
 * frees the array. */
GArray *count_reprieves(const GpusimSchedule *schedule);
