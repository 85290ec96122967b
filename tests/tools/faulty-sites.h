/* Seeded sites, each with one planted fault. Sizes and names change with the seed. */
#pragma once

#include "tests/support/files.h"

typedef enum {
    FAULT_NONE_IDLE,
    FAULT_NONE_BUSY, /* alike jobs queue, and no order helps */
    FAULT_BACKFILL_OFF,
    FAULT_STRANDED,              /* by the jobs of a partition that shares the GPU nodes */
    FAULT_STRANDED_IN_PARTITION, /* by jobs of the GPU jobs' own partition */
    FAULT_FLOOD,                 /* of long jobs */
    FAULT_FLOOD_OF_ALIKE,        /* of jobs like everyone else's */
    FAULT_MIG_STUCK,
    FAULT_NO_LIMITS, /* short jobs state no limit, and the default is days */
} Fault;

/* Writes jobs.csv and slurm.conf to the test's folder. Jobs arrive for `days`. */
void write_faulty_site(Fault fault, guint32 seed, double days);
