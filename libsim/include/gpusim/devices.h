/* What a policy sees of GPUs, and its say in where a job is placed.
 *
 * Nodes are told by number, as in GpusimNodeInfo, jobs as in GpusimJobInfo, and a node's GPUs by their index
 * from 0. A MIG instance is a GPU. */
#pragma once

#include <gpusim/pass.h>

G_BEGIN_DECLS

/* A GPU as it is now. Its type belongs to the cluster. */
typedef struct {
    gsize size;
    gint64 node, index;
    const char *type; /* empty if it has none */
    gint64 mem_mb;  /* as `GPUs=TYPE Memory=` states it, or else the least that its model has; 0 if unknown */
    gint64 tenants; /* how many jobs hold it or a share of it */
} GpusimGpuInfo;

/* Returns FALSE past the node's last GPU, and past the last node. */
GPUSIM_API gboolean gpusim_pass_get_gpu(const GpusimPass *pass, gsize node, gsize index, GpusimGpuInfo *info);

/* Writes the numbers of a GPU's first `most` tenants to `jobs`, in the order of their planned ends, and
 * returns how many it wrote. */
GPUSIM_API gsize gpusim_pass_list_tenants(const GpusimPass *pass, gsize node, gsize index, gint64 *jobs,
                                          gsize most);

/* How fast a job would run if it had a GPU to itself: at 2, it takes half of its run time in the trace. This
 * is its speed on that type, from the trace or a table, times any that a what-if gives the GPU. It is 0 if
 * the job cannot run on that type, and if there is no such job or GPU. */
GPUSIM_API double gpusim_pass_get_speed(const GpusimPass *pass, gint64 job, gsize node, gsize index);

/* As gpusim_pass_reserve(), choosing only among `nodes`, which are as for gpusim_pass_try_start_on(). The
 * reservation does not move. Of a node's GPUs that are alike, it holds a number and not particular ones. */
GPUSIM_API gint64 gpusim_pass_reserve_on(GpusimPass *pass, const GpusimJob *job, const char *nodes);

/* What a placement takes of one node. */
typedef struct {
    gsize size;
    gint64 node;
    gint64 cpus, mem_mb, gpus;
    const gint64 *gpu_indices;   /* `gpus` of them; in a reservation, they stand for any that are alike */
    gint64 free_cpus, free_gpus; /* that no other job holds or has reserved while this one would run */
} GpusimPart;

/* A way to place a job, for a policy's `rank_placement` callback to judge.
 *
 * The first one proposed is the engine's own choice, which follows `rank_node`. For a job on one node, every
 * node with room follows, once for each kind of GPU there and for each GPU that jobs may share. For a larger
 * job, each run of neighbours among the nodes with room follows; and then all this again for each type of GPU
 * alone. A policy that wants yet another placement names it to gpusim_pass_try_start_on().
 *
 * The callback may be asked about the same placement several times, or not at all where the answer could
 * change nothing. It must therefore leave the policy's state as it was. */
typedef struct {
    gsize size;
    gint64 start;     /* now, or later for a reservation */
    double speed;     /* of the job on the slowest of these GPUs; 1 without any */
    double top_speed; /* on the fastest GPU that it could ever get */
    gint64 nodes;
    const GpusimPart *const *parts; /* `nodes` of them, in order of node */
} GpusimPlacement;

/* The rank of a placement that the job must not get. */
#define GPUSIM_REFUSE (-G_MAXDOUBLE)

/* Returns GPUSIM_REFUSE, and sees to it that there is a pass at `time` even if nothing else happens. */
GPUSIM_API double gpusim_placement_refuse_until(const GpusimPlacement *placement, gint64 time);

G_END_DECLS
