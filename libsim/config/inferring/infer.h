/* Guessing a cluster from a trace. */
#pragma once

#include "config/draft/draft.h"
#include "model/cluster.h"
#include "model/trace.h"

/* Adds nodes and partitions to the draft, and a warning that says how they were guessed. */
gboolean infer_cluster(Draft *draft, const GpusimTrace *trace, GError **error);

/* Defines the nodes that have been removed since jobs of the trace ran on them, as far as they can be told.
 */
gboolean restore_removed_nodes(Draft *draft, GError **error);

/* Where jobs are to be tried, gives listed nodes the hardware that they lack from their partitions' totals.
 * Returns whether any lacked some. */
gboolean infer_from_totals(Draft *draft);

/* Whether most jobs that ran have a start and a node list. */
gboolean shows_its_nodes(const GpusimTrace *trace);

/* Whether the lines name nodes and give their CPUs. */
gboolean lines_define_nodes(const char *const *lines);

/* Whether the lines define nodes, and describe all that the trace shows, so that none need be inferred. */
gboolean lines_are_whole_cluster(const char *const *lines, const GpusimTrace *trace);

/* Puts the nodes that a change has added to an inferred cluster, and that no partition holds, into the
 * partitions with the most similar nodes, and takes them out of `unused`. */
void join_inferred_partitions(GpusimCluster *cluster, const Draft *draft, Bitset *unused);

/* The two ways, for a trace with node lists and one without. They write slurm.conf lines. */
gboolean infer_from_node_lists(const GpusimTrace *trace, GString *conf, GError **error);
void infer_from_demand(const GpusimTrace *trace, gboolean from_peak, GString *conf);

/* Appends "gpu:TYPE:COUNT", with _ for the signs that a Gres= value cannot hold. */
void append_gpus(GString *conf, const char *type, gint64 count);

/* An amount that is held from one time to another. */
typedef struct {
    gint64 time, amount;
} Change;

/* Adds a job's recorded run to an array of Change. */
void add_recorded_use(GArray *changes, const Job *job, gint64 amount);

/* The most that was held at once. Sorts the array. */
gint64 peak_use(GArray *changes);
