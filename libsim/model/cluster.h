/* Nodes and partitions, with the settings that apply to each. */
#pragma once

#include "base/bitset.h"
#include "base/diagnostics.h"
#include "base/names.h"
#include "model/release.h"
#include "model/rules.h"
#include "model/source.h"
#include "model/topology.h"

#include <gpusim/cluster.h>

enum {
    MAX_NODES = 1 << 18,
    MAX_PARTITIONS = 4096,
    MAX_NODE_GPUS = 4096,
    MAX_NODE_MEM_MB = 1 << 30,
    MAX_JOBS_PER_CORE = 64,
};

/* Devices of one type with consecutive indices. A MIG instance is a device. */
typedef struct {
    Name type; /* in the cluster's gpu_types; 0 if it has none */
    gint32 count;

    /* What-ifs set the rest. */
    double speed;     /* of jobs here, against their recorded speed; 0 if it is that */
    gint64 mem_mb;    /* of one device; 0 if it was not stated */
    guint divided_by; /* 1 + the index of the what-if that split or shared it, or 0 */
    gboolean by_name; /* only a job that names its type gets one */
} GpuGroup;

/* Whether a job that asks for a type, or for any with 0, may have these devices. */
static inline gboolean group_suits(const GpuGroup *group, Name type)
{
    return type != 0 ? group->type == type : !group->by_name;
}

typedef struct {
    const char *name;
    const char *features; /* comma-separated */
    gint32 cpus;
    gint32 sockets, threads;           /* threads: CPUs per core */
    gint32 mem_mb;                     /* 0 if unknown */
    gint32 system_cpus, system_mem_mb; /* the part of those that jobs never get */
    gint64 weight;
    gint32 gpus;
    guint group_count;
    GpuGroup *groups;        /* in order of device index */
    gint32 *gpu_sockets;     /* the socket of each device, from Cores= in gres.conf; or NULL */
    gint32 restricted_cores; /* for each GPU, which only its holder may use */
    gint32 shards, mps;      /* the most that a GPU has; at most one of them is above 0 */
    gint32 *gpu_parts;       /* those of each device, if they differ; or NULL */
    gboolean down;
    gboolean is_cloud; /* it is off until a job needs it */
    PowerTimes power;  /* its own: see node_power_times() */
} Node;

/* The shards or mps of one GPU. */
static inline gint32 node_gpu_parts(const Node *node, gint32 device)
{
    return node->gpu_parts != NULL ? node->gpu_parts[device] : node->shards + node->mps;
}

static inline gint64 node_count_parts(const Node *node)
{
    gint64 count = 0;
    for (gint32 device = 0; device < node->gpus; device++)
        count += node_gpu_parts(node, device);
    return count;
}

/* The smallest piece of a node that a job can be given. */
typedef enum {
    UNIT_CPU, /* a core, of which only the CPUs asked for are charged */
    UNIT_CORE,
    UNIT_SOCKET,
    UNIT_NODE,
} CpuUnit;

typedef enum {
    SHARE_NO,
    SHARE_YES, /* cores, among jobs that ask for it */
    SHARE_FORCE,
    SHARE_EXCLUSIVE,
} OverSubscribe;

/* An amount of memory per node or per CPU; 0 is none. */
typedef struct {
    gint64 mb;
    gboolean per_cpu;
} MemoryRule;

/* Comma-separated names; NULL where there is no list. */
typedef struct {
    const char *allow, *deny;
} AccessList;

typedef struct {
    const char *name;
    Bitset *nodes;
    gboolean up;
    gint64 tier;
    gint64 default_limit_s; /* 0 if there is none */
    gint64 max_limit_s;
    gboolean has_new_limit; /* a change set one of those two, so jobs that rely on it may be cut off */
    gint64 min_nodes, max_nodes;
    MemoryRule default_mem, max_mem;
    gint64 default_gpu_mem_mb, default_gpu_cpus;
    OverSubscribe oversubscribe;
    gint32 jobs_per_core;
    gboolean exclusive_user, exclusive_topo, least_loaded;
    const Topology *topology;
    AccessList accounts, qos;
    gboolean root_only, needs_reservation;
    gint64 job_factor;
    gint64 max_node_cpus; /* 0 if there is no cap */
    int own_qos;          /* an index into the cluster's QOS, or -1 */
    GArray *billing;      /* of TresAmount: weights, memory's per MiB. Empty: CPUs alone */
    PreemptMode preempt_mode;
    gint64 grace_s;
    PowerTimes power;
} Partition;

