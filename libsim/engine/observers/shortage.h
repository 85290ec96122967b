/* Which resources ran short for a job that does not fit now. */
#pragma once

#include "engine/jobs/clearing.h"

typedef enum {
    SHORT_OF_GPUS = 1 << 0, /* or of shards, if it asks for those */
    SHORT_OF_CPUS = 1 << 1,
    SHORT_OF_MEMORY = 1 << 2,
    SHORT_OF_CPUS_UNDER_CAP = 1 << 3, /* such as MaxCPUsPerNode */
    SHORT_OF_NODES = 1 << 4,          /* without other jobs, or other users' jobs */
    SHORT_OF_NEIGHBOURS = 1 << 5,     /* enough nodes had room, but too far apart in its topology */
    SHORT_TOGETHER = 1 << 6,          /* each of those was free somewhere, but not on the same nodes */
} Shortage;

Shortage find_shortage(Clearing *clearing);

/* Appends a clause such as "it lacked 16000 MiB of memory per node". */
void append_shortage(GString *out, const GpusimCluster *cluster, const Shape *shape, Shortage shortage);
