/* A shape: what a job needs in one partition of this cluster, with every default applied. */
#pragma once

#include "base/hash.h"
#include "engine/resources/layout.h"
#include "model/request.h"

/* How an amount may be spread over a job's nodes. */
typedef struct {
    gint32 total;
    gint32 node_min, node_max;
    gint32 step; /* each node's part is a multiple of this */
} Spread;

/* What it means to a job that cores are tied to GPUs: see sockets.h. */
typedef enum {
    BINDING_NONE,      /* none of its nodes has such ties */
    BINDING_ANY,       /* any cores will do */
    BINDING_PREFERRED, /* it prefers nodes that have its CPUs beside its GPUs */
    BINDING_ENFORCED,
} Binding;

/* Jobs that need the same share one. It has no padding, so shapes compare as bytes. */
typedef struct Shape {
    const Bitset *nodes;              /* those that could hold a part of it */
    const Bitset *allowed;            /* those that could if it needed no GPUs */
    const Bitset *required;           /* those that it must have, or NULL */
    const Topology *topology;         /* by which its nodes are chosen, or NULL */
    const Topology *exclusive_blocks; /* in which it keeps other jobs off its base blocks, or NULL */
    gint64 mem_mb;
    MemoryScope mem_scope; /* never MEMORY_PER_JOB */
    guint32 partition;
    gint32 nodes_min, nodes_max;
    gint32 nodes_needed; /* the fewest that can hold it */
    Spread cpus, gpus;
    gint32 gpu_step_cpus;                  /* CPUs that go with each step of GPUs */
    Name gpu_type;                         /* in the cluster's gpu_types; 0: any */
    GpuCount more_gpus[MAX_GPU_TYPES - 1]; /* on each node, of other types */
    guint32 rows;                          /* of CPUs; above 1 it shares cores */
    Name user;                             /* only where some jobs keep other users off their nodes */
    GpuCount shards;                       /* of one GPU on each node */
    Name licenses;
    gint32 switches, switch_wait_s; /* the most leaf switches, or 0, and how long it waits for so few */
    gint32 segment;                 /* its nodes in each segment, or 0 if it is in one piece */
    guint8 segment_rule;
    guint8 confined;     /* its topology rules out some sets of its nodes */
    guint16 first_fit;   /* it takes the first node that can hold it */
    guint32 reservation; /* 1 + the index of the one that it runs in, or 0 */
    guint16 tallies[2];  /* the counters that its CPUs also come from, or 0 */
    guint8 mps;          /* its shards are of mps */
    guint8 binding;      /* a Binding */
    guint8 contiguous;
    guint8 exclusive, exclusive_user;
    guint8 widest;      /* takes as many nodes as it can get */
    guint8 one_thread;  /* uses one thread of each core */
    guint8 no_best_fit; /* all nodes that can hold it fit equally well */
    guint8 least_loaded;
    guint8 simple;     /* it takes set amounts of each node, and one counter tells each of them */
    guint8 gpu_places; /* that it takes on each GPU, of the policy's jobs per GPU, if more than one */
    guint16 lane_bin;  /* the first of the bins that its GPUs also come from, or 0 */

    /* These are not compared. */
    guint32 index; /* among the simulation's shapes */
    guint32 zone;
    guint32 first_word, end_word;     /* of `nodes`; the others are empty */
    const struct Shape *least;        /* of its class: see shape-classes.h */
    const struct Shape *any_switches; /* what it becomes after waiting for its switches, or NULL */
} Shape;

/* For GHashTable. */
static inline guint shape_hash(gconstpointer shape)
{
    return hash_words(shape, offsetof(Shape, index));
}

static inline gboolean shape_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, offsetof(Shape, index)) == 0;
}

/* The GPUs that it asks for on its fewest nodes: all, or those of one type. */
static inline gint64 shape_count_gpus(const Shape *shape, Name type)
{
    gint64 count = type == 0 || type == shape->gpu_type ? shape->gpus.total : 0;
    for (int i = 0; i < MAX_GPU_TYPES - 1; i++)
        if (type == 0 || type == shape->more_gpus[i].type)
            count += (gint64)shape->more_gpus[i].count * shape->nodes_min;
    return count;
}

static inline gboolean shape_takes_set_amounts(const Shape *shape)
{
    return shape->cpus.node_min == shape->cpus.node_max && shape->gpus.node_min == shape->gpus.node_max;
}

/* Whether it can fail for its topology although the offers add up. */
static inline gboolean shape_is_confined(const Shape *shape)
{
    return shape->confined || shape->switches > 0;
}

static inline const Shape *shape_without_switches(const Shape *shape)
{
    return shape->any_switches != NULL ? shape->any_switches : shape;
}

/* Whether it needs a set number of nodes and the same of each, and any of its nodes will do. */
static inline gboolean shape_is_uniform(const Shape *shape)
{
    return shape->nodes_min == shape->nodes_max && shape_takes_set_amounts(shape) &&
           shape->required == NULL && !shape->contiguous && !shape_is_confined(shape);
}

/* Whether choose_nodes() finds nodes for it whenever some of the offers would do. */
static inline gboolean shape_search_is_exact(const Shape *shape)
{
    if (shape_is_confined(shape))
        return shape_takes_set_amounts(shape) && shape->required == NULL && shape->switches == 0 &&
               shape->segment <= shape->topology->base_size;
    return !shape->contiguous &&
           (shape->cpus.node_min == shape->cpus.node_max || shape->gpus.node_min == shape->gpus.node_max);
}

/* Whether it is uniform, and has no choice among the GPUs, sockets or rows of CPUs of a node. */
static inline gboolean shape_is_regular(const Shape *shape)
{
    return shape_is_uniform(shape) &&
           (shape->simple || (shape->rows == 1 && shape->shards.count == 0 &&
                              shape_count_gpus(shape, 0) == 0 && shape->binding == BINDING_NONE));
}

/* Whether a job may not start on a node where another is. One that shares cores cannot start beside one
 * that does not, though the reverse is allowed. */
static inline gboolean shapes_clash(const Shape *starting, const Shape *present)
{
    return (starting->rows > 1 && present->rows == 1) ||
           ((starting->exclusive_user || present->exclusive_user) && starting->user != present->user);
}
