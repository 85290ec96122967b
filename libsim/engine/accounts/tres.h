/* How much of a counted resource a job has, for limits, billing and priority. */
#pragma once

#include "engine/resources/shape.h"
#include "model/schedule.h"

typedef struct {
    enum {
        TRES_NONE, /* one that no job has, or that accounting does not track */
        TRES_JOB,  /* each job has one */
        TRES_CPU,
        TRES_MEMORY,
        TRES_NODE,
        TRES_BILLING,
        TRES_GPU,
        TRES_SHARD,
        TRES_MPS,
        TRES_LICENSE,
    } kind;
    Name gpu_type;
    const char *license;
} Tres;

/* A job as it asks to be, or as it was placed. */
typedef struct {
    const GpusimSchedule *schedule;
    const Shape *shape;
    const Run *run; /* once it has its devices; else NULL */
    gint64 nodes, cpus, mem_mb, gpus;
} JobSize;

/* An empty name counts jobs. */
Tres tres_named(const GpusimCluster *cluster, const char *name);

gboolean tres_equal(Tres a, Tres b);

JobSize size_of_shape(const GpusimSchedule *schedule, const Shape *shape);
JobSize size_of_totals(const GpusimSchedule *schedule, const Shape *shape, const Totals *totals);
JobSize size_of_run(const GpusimSchedule *schedule, const Shape *shape, const Run *run);

typedef struct {
    Tres tres;
    double weight;
} TresWeight;

/* From an array of TresAmount to one of TresWeight. */
GArray *resolve_weights(const GpusimCluster *cluster, const GArray *amounts);

/* `billing` are the TresWeights of the job's partition. */
double tres_amount(Tres tres, const JobSize *size, const GArray *billing);
double billing_rate(const JobSize *size, const GArray *billing);

/* How much of it a partition has. */
double tres_in_partition(Tres tres, const GpusimCluster *cluster, guint partition, const GArray *billing);

/* How much the cluster has. Each node is billed as in its dearest partition; `billings` has their weights. */
double tres_in_cluster(Tres tres, const GpusimCluster *cluster, const GPtrArray *billings);
