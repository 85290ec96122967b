/* From files and changes to a cluster. */
#pragma once

#include "model/cluster.h"

/* Takes over `source`, which the cluster keeps. */
GpusimCluster *cluster_load(ClusterSource *source, const GpusimTrace *trace, GError **error);

/* Loads the files of `cluster` again, without the lines that were merged over them. NULL if that fails. */
GpusimCluster *cluster_without_lines(const GpusimCluster *cluster, const GpusimTrace *trace);

/* Loads the files and changes of `site` again with `lines`, which may be NULL, in place of any that were
 * fitted. Threads may call it side by side. It fails if a file was a pipe. */
GpusimCluster *cluster_refit(const GpusimCluster *site, const char *const *lines, const GpusimTrace *trace,
                             GError **error);

/* How many other models its fitted file has. For a scenario with another model than its baseline, none. */
guint cluster_count_alternatives(const GpusimCluster *cluster);

/* As cluster_refit(), with one of those models. A scenario's baseline gets that model too. */
GpusimCluster *cluster_load_alternative(const GpusimCluster *cluster, guint index, const GpusimTrace *trace,
                                        GError **error);
