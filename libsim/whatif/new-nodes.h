/* The hardware and partitions that an AddNodes= line gives its nodes, in the keys of a NodeName line. */
#pragma once

#include "model/cluster.h"
#include "whatif/term.h"

typedef struct {
    guint given; /* a bit for each key; 0 if the nodes are plain copies */
    gint64 cpus, sockets, cores, threads, mem_mb, weight;
    char *gres, *features, *partitions;
} NodeSpec;

/* The keys in turn; NULL past the last. */
const char *node_key_name(guint index);

gboolean is_node_key(const Term *term);
gboolean node_spec_read(NodeSpec *spec, const Term *term, GError **error);
void node_spec_clear(NodeSpec *spec);

/* The node that is most like those described: in their partitions, and with the same kind of GPUs. */
guint find_most_similar_node(const GpusimCluster *cluster, const NodeSpec *spec);

/* Changes copies of a node as described. `model` is that node's name if the line did not choose it: the
 * copies then lose its features, and a warning says what they keep. Otherwise it is NULL. */
gboolean equip_nodes(GpusimCluster *cluster, const Bitset *nodes, const NodeSpec *spec, const char *model,
                     GError **error);
