/* What a job asks for, as the trace tells it and before any cluster's defaults apply. */
#pragma once

#include "base/names.h"

enum {
    MAX_GPU_TYPES = 4 /* in one request */
};

typedef struct {
    Name type; /* 0: any */
    gint32 count;
} GpuCount;

/* Resources of a whole job. Zero is unknown or none. */
typedef struct {
    gint64 mem_mb;
    gint32 nodes, cpus;
    GpuCount gpus[MAX_GPU_TYPES]; /* ends at the first count of 0 */
} Totals;

typedef enum {
    MEMORY_UNSTATED,
    MEMORY_PER_JOB,
    MEMORY_PER_NODE,
    MEMORY_PER_CPU,
    MEMORY_PER_GPU,
    MEMORY_WHOLE_NODE,
} MemoryScope;

typedef enum {
    GPUS_SPREAD_EVENLY, /* a total; how it was asked for is unknown */
    GPUS_PER_NODE,
    GPUS_PER_JOB, /* a total, in any split */
    GPUS_PER_TASK,
} GpuScope;

typedef enum {
    REQUEST_EXCLUSIVE = 1 << 0,
    REQUEST_EXCLUSIVE_USER = 1 << 1,
    REQUEST_OVERSUBSCRIBE = 1 << 2,
    REQUEST_WIDEST = 1 << 3,        /* takes as many nodes as it can get, as with -N 1-4 */
    REQUEST_ONE_THREAD = 1 << 4,    /* uses one thread of each core */
    REQUEST_CPUS_PER_TASK = 1 << 5, /* gave -c, which turns DefCpuPerGPU off */
    REQUEST_TYPE_OBSERVED = 1 << 6, /* its GPU type is the one it got, which it may not have asked for */
    REQUEST_FROM_TRES = 1 << 7,     /* its memory may be a default that Slurm filled in */
    REQUEST_PLAIN_CPUS = 1 << 8,    /* its CPUs are all that it needs, whatever DefCpuPerGPU says */
    REQUEST_MPS = 1 << 9,           /* its `shards` are mps */
    REQUEST_REQUEUE = 1 << 10,
    REQUEST_NO_REQUEUE = 1 << 11,
    REQUEST_INTERACTIVE = 1 << 12, /* by srun or salloc */
    REQUEST_HELD = 1 << 13,        /* by --hold or --begin, so its recorded Eligible stands */
    REQUEST_CONTIGUOUS = 1 << 14,
    REQUEST_NO_MEMORY = 1 << 15,       /* the trace shows that it asked for none */
    REQUEST_ENFORCE_BINDING = 1 << 16, /* its CPUs must be on the sockets of its GPUs */
    REQUEST_DISABLE_BINDING = 1 << 17,
    REQUEST_EXCLUSIVE_TOPO = 1 << 18, /* keeps other jobs off its base blocks */
    REQUEST_TIME_SLICED = 1 << 30,    /* a what-if gave it shards, so its neighbours slow it down */
} RequestFlags;

typedef enum {
    SEGMENTS_SPREAD = 1 << 0,       /* no two share a base block */
    SEGMENTS_CONSOLIDATED = 1 << 1, /* all lie in one block */
} SegmentRule;

/* Jobs that ask alike share one. It has no padding, so requests compare as bytes. */
typedef struct {
    Totals held; /* what it really got */
    gint64 mem_mb;
    MemoryScope mem_scope;
    RequestFlags flags;
    Name partitions; /* comma-separated */
    Name constraint, required_nodes, excluded_nodes;
    gint32 nodes_min, nodes_max; /* with a maximum of 0: as few as will do */
    gint32 cpus;                 /* in all */
    gint32 tasks;                /* if stated, its CPUs may be split unevenly over its nodes */
    gint32 task_cpus, node_tasks, gpu_cpus;
    GpuScope gpu_scope;
    GpuCount gpus[MAX_GPU_TYPES];
    GpuCount shards; /* of one GPU on each node */
    gint32 nice;
    gint32 array_throttle; /* 0 if there is none */
    Name dependency;       /* as given to --dependency */
    Name licenses;         /* "matlab:2,ansys:1", in lower case and always with counts */
    Name reservation;
    Name job_class;                 /* by which a table gives its speeds */
    gint32 switches, switch_wait_s; /* the most leaf switches, or 0, and how long it waits for so few */
    gint32 segment;                 /* nodes that are placed together in blocks, or 0 */
    SegmentRule segment_rule;
    gint32 gpu_milli;  /* the thousandths of its one GPU that it needs; 0 if it asks for whole GPUs */
    gint32 gpu_places; /* what it takes of the places on a GPU that a policy shares, if more than one */
} Request;

static inline gint64 count_gpus(const GpuCount gpus[MAX_GPU_TYPES])
{
    gint64 count = 0;
    for (int i = 0; i < MAX_GPU_TYPES; i++)
        count += gpus[i].count;
    return count;
}

static inline gboolean request_depends(const Request *request)
{
    return request->dependency != 0 || request->array_throttle > 0;
}

/* The request in totals, on its least number of nodes. */
Totals request_totals(const Request *request);

/* What the job held, filled in from its request where the trace does not say. */
Totals request_held(const Request *request);
