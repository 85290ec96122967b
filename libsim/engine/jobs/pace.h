/* How long a job runs where a what-if changes its speed, the speed of its GPUs or its time limit. */
#pragma once

#include "engine/jobs/running.h"

/* Called once a job of a variant trace has its GPUs. Sets its work and its end. */
void pace_start(Replay *replay, RunningJob *running);

/* Called as a job ends. Records it as timed out if its limit cut it off. */
void pace_end(Replay *replay, RunningJob *running);
