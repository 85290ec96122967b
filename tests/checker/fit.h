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

/* Whether the network lets the job have these nodes together. */
gboolean may_use_together(const Model *model, const ModelJob *job, NodeSet nodes);

/* The CPUs and memory that so many parts of a job take on a node. */
Share share_of_parts(const Model *model, const ModelJob *job, int node, int parts);

/* Calls `accept` with each placement within `room` until it returns TRUE, and returns whether it did.
 * Without `accept`, any placement will do. */
typedef gboolean (*Accept)(const Shares *placement, gpointer data);
gboolean find_placement(const Model *model, const ModelJob *job, const Shares *room, Accept accept,
                        gpointer data);

/* Whether the job could run on the empty cluster. */
gboolean can_ever_run(const Model *model, const ModelJob *job);

/* Whether the schedule tells all that an instant's pass saw. It does not say how -n tasks were divided among
 * nodes, which cores are shared, or in which pass jobs started if one of no length called for a second. */
gboolean is_pass_known(const Outcome *outcome, int time);

/* Bounds on what a job that ran held. They differ only for -n tasks on several nodes. */
Shares least_held(const Outcome *outcome, int job);
Shares most_held(const Outcome *outcome, int job);

/* What is surely free for a job beside others. One that shares cores may not join one that does not. */
Shares room_beside(const Outcome *outcome, const ModelJob *job, const JobSet *present);
