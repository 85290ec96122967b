/* The hardware for which jobs wait most. */
#pragma once

#include "model/schedule.h"

/* The GPUs of one type, or the CPUs, on the nodes of a partition. Partitions with the same such nodes share
 * one. */
typedef struct {
    char *name; /* such as "a100 GPUs" */
    gboolean is_of_gpus;
    Name gpu_type;
    Bitset *nodes;
    guint partition; /* the first that has it */
    double jobs, waited_s;
} Pool;

typedef struct {
    GPtrArray *pools;     /* on which jobs ran */
    const Pool *tightest; /* whose jobs wait most in all; NULL if none waits */
    const Pool *easiest;  /* whose jobs wait far less each; NULL if there is no such */
    double waiting_share; /* the tightest's, of all waiting */
    double busy_share;    /* of the tightest, that is in use while its jobs wait */
} Bottleneck;

void bottleneck_init(Bottleneck *bottleneck, const GpusimSchedule *schedule);
void bottleneck_clear(Bottleneck *bottleneck);

/* How many GPUs or CPUs of the pool's kind a node has. */
gint32 pool_count_on(const Pool *pool, const Node *node);
