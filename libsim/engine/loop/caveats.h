/* What a reader must know before trusting a simulated schedule. */
#pragma once

#include "engine/policy/setup.h"
#include "model/schedule.h"

void add_caveats(GpusimSchedule *schedule, const GpusimSetup *setup);
