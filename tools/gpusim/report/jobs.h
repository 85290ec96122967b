/* The CSV file of --jobs: one row for each run. */
#pragma once

#include "console/output.h"

#include <gpusim/gpusim.h>

void write_jobs(Output *output, const GpusimSchedule *schedule);
