/* Heterogeneous jobs whose components each fit the cluster, but not all at once. */
#pragma once

#include "engine/queue/entry.h"
#include "model/schedule.h"

gboolean are_components_of_one(const GpusimTrace *trace, const QueueEntry *a, const QueueEntry *b);

/* Rejects those jobs and drops their entries. Returns how many entries are left. */
guint reject_crowded_components(const Layout *layout, GpusimSchedule *schedule, QueueEntry *entries);
