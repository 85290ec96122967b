/* The steps from a draft to a cluster, in their order. `error` must not be NULL. */
#pragma once

#include "config/draft/values.h"
#include "model/cluster.h"

gboolean build_nodes(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_gpus(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_shards(GpusimCluster *cluster, const Draft *draft, GError **error); /* ends build_gpus() */
gboolean build_selection(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_rules(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_qos(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_associations(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_partitions(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_power(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_topologies(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_reservations(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_outages(GpusimCluster *cluster, const Draft *draft, GError **error);
gboolean build_what_ifs(GpusimCluster *cluster, const Draft *draft, GError **error);

/* Fills the cluster's `unmodelled` and `approximated`. */
void keep_unmodelled_settings(GpusimCluster *cluster, const Draft *draft);

/* Warns of limits and weights that other settings leave without effect. It needs the whole cluster. */
void warn_of_idle_rules(GpusimCluster *cluster);

/* Warns of what Slurm would refuse in a slurm.conf. It needs the whole cluster. */
void warn_of_refusals(GpusimCluster *cluster, const Draft *draft);

/* Warns of a QOS, account or user that a change made and that nothing uses, which is likely a mistyping. */
void warn_of_unused_names(GpusimCluster *cluster, const Draft *draft);

/* The first half of build_power(), which goes on to find a boot time where none is stated. */
gboolean read_power_rules(GpusimCluster *cluster, const Draft *draft, GError **error);

/* What a node's or a partition's line says of power saving. */
PowerTimes read_power_times(const Entry *entry, GError **error);

/* Adds to `nodes` the node or the NodeSet of that name. FALSE if there is neither. */
gboolean add_node_or_set(const GpusimCluster *cluster, const Draft *draft, const char *name, Bitset *nodes,
                         GError **error);

/* StartTime, which is the start of the replay if it is missing, and EndTime or Duration. */
void read_period(Values values, gint64 *start, gint64 *end);

/* Applies an item, if it is a limit, to the Limits of a QOS or association, or to its DatedLimits. */
void apply_limit(GpusimCluster *cluster, const Item *item, GArray *limits, GArray **dated, GError **error);

/* Whether a DownNodes line holds for a time, and not for the whole replay. */
gboolean is_outage(const Entry *entry);

/* Copies in valid UTF-8, which the cluster owns. */
const char *keep_name(GpusimCluster *cluster, const char *name);
const char *keep_in_lower_case(GpusimCluster *cluster, const char *text);

/* Warns about some nodes, if there are any: "`before` HOSTLIST`after`". */
void warn_about_nodes(GpusimCluster *cluster, const Bitset *nodes, const char *before, const char *after);
