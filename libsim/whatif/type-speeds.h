/* Each job's speed by type of GPU, from the trace's column and from the lines with SetGPUSpeed=. */
#pragma once

#include "model/schedule.h"

/* Called once the lines have changed the jobs. Sets each one's `type_speeds`, stretches its time limit for
 * the slowest type that it could get, and reports the jobs and types that have no speed. */
void apply_type_speeds(GpusimSchedule *schedule);
