/* Summer time in a trace whose times name no zone. A job that ran while the clocks changed gives it away, as
 * its Start and End are an hour more or less apart than its Elapsed. */
#pragma once

#include "base/duration.h"
#include "model/trace.h"

/* By how many hours the job's End minus Start exceeds its run time: -1, 0 or 1, and G_MAXINT for any other.
 */
static inline int job_extra_hours(const Job *job)
{
    enum {
        SLACK_S = 2
    };
    if (job->start == GPUSIM_NO_TIME || job->end == GPUSIM_NO_TIME)
        return G_MAXINT;
    gint64 extra_s = job->end - job->start - job->run_s;
    return ABS(extra_s) <= SLACK_S                ? 0
           : ABS(ABS(extra_s) - HOUR_S) > SLACK_S ? G_MAXINT
           : extra_s > 0                          ? 1
                                                  : -1;
}

/* If some region's summer time explains such jobs, moves the trace's times from summer time to standard time,
 * and returns a zone that reads other times alike. Else NULL. */
const char *undo_summer_time(GpusimTrace *trace);
