/* A policy that stops, restarts and makes room for jobs by lot, and backfills in between. It stops no job
 * more than twice. Its lots depend only on the seed, the time and the job. */
#pragma once

#include <gpusim/stops.h>

enum {
    MOST_STOPS = 2
};

/* It has one option, jobs-per-gpu. */
extern const GpusimPolicyClass stopper_policy;
