/* How fit a trace is for a replay on a cluster, judged without replaying it. */
#pragma once

#include <gpusim/cluster.h>

G_BEGIN_DECLS

/* One finding, by a name such as "jobs_without_limit". `doubt` says in a sentence what the value costs a
 * replay, and is NULL if it costs nothing. The text is valid during the call. */
typedef void (*GpusimFitnessFunc)(const char *name, double value, const char *doubt, gpointer user_data);

/* Reports every finding, the gravest first. Later releases may add some. */
GPUSIM_API void gpusim_assess_fitness(const GpusimCluster *cluster, const GpusimTrace *trace,
                                      GpusimFitnessFunc report, gpointer user_data);

G_END_DECLS
