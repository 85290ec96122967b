/* The choice for a job of one node, worked out on sets of nodes. It picks what choose_nodes() would, but
 * looks at few of the nodes on offer. */
#pragma once

#include "engine/resources/occupancy.h"

/* Only the shape's own words of the sets count. */
typedef struct {
    Bitset *nodes;      /* that can hold the job */
    Bitset *lowered;    /* those of them that may have fewer CPUs for it than are free */
    Amount *spare_cpus; /* by node, for the lowered ones */
} Candidates;

/* For best fit on a flat network, of the stretches of neighbouring candidates it takes the one with the
 * fewest spare CPUs, and of that the node with the fewest. Returns -1 if there is none. The nodes must all
 * have the same weight. */
int find_tightest(const Occupancy *occupancy, const Shape *shape, const Candidates *candidates);
