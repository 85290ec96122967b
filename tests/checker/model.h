/* The checker's own idea of a cluster and its jobs. The library sees it only as text. */
#pragma once

#include <glib.h>

enum {
    MAX_NODES = 24,
    FEW_NODES = 6,
    MAX_PARTITIONS = 3,
    MAX_DEVICES = 6,
    MAX_JOBS = 144,
    FEW_JOBS = 48,
    GPU_TYPES = 2,
    ANY_TYPE = -1,
    NONE = -1,
};

/* Bit n stands for node n. */
typedef guint NodeSet;

typedef struct {
    int cpus, threads, mem_mb, weight;
    int gpus[GPU_TYPES]; /* devices are numbered through the types in order */
    gboolean is_fast;    /* has the feature "fast" */
} ModelNode;

typedef enum {
    CORES_OWNED,
    CORES_SHARED_ON_REQUEST,
    CORES_ALWAYS_SHARED,
} CoreSharing;

typedef struct {
    NodeSet nodes;
    int tier, max_nodes, max_limit_s, default_limit_s, default_cpu_mem_mb;
    CoreSharing sharing;
} ModelPartition;

typedef enum {
    MEM_DEFAULT,
    MEM_PER_NODE,
    MEM_PER_CPU,
    MEM_PER_GPU,
} MemKind;

/* A job is a number of parts, of which each of its nodes holds at least one. A part is a task under -n, a
 * GPU under --gpus, and otherwise a node. */
typedef struct {
    int partition, priority;
    gboolean lists_next_partition; /* as well as its own; the first follows the last */
    int submit, eligible, cancel;  /* `cancel` is NONE unless it was cancelled while pending */
    int run_s, stated_limit_s;     /* the limit is NONE if the partition decides */
    int nodes;                     /* 0 if any number will do */
    int segment;                   /* its nodes in each, or 0 */
    int parts;
    int node_cpus, part_cpus, node_gpus, part_gpus;
    int gpu_type;
    MemKind mem_kind;
    int mem_mb;
    gboolean exclusive, oversubscribe, needs_fast;
    int required_node, excluded_node; /* or NONE */
} ModelJob;

/* Each leaf switch or base block has the next two nodes. */
typedef enum {
    NETWORK_FLAT,
    NETWORK_ONE_TREE,
    NETWORK_TREES_OF_FOUR, /* nodes, with no switch above them */
    NETWORK_BLOCKS_OF_TWO,
    NETWORK_BLOCKS_OF_TWO_AND_FOUR,
} Network;

/* Jobs are numbered by their place in `jobs`. */
typedef struct {
    guint32 seed;
    int node_count, partition_count, job_count, jobs_per_core;
    gboolean sharing_is_new; /* OverSubscribe is a change to the site, so run times do not hold its cost */
    Network network;
    ModelNode nodes[MAX_NODES];
    ModelPartition partitions[MAX_PARTITIONS];
    ModelJob jobs[MAX_JOBS];
} Model;

typedef enum {
    WITH_SPLITS = 1 << 0,       /* -n and --gpus, which the scheduler divides among nodes */
    WITH_SHARED_CORES = 1 << 1, /* OverSubscribe */
    WITH_ODD_LENGTHS = 1 << 2,  /* jobs of no length, and jobs that outlast their limit */
    WITH_ONE_NODE = 1 << 3,     /* one node with one type of GPU, so that placement leaves no choice */
    WITH_MANY_NODES = 1 << 4,   /* more than a plan needs to look at */
    WITH_PARTITION_LISTS = 1 << 5,
    WITH_NEW_SHARING = 1 << 6, /* only with one node, where each job's CPUs on a node are known */
    WITH_TOPOLOGY = 1 << 8,
} Traits;

void model_draw(Model *model, guint32 seed, Traits traits);

/* The caller frees the text. */
char *model_write_conf(const Model *model);
char *model_write_changes(const Model *model);
char *model_write_trace(const Model *model);

static inline gboolean has_node(NodeSet set, int node)
{
    return (set >> node & 1) != 0;
}

static inline int count_nodes(NodeSet set)
{
    return __builtin_popcount(set);
}

static inline const ModelPartition *partition_of(const Model *model, const ModelJob *job)
{
    return &model->partitions[job->partition];
}

static inline int next_partition(const Model *model, const ModelJob *job)
{
    return (job->partition + 1) % model->partition_count;
}

static inline int limit_of(const Model *model, const ModelJob *job)
{
    return job->stated_limit_s != NONE ? job->stated_limit_s : partition_of(model, job)->default_limit_s;
}

/* How long it would run alone if nobody cancelled it. */
static inline int work_of(const Model *model, const ModelJob *job)
{
    return job->cancel != NONE ? limit_of(model, job) : job->run_s;
}

static inline gboolean are_rivals(const Model *model, const ModelJob *a, const ModelJob *b)
{
    return (partition_of(model, a)->nodes & partition_of(model, b)->nodes) != 0;
}

static inline gboolean shares_cores(const Model *model, const ModelJob *job)
{
    CoreSharing sharing = partition_of(model, job)->sharing;
    return !job->exclusive &&
           (sharing == CORES_ALWAYS_SHARED || (sharing == CORES_SHARED_ON_REQUEST && job->oversubscribe));
}
