/* How far a replay is from the record. */
#pragma once

#include "model/schedule.h"

#include <gpusim/calibration.h>

/* What the search lowers. It is taken on the chosen weeks only, and is 0 for a replay that is exact. */
double find_misfit(const GpusimSchedule *schedule);

/* What is reported. */
GpusimMatch find_match(const GpusimSchedule *schedule);
