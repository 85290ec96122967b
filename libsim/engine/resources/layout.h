/* A node's resources as a short vector of counters: memory, rows of CPUs, bins of GPUs, and tallies.
 *
 * What is free, what a job takes and what a plan foresees are all such vectors. A node has one row of CPUs
 * unless OverSubscribe lets jobs share cores. A bin is a run of interchangeable GPUs, or one GPU where
 * GPUs are shared. A tally counts again some of the CPUs, such as those of one socket or those that the jobs
 * of a partition with a cap may have.
 *
 * The jobs of a reservation that holds part of a node are counted in a lane: a tally of their CPUs and, where
 * GPUs are reserved, a second set of bins. Reservations that share a node at one time have different lanes.
 */
#pragma once

#include "model/cluster.h"

typedef gint32 Amount;

enum {
    MEMORY = 0,
    FIRST_ROW = 1,
    MAX_BINS = 256,
    MAX_TALLIES = 64,
    MAX_LANES = 4,
    MAX_SOCKETS = 16,
    MAX_WIDTH = 4 + MAX_JOBS_PER_CORE + (1 + MAX_LANES) * MAX_BINS + MAX_SOCKETS + 4 + MAX_TALLIES,
};

typedef struct {
    Name type;
    gint32 first_device, devices;
    Amount capacity;
    Amount unit;      /* what a job takes for each whole GPU */
    gboolean by_name; /* only a job that names its type gets one */
    guint socket;
} Bin;

typedef struct {
    Amount cpus, mem_mb;  /* that jobs can have; no memory means that it is not checked */
    gint32 threads;       /* CPUs in a core */
    gint32 unit;          /* CPUs that are handed out together */
    Amount restricted;    /* CPUs that only the holder of a GPU may have, for each GPU */
    gboolean has_sockets; /* its GPUs are tied to them */
    gint64 weight;
    guint bin_count;
    const Bin *bins;
    gsize first_device; /* in a numbering of all the cluster's GPUs */
} NodeLayout;

typedef struct {
    const GpusimCluster *cluster;
    guint node_count;
    guint rows, first_bin, first_tally, tally_count, width;
    guint lane_count, lane_bins;      /* `lane_bins` is 0 unless GPUs are reserved */
    guint8 *lanes;                    /* of each reservation */
    guint first_socket, socket_count; /* tallies; there are none unless a node has its GPUs on sockets */
    guint unrestricted_tally;         /* the CPUs that RestrictedCoresPerGPU leaves to all, or 0 */
    guint *partition_tallies;         /* 0 where there is none */
    guint audience_tally; /* the first of the last ones: those of the audiences of standing reservations */
    guint jobs_per_gpu;
    gboolean has_weights; /* that differ from node to node */
    gsize device_count;
    NodeLayout *nodes;
    Amount *capacity; /* a vector for each node */
    Bin *bins;
    gboolean is_copy; /* then only `nodes` is its own */
} Layout;

gboolean layout_init(Layout *layout, const GpusimCluster *cluster, guint rows, guint jobs_per_gpu,
                     GError **error);
void layout_copy(Layout *copy, const Layout *layout);
void layout_clear(Layout *layout);

static inline const Amount *layout_capacity(const Layout *layout, guint node)
{
    return layout->capacity + (gsize)node * layout->width;
}

static inline guint lane_tally(const Layout *layout, guint lane)
{
    return layout->first_tally + lane;
}

static inline guint lane_first_bin(const Layout *layout, guint lane)
{
    return layout->first_bin + (1 + lane) * layout->lane_bins;
}

/* A vector's width is a multiple of four, so that these work on four counters at a time. */
typedef Amount Quad __attribute__((vector_size(4 * sizeof(Amount)), aligned(sizeof(Amount)), may_alias));

static inline void amounts_copy(Amount *to, const Amount *from, guint width)
{
    *(Quad *)to = *(const Quad *)from;
    for (guint i = 4; i < width; i += 4)
        *(Quad *)(to + i) = *(const Quad *)(from + i);
}

static inline void amounts_add(Amount *to, const Amount *from, guint width)
{
    *(Quad *)to += *(const Quad *)from;
    for (guint i = 4; i < width; i += 4)
        *(Quad *)(to + i) += *(const Quad *)(from + i);
}

static inline void amounts_subtract(Amount *to, const Amount *from, guint width)
{
    *(Quad *)to -= *(const Quad *)from;
    for (guint i = 4; i < width; i += 4)
        *(Quad *)(to + i) -= *(const Quad *)(from + i);
}

static inline void amounts_negate(Amount *amounts, guint width)
{
    for (guint i = 0; i < width; i += 4)
        *(Quad *)(amounts + i) = -*(Quad *)(amounts + i);
}

static inline void amounts_lower_to(Amount *to, const Amount *from, guint width)
{
    for (guint i = 0; i < width; i += 4) {
        Quad lower = *(const Quad *)(from + i) < *(Quad *)(to + i);
        *(Quad *)(to + i) = (*(const Quad *)(from + i) & lower) | (*(Quad *)(to + i) & ~lower);
    }
}

/* Leaves a node no room for any job. */
static inline void take_all_cpus(const Layout *layout, Amount *room)
{
    memset(room + FIRST_ROW, 0, layout->rows * sizeof *room);
}

/* The CPUs that no job uses. */
static inline Amount idle_cpus(const Layout *layout, const Amount *room)
{
    Amount idle = room[FIRST_ROW];
    for (guint row = 1; row < layout->rows; row++)
        idle = MIN(idle, room[FIRST_ROW + row]);
    return idle;
}

/* The CPUs that a job can get if it shares cores in the first `rows` rows. */
static inline Amount shareable_cpus(const Amount *room, guint rows)
{
    Amount most = room[FIRST_ROW];
    for (guint row = 1; row < rows; row++)
        most = MAX(most, room[FIRST_ROW + row]);
    return most;
}

static inline gint32 whole_gpus_in(const Bin *bin, Amount room)
{
    return bin->unit == 1 ? MIN(bin->devices, room) : room >= bin->unit;
}

/* The GPUs of a type, or of any for 0, that one job can get. */
static inline gint32 available_gpus(const Layout *layout, const NodeLayout *node, const Amount *room,
                                    Name type)
{
    gint32 count = 0;
    for (guint i = 0; i < node->bin_count; i++)
        if (type == 0 || node->bins[i].type == type)
            count += whole_gpus_in(&node->bins[i], room[layout->first_bin + i]);
    return count;
}
