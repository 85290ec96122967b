/* The period that a trace covers, and the jobs that arrive after it. */
#pragma once

#include "model/trace.h"

typedef struct {
    gint64 from, to;
} TimeRange;

static inline double overlap_s(TimeRange range, gint64 from, gint64 to)
{
    from = MAX(from, range.from);
    to = MIN(to, range.to);
    return to > from ? (double)(to - from) : 0;
}

/* When the replay begins. `trace` may be NULL. */
static inline gint64 replay_start(const GpusimTrace *trace)
{
    if (trace == NULL || trace->jobs->len + trace->tried->len == 0)
        return 0;
    return trace->window_start != GPUSIM_NO_TIME ? trace->window_start
                                                 : trace_job(trace, trace->by_submit[0])->submit;
}

/* From the start of the window or the first submission, to the end of the window or the last submission.
 * A batch, whose jobs arrive in less time than most of them run, is open-ended: `to` is G_MAXINT64. */
TimeRange find_covered_period(const GpusimTrace *trace);

/* A trace that also has the later arrivals, behind the jobs of `trace`, which must outlive it. NULL if there
 * are none. */
typedef GpusimTrace LongerTrace;
LongerTrace *trace_with_later_arrivals(const GpusimTrace *trace);
void longer_trace_free(LongerTrace *longer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LongerTrace, longer_trace_free)
