/* Jobs that give up a whole GPU for a MIG instance, shards or mps. */
#pragma once

#include "model/schedule.h"
#include "whatif/line.h"

/* Moves the line's share of those of `jobs` (indices) that can move, and makes its other changes to them. */
gboolean move_jobs(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GArray *jobs,
                   GError **error);
