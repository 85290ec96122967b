/* The choice of nodes in a topology, as far as trees and blocks have it in common.
 *
 * Both kinds take three steps. They choose a domain, which is a tree of switches or a block. They take its
 * lighter nodes whole, and leave the last weight that is needed as a pool. They then empty one leaf of the
 * pool after another. The kinds differ in their domains, and in which leaf comes next. */
#pragma once

#include "engine/resources/need.h"

typedef struct {
    gint64 nodes, cpus, gpus;
} Sum;

/* A switch or base block, during one choice. */
typedef struct {
    Offer *first, *end; /* a leaf's offers */
    Sum open;           /* those of them that are not picked */
    gint64 lightest;    /* their least rank */
    Sum pool;           /* what is left of the pool on it or below it */
    gint64 group_nodes; /* the pool of the group that begins with this leaf */
    gint64 distance;    /* the sum of its hops to the leaves in use */
    gboolean is_used, group_is_used;
} Unit;

/* Leaves, by their index. */
typedef struct {
    const guint *leaves;
    guint count;
} Domain;

typedef struct {
    const Topology *topology;
    const Shape *shape;
    const Bitset *required; /* or NULL */
    Unit *units;
    Offer *offers; /* copies, leaf by leaf */
    gint64 *ranks; /* room for one for each offer */
    Need need;
} Choice;

typedef struct Rule Rule;

/* Where a job, or one segment of it, may lie, and how it goes from leaf to leaf. */
struct Rule {
    Domain within;     /* for blocks */
    guint width;       /* the base blocks in each domain; 0 for trees */
    guint group_width; /* it lies in at most `most_groups` groups of so many neighbouring leaves */
    gint64 most_groups;
    int (*find_next_leaf)(const Choice *choice, const Rule *rule, Domain domain); /* -1 if none has a pool */
    void (*note_used_leaf)(const Choice *choice, Domain domain, guint leaf);      /* may be NULL */
};

static inline gboolean covers(Sum sum, const Need *need)
{
    return sum.nodes >= need->nodes && sum.cpus >= need->cpus && sum.gpus >= need->gpus;
}

static inline Unit *leaf_at(const Choice *choice, Domain domain, guint place)
{
    return &choice->units[domain.leaves[place]];
}

static inline Unit *group_of(const Choice *choice, const Rule *rule, guint leaf)
{
    return &choice->units[leaf - leaf % rule->group_width];
}

static inline Domain tree_at(const Topology *topology, guint index)
{
    const GArray *leaves = topology->trees->pdata[index];
    return (Domain){(const guint *)leaves->data, leaves->len};
}

/* Sums up the offers of each leaf that are not picked. */
void count_open(const Choice *choice, Domain domain);

/* Picks nodes in a domain until the need is met, and returns whether it is. */
typedef gboolean (*Filler)(Choice *choice, const Rule *rule, Domain domain);
gboolean fill_domain(Choice *choice, const Rule *rule, Domain domain);

/* Tries the domains that have enough on offer, the best first. */
gboolean fill_best_domain(Choice *choice, const Rule *rule, Filler fill);

/* trees.c and blocks.c */
gboolean place_in_tree(Choice *choice);
gboolean place_in_blocks(Choice *choice);
