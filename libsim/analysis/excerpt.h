/* A stretch of a trace that begins with the jobs that a replay had running and waiting then, as if a change
 * were made at that moment. */
#pragma once

#include "model/schedule.h"

/* It shares all but its jobs with the whole trace. */
typedef GpusimTrace Excerpt;

/* Takes the jobs from a time, or from the first with GPUSIM_NO_TIME, up to the place `end` in the order of
 * submission. `replay` is of `trace`. The excerpt begins empty unless the replay keeps the arrivals. */
void excerpt_init(Excerpt *excerpt, const GpusimTrace *trace, const GpusimSchedule *replay, gint64 from,
                  guint end);
void excerpt_clear(Excerpt *excerpt);

/* Where the configuration scales the load, a replay is on another clock than its trace. */
gboolean keeps_arrivals(const GpusimTrace *trace, const GpusimSchedule *replay);

/* The submit time at a place in that order; G_MAXINT64 past the last. */
static inline gint64 submit_at(const GpusimTrace *trace, guint place)
{
    return place < trace->jobs->len ? trace_job(trace, trace->by_submit[place])->submit : G_MAXINT64;
}

guint count_submitted_before(const GpusimTrace *trace, gint64 time);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)
