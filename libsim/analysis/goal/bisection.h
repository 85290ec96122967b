/* Which candidates have to be replayed before a choice can be made. */
#pragma once

#include "analysis/goal/entrant.h"

/* Marks those of the entrants as WANTED. */
void want_replays(const GpusimGoal *goal, const GPtrArray *entrants);
