/* Heterogeneous jobs whose components each fit the cluster, but not all at once. */
#pragma once

#include "engine/queue/queue.h"
#include "model/schedule.h"

gboolean are_components_of_one(const GpusimTrace *trace, const Ticket *a, const Ticket *b);

/* Rejects those jobs and drops their tickets. Returns how many tickets are left. */
guint reject_crowded_components(const Layout *layout, GpusimSchedule *schedule, Ticket *tickets);
