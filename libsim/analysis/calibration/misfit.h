/* How far a replay is from the record. */
#pragma once

#include "model/schedule.h"

#include <gpusim/calibration.h>

/* What the search lowers: 0 for a replay that is exact. It is taken on the chosen weeks, or on all. */
double find_misfit(const GpusimSchedule *schedule, gboolean on_all_weeks);

/* What is reported. */
GpusimMatch find_match(const GpusimSchedule *schedule);
