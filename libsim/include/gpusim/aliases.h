/* Stand-ins for the names that tell who uses a site: user-1, account-1, partition-1 and so on, numbered in
 * the order in which the names are first met. Replays go by the real names, so no result changes. */
#pragma once

#include <gpusim/cluster.h>

G_BEGIN_DECLS

/* Threads may share it. */
typedef struct GpusimAliases GpusimAliases;

/* The caller frees the result. */
GPUSIM_API GpusimAliases *gpusim_aliases_new(void);
GPUSIM_API void gpusim_aliases_free(GpusimAliases *aliases);

/* `kind` is "user", "account", "job", "license", "partition", "qos", "reservation", "feature" or "node". An
 * empty name and root stand for themselves. So does a name of the last five kinds that could be any site's,
 * such as gpu-a100, unless it is made from that of a user or an account. */
GPUSIM_API const char *gpusim_aliases_get(GpusimAliases *aliases, const char *kind, const char *name);

/* From now on, whatever is made from the trace shows aliases for the names in its jobs. Call it before the
 * trace is shared. `aliases` must outlive the trace. */
GPUSIM_API void gpusim_aliases_cover_trace(GpusimAliases *aliases, GpusimTrace *trace);

/* Meets every name in the cluster. Returns TRUE. */
GPUSIM_API gboolean gpusim_aliases_add_cluster(GpusimAliases *aliases, const GpusimCluster *cluster);

/* A line of configuration or a message, with aliases for the values of keys such as User= and PartitionName=.
 * A name that has been met is also replaced after a word such as "user", as a folder in a path, and anywhere
 * if it could not be an ordinary word of the message. Aliases in the text stay. The caller frees the result.
 */
GPUSIM_API char *gpusim_aliases_apply(GpusimAliases *aliases, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimAliases, gpusim_aliases_free)

G_END_DECLS
