/* Setting up the cache's look along the queue. */
#pragma once

#include "engine/fit-cache/state.h"

void look_ahead_init(FitCache *cache);
void look_ahead_clear(LookAhead *ahead);