struct GpusimCluster {
    ClusterSource *source;
    Node *nodes; /* in natural order of name, as in Slurm */
    guint node_count;
    Partition *partitions;
    guint partition_count;
    guint default_partition;
    gboolean has_default_partition; /* if not, `default_partition` is the first */
    gboolean takes_any_partition;   /* none was configured, so one of all nodes takes every job */
    gboolean inferred;

    Release release;                                 /* that its files name, or else those of its baseline */
    gboolean lacks_select_type, lacks_priority_type; /* in its slurm.conf, so the release's defaults hold */
    gint64 overtime_s;                               /* the longest OverTimeLimit */
    gint32 epilog_s;                                 /* from a job's end until what it held is free */
    CpuUnit cpu_unit;
    gboolean tracks_memory;
    gboolean one_task_per_core;
    gboolean enforces_binding; /* of every job's CPUs to the sockets of its GPUs */

    GPtrArray *topologies;         /* of Topology; the first is the default */
    gboolean topology_is_optional; /* a tree counts only for jobs with --switches */
    gint64 max_switch_wait_s;

    PriorityRules priority;
    MauiRules *maui;                   /* in place of `priority`, or NULL */
    guint64 audiences[MOST_AUDIENCES]; /* the sets of guest lists that a job can be on; the first is empty */
    guint audience_count;              /* 0 without standing reservations */
    PreemptRules preemption;
    SharingRules sharing;
    PowerRules power;
    Accounting accounting;
    GArray *reservations; /* of Reservation */
    GArray *outages;      /* of Outage */
    GArray *licenses;     /* of TresAmount */
    GHashTable *settings; /* the text of each global setting by its proper name, for policies */
    /* Sets of settings as written, such as "PartitionName=gpu RootOnly=YES": those that the model leaves out,
     * and those that can matter even where a replay stays the same. */
    GHashTable *unmodelled, *approximated;
    gboolean from_slurm_conf;
    GPtrArray *what_ifs;  /* of WhatIf; NULL if there are none. The hardware shows them already */
    char **what_if_lines; /* the same as they were written, until NULL */
    char *as_yaml;        /* with what-ifs: those lines, and the cluster as it was before them */

    double other_type_speed; /* of a job on a type of GPU other than its own; 0 if it is unchanged */

    /* What this cluster is a change of. Each is a counted reference, or NULL. */
    GpusimCluster *baseline;  /* the scenario that it is compared with */
    GpusimCluster *unchanged; /* what its files describe: hardware, rules and accounts only */
    gint references;

    Names *gpu_types;
    GHashTable *node_index;
    GStringChunk *text;
    Warnings *warnings;
    Warnings *omissions; /* keys that Slurm needs and an excerpt of slurm.conf lacks */
};

GpusimCluster *cluster_new(void);

/* Keeps the cluster until one more gpusim_cluster_free(). */
GpusimCluster *cluster_ref(const GpusimCluster *cluster);

/* The first of a line of baselines, which may be the cluster itself. */
const GpusimCluster *cluster_baseline(const GpusimCluster *cluster);

/* The cluster on which the trace is taken to have been recorded: the baseline's files, with no changes. */
const GpusimCluster *cluster_site(const GpusimCluster *cluster);

/* A copy with the defaults of a release that was named, or NULL if they change nothing. It shares all that
 * `cluster` points to, and is freed with g_free(). */
GpusimCluster *cluster_with_defaults(const GpusimCluster *cluster, ReleaseChoice release);

/* The text of a global setting, or "". */
const char *cluster_setting(const GpusimCluster *cluster, const char *key);

/* Indices by name, or -1. */
int cluster_find_node(const GpusimCluster *cluster, const char *name);
int cluster_find_partition(const GpusimCluster *cluster, const char *name);

/* Whatever its case, since sacct prints types in lower case. 0 if no node has it. */
Name cluster_find_gpu_type(const GpusimCluster *cluster, const char *type);

/* The node's GPUs of a type; of all types, for 0. */
gint32 node_count_gpus(const Node *node, Name type);

const GpuGroup *node_gpu_group(const Node *node, guint32 device);
Name node_gpu_type(const Node *node, guint32 device);

/* The part of an ordered array of Device that is on one node. */
const Device *devices_on(const GArray *devices, guint node, guint *count);

/* Appends a set of nodes as a host list. */
void cluster_append_nodes(const GpusimCluster *cluster, const Bitset *nodes, GString *out);
