/* Stand-ins for the names of users, accounts and jobs: user-1, account-1, job-1 and so on, numbered in the
 * order in which the names are first met. Replays go by the real names, so no result changes. */
#pragma once

#include <gpusim/cluster.h>

G_BEGIN_DECLS

/* Threads may share it. */
typedef struct GpusimAliases GpusimAliases;

/* The caller frees the result. */
GPUSIM_API GpusimAliases *gpusim_aliases_new(void);
GPUSIM_API void gpusim_aliases_free(GpusimAliases *aliases);

/* `kind` is "user", "account" or "job". An empty name and the account root stand for themselves. */
GPUSIM_API const char *gpusim_aliases_get(GpusimAliases *aliases, const char *kind, const char *name);

/* From now on, whatever is made from the trace shows aliases for its jobs' users, accounts and names. Call it
 * before the trace is shared. `aliases` must outlive the trace. */
GPUSIM_API void gpusim_aliases_cover_trace(GpusimAliases *aliases, GpusimTrace *trace);

/* Meets the names in the cluster's associations, partitions and reservations. Returns FALSE if a partition, a
 * QOS or a reservation, which get no aliases, has the name of a user or an account. */
GPUSIM_API gboolean gpusim_aliases_add_cluster(GpusimAliases *aliases, const GpusimCluster *cluster);

/* A line of configuration or a message, with aliases for the values of keys such as User= and AllowAccounts=,
 * and for names that have been met where they follow "user" or "account" or are a folder in a path. Aliases
 * in the text stay as they are. The caller frees the result. */
GPUSIM_API char *gpusim_aliases_apply(GpusimAliases *aliases, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimAliases, gpusim_aliases_free)

G_END_DECLS
