/* The network between nodes: a tree of switches, or blocks. */
#pragma once

#include "base/bitset.h"

enum {
    MAX_TOPOLOGY_UNITS = 10000,
    MAX_SWITCH_LEVELS = 32,
    MAX_BLOCK_LEVELS = 16,
};

typedef enum {
    TOPOLOGY_FLAT,
    TOPOLOGY_TREE,
    TOPOLOGY_BLOCK,
} TopologyKind;

#define TOPOLOGY_KINDS "flat|tree|block"

/* A switch or a base block. One that holds nodes itself is a leaf. */
typedef struct {
    const char *name;
    Bitset *nodes;    /* of a leaf, or NULL. No node is in two leaves */
    GArray *children; /* of guint, for a switch above others; or NULL */

    /* topology_index() sets the rest. */
    int parent;                 /* the last switch that names it, or -1 */
    guint level;                /* 0 for a leaf */
    guint first_word, end_word; /* of `nodes`; the others are empty */
    guint tree;                 /* the last of the trees that a leaf is in */
} TopologyUnit;

typedef struct {
    const char *name; /* NULL for that of topology.conf */
    TopologyKind kind;
    GArray *units;        /* of TopologyUnit, in the order of the file */
    gint32 base_size;     /* the nodes of a base block */
    guint32 block_levels; /* bit k says that 2 to the k base blocks make a block */

    /* topology_index() sets the rest. */
    guint node_count;
    gint32 *leaf_of;  /* by node; -1 for one that is in no leaf */
    GPtrArray *trees; /* for each top switch, the lowest first, a GArray of its leaves. Blocks are one tree */
} Topology;

Topology *topology_new(const char *name, TopologyKind kind);
void topology_free(Topology *topology);

static inline TopologyUnit *topology_unit(const Topology *topology, guint index)
{
    return &g_array_index(topology->units, TopologyUnit, index);
}

/* Must follow every change. Returns NULL, or a switch that is below itself or too many others. */
const TopologyUnit *topology_index(Topology *topology, guint node_count);

/* Adds to `nodes` the others of their leaves. */
void topology_fill_leaves(const Topology *topology, Bitset *nodes);

static inline gboolean topology_unit_overlaps(const TopologyUnit *unit, const Bitset *nodes)
{
    return unit->nodes != NULL && bitset_overlaps(unit->nodes + unit->first_word, nodes + unit->first_word,
                                                  64 * (unit->end_word - unit->first_word));
}

#define FOREACH_NODE_OF_LEAF(node, unit)                                                          \
    for (guint node = bitset_next((unit)->nodes, 64 * (unit)->end_word, 64 * (unit)->first_word); \
         (node) < 64 * (unit)->end_word;                                                          \
         (node) = bitset_next((unit)->nodes, 64 * (unit)->end_word, (node) + 1))
