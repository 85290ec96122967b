/* The schedule as it really was. */
#pragma once

#include "model/schedule.h"

gboolean follow_record(GpusimSchedule *schedule, GError **error);

/* Adds to the schedule's waits what the trace shows of those of one job. `job_id` may be NULL. */
void explain_record(GpusimSchedule *schedule, const char *job_id);
