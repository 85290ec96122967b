/* Beginning a replay on a cluster that has a past. */
#pragma once

#include "engine/jobs/replay.h"

/* Makes the clients of the jobs that ended before the window. It must come before priorities are set up. */
void meet_past_clients(Replay *replay);

/* Counts past usage, and puts the jobs that were running on their recorded nodes. */
void warm_start(Replay *replay);
