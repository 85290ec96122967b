/* The cost of sharing a GPU is uncertain, so a scenario that depends on it is replayed at several speeds. */
#pragma once

#include "scenarios/scenario.h"

/* Gives a `range` to each of the scenarios that needs one. All have been compared with the baseline, and
 * `how` is how they were replayed. */
gboolean scenarios_find_ranges(const Options *options, const Scenario *baseline, const GPtrArray *scenarios,
                               const GpusimReplicateOptions *how, GError **error);
