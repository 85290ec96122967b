/* Suspension: a job lends its cores to another and stands still. It keeps its memory and its GPUs. */
#pragma once

#include "engine/jobs/replay.h"

/* Suspends jobs from the end of `victims` until the chosen nodes have the CPUs for the shape. */
void suspend_for(Replay *replay, const Shape *shape, const Offers *chosen, const GPtrArray *victims);

/* Resumes the suspended jobs whose CPUs are free again. */
void resume_jobs(Replay *replay);

/* For a suspended job that is about to be ended. */
void forget_suspension(Replay *replay, RunningJob *running);
