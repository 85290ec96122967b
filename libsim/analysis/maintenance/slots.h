/* From the costs on single days to those of each time of the week, and how far their order holds. */
#pragma once

#include "analysis/maintenance/days.h"

typedef struct {
    guint weeks;
    guint count;
    GpusimSlot each[WEEK_SLOTS];
    guint cheapest, typical, dearest;
    guint weeks_confirmed;
    gint64 start; /* of the cheapest, in its median week */
} Slots;

/* `days` is an array of Day that have been tried. */
void slots_init(Slots *slots, const GpusimTrace *trace, const GArray *days);

/* "sure", "likely" or "unclear". */
const char *slots_confidence(const Slots *slots);
