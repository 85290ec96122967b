/* Where a job fits, found by trying every way to place it. */
#pragma once

#include "outcome.h"

/* An amount of one node. */
typedef struct {
    int cpus, mem_mb, gpus[GPU_TYPES];
} Share;

/* An amount of each node. */
typedef struct {
    Share on[MAX_NODES];
} Shares;

Shares whole_cluster(const Model *model);
void shares_subtract(Shares *from, const Shares *taken);
gboolean shares_cover(const Shares *room, const Shares *wanted);

gboolean may_use_node(const Model *model, const ModelJob *job, int node);
int most_nodes(const Model *model, const ModelJob *job);

/* The CPUs and memory that so many parts of a job take on a node. */
Share share_of_parts(const Model *model, const ModelJob *job, int node, int parts);

/* Calls `accept` with each placement within `room` until it returns TRUE, and returns whether it did.
 * Without `accept`, any placement will do. */
typedef gboolean (*Accept)(const Shares *placement, gpointer data);
gboolean find_placement(const Model *model, const ModelJob *job, const Shares *room, Accept accept,
                        gpointer data);

/* Whether the job could run on the empty cluster. */
gboolean can_ever_run(const Model *model, const ModelJob *job);

/* A result does not say how -n tasks were divided among nodes, nor which cores a job shares. */
gboolean is_known_exactly(const Outcome *outcome, int job);

/* Bounds on what a job that ran held. They are equal if it is known exactly. */
Shares least_held(const Outcome *outcome, int job);
Shares most_held(const Outcome *outcome, int job);
