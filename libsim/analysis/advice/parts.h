/* The earlier part of a trace, on which changes are sought, and the later part, on which they are confirmed.
 */
#pragma once

#include "model/schedule.h"

typedef struct {
    gint64 split;               /* GPUSIM_NO_TIME if the trace is too short; both parts are then all of it */
    GpusimTrace earlier, later; /* they share all but their jobs with the whole trace */
} Parts;

/* `today` is a replay of `trace`. Each part begins with the jobs that were running and waiting in it then, as
 * if a change were made at that moment. */
void parts_init(Parts *parts, const GpusimTrace *trace, const GpusimSchedule *today);
void parts_clear(Parts *parts);
