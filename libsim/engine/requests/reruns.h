/* Jobs that were preempted and requeued: several rows of the trace, or several runs of the simulation. */
#pragma once

#include "model/schedule.h"

/* For each job, the row that stands for it: the last, for the first row of a job that was preempted and
 * requeued; G_MAXUINT32 for its other rows; else itself. NULL if there are no such jobs. The caller frees it.
 */
guint32 *match_reruns(const GpusimTrace *trace);

/* Gives the schedule one row for each run, if that is not one for each job. */
void list_rows(GpusimSchedule *schedule);
