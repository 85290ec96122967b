/* The earlier part of a trace, on which changes are sought, and the later part, on which they are confirmed.
 */
#pragma once

#include "analysis/excerpt.h"

typedef struct {
    gint64 split; /* GPUSIM_NO_TIME if the trace is too short; both parts are then all of it */
    Excerpt earlier, later;
} Parts;

/* `today` is a replay of `trace`. */
void parts_init(Parts *parts, const GpusimTrace *trace, const GpusimSchedule *today);
void parts_clear(Parts *parts);
