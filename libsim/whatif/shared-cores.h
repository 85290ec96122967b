/* How much sharing of cores a recorded run time already holds, so that only further sharing slows a job. */
#pragma once

#include "model/schedule.h"

/* Whether OverSubscribe lets any job share cores with more jobs than it did in the record. */
gboolean may_crowd_cores(const GpusimCluster *cluster, const GpusimTrace *trace);

/* Sets each job's `core_share` in the schedule's variant, before any line has changed the jobs. */
void note_recorded_core_shares(GpusimSchedule *schedule);

/* The jobs that each job is taken to have shared its cores with, summed over the trace. */
gint64 count_recorded_core_sharers(const GpusimCluster *cluster, const GpusimTrace *trace);
