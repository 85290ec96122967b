/* What today's replay shows about the workload. Remedies take their values from it. */
#pragma once

#include "analysis/advice/bottleneck.h"

typedef struct {
    double waited_s;
    gboolean has_gpu_jobs, has_card_jobs, has_slice_jobs; /* the last two: for whole GPUs, for MIG slices */
    double guest_cpu_s, guest_mem_s; /* what its jobs without GPUs held on nodes with GPUs */
    gint64 widest_cpus;              /* the most CPUs that a job without GPUs held on one node */
    gint64 longest_unstated_s;       /* the longest run of a job that states no time limit */
} PartitionUse;

/* The user who had the most work waiting. */
typedef struct {
    const char *user, *qos; /* empty if there is none */
    double share;           /* of all waiting work */
    gboolean wants_gpus;    /* the amounts below are GPUs if so, else CPUs */
    gint64 peak;            /* the most that the user held at once */
    gint64 largest_job, largest_job_in_qos;
} HeavyUser;

typedef struct {
    PartitionUse *partitions;
    guint partition_count;
    double *type_waited_s; /* by the cluster's GPU types, of the jobs that asked for one */
    guint type_count;
    const char *only_qos; /* of all GPU jobs; NULL if they have several */
    HeavyUser heavy;
    gboolean is_flooded; /* whether that user has far more waiting work than any other, who wait too */
    double gpu_cpus, gpu_mem_mb; /* what jobs hold beside each GPU, on average */
    double mean_run_s;
    gint64 longest_limit_s;                   /* of those that are finite */
    gboolean knows_gpu_use, knows_gpu_memory; /* of any job */
    Bottleneck bottleneck;
} Profile;

/* Its text belongs to the schedule's trace. */
void profile_init(Profile *profile, const GpusimSchedule *schedule);
void profile_clear(Profile *profile);

/* Whether a GPU type is a MIG profile, such as 1g.10gb. */
gboolean is_slice(const char *gpu_type);
