/* Jobs that are only tried: what a user is about to submit, beside the jobs of a trace. */
#pragma once

#include "traces/reading.h"

/* Reads the options' `submit` into the trace's `tried`, after its own jobs. `from` may be GPUSIM_NO_TIME. */
gboolean read_tried_jobs(Reading *reading, gint64 from, GError **error);

/* Adds a tried job to an extension of its trace, as `line` describes it: one job, or the tasks of an array.
 */
void add_tried_job(GpusimTrace *extension, const Job *tried, const char *line);
