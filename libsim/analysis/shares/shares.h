/* The metric shares.distance, which gpusim/shares.h defines. */
#pragma once

#include "analysis/comparison/blocks.h"

#include <gpusim/shares.h>

double shares_distance(const GpusimSchedule *schedule);

/* Writes the distance with each block of time left out in turn. */
void shares_distances_without(const GpusimSchedule *schedule, const Blocks *blocks, double *distances);
