/* A cluster: nodes, partitions and settings. It is read-only once loaded, so threads may share it. */
#pragma once

#include <gpusim/trace.h>

G_BEGIN_DECLS

typedef struct GpusimCluster GpusimCluster;

/* Builds a cluster from `paths` with `changes`, lines in slurm.conf's syntax, merged over them. Both are
 * NULL-terminated and may be NULL. A path is a slurm.conf, a YAML file, the output of scontrol, sinfo,
 * sacctmgr or sshare, Torque's nodes file, a maui.cfg, a table of speeds, or a folder of those. Their times
 * are in the zone that `trace` was read in. If nothing describes a node, the nodes are inferred from `trace`,
 * which may otherwise be NULL and is not kept. The caller frees the result. */
GPUSIM_API GpusimCluster *gpusim_cluster_load(const char *const *paths, const char *const *changes,
                                              const GpusimTrace *trace, GError **error);
GPUSIM_API void gpusim_cluster_free(GpusimCluster *cluster);

/* The same without the lines of an earlier calibration. A folder's fitted file is not read. */
GPUSIM_API GpusimCluster *gpusim_cluster_load_unfitted(const char *const *paths, const char *const *changes,
                                                       const GpusimTrace *trace, GError **error);

/* Loads the configuration of `base` again with a change, for a scenario to be compared with it.
 *
 * One file in `paths` replaces the base's file of that name, or else its main file, so that a new slurm.conf
 * keeps the site's QOS and accounts. A YAML file without nodes is laid over the base's files. A folder, or
 * several paths, replace them all. `lines` are merged after the base's own, and messages name them by
 * `option`, such as "--try". Those three may be NULL. It fails if the base was read from a pipe.
 * The base's fitted lines stay unless `paths` bring others, and yield to what those files state anew.
 * The caller frees the result, which does not depend on `base`. */
GPUSIM_API GpusimCluster *gpusim_cluster_overlay(const GpusimCluster *base, const char *const *paths,
                                                 const char *const *lines, const char *option,
                                                 const GpusimTrace *trace, GError **error);

/* A trace may hold the jobs of several clusters, as that of sacct -L does. This then sets `name` to the one
 * that the cluster's ClusterName names, with which to load the trace again, and fails if there is none. Else,
 * and if the cluster was inferred and has no name, it sets NULL. The name belongs to the trace. */
GPUSIM_API gboolean gpusim_cluster_pick_jobs(const GpusimCluster *cluster, const GpusimTrace *trace,
                                             const char **name, GError **error);

/* The paths of the files that stand for a folder, the main one first, so that one of them can be exchanged.
 * The caller frees the result with g_strfreev(). */
GPUSIM_API char **gpusim_cluster_list_files(const char *folder);

typedef struct {
    gsize size;
    gboolean inferred; /* whether it was guessed from a trace */
    gint64 nodes;
    gint64 cpus;
    gint64 mem_mb;
    gint64 gpus; /* a MIG instance counts as one */
    gint64 partitions;
    gboolean from_slurm_conf; /* whether it has Slurm's settings, as from slurm.conf */
    gboolean from_maui_cfg;   /* whether it has Maui's */
    gint64 overtime_s;        /* its longest OverTimeLimit; may be GPUSIM_UNLIMITED */
} GpusimClusterInfo;

GPUSIM_API void gpusim_cluster_get_info(const GpusimCluster *cluster, GpusimClusterInfo *info);

/* The name of a node, from 0 until NULL, and in `gpus` how many GPUs it has. */
GPUSIM_API const char *gpusim_cluster_get_node(const GpusimCluster *cluster, gsize index, gint64 *gpus);

/* The type of a node's GPU, such as "a100". It is empty if the GPU has no type or does not exist. */
GPUSIM_API const char *gpusim_cluster_get_gpu_type(const GpusimCluster *cluster, const char *node,
                                                   gint64 index);

/* The nodes and partitions as slurm.conf lines. The caller frees the result with g_strfreev(). */
GPUSIM_API char **gpusim_cluster_describe(const GpusimCluster *cluster);

/* All that a replay uses of the cluster, as YAML that gpusim_cluster_load() reads back to the same schedule.
 * It names no file that was read, and each entry has a line of its own, so two texts can be compared.
 * The caller frees the result with g_free(). */
GPUSIM_API char *gpusim_cluster_to_yaml(const GpusimCluster *cluster);

/* What loading assumed, and the settings that are not modelled, as NULL-terminated sentences. */
GPUSIM_API const char *const *gpusim_cluster_get_warnings(const GpusimCluster *cluster);
GPUSIM_API const GpusimDiagnostic *const *gpusim_cluster_get_diagnostics(const GpusimCluster *cluster);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimCluster, gpusim_cluster_free)

G_END_DECLS
