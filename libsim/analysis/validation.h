/* Simulated against recorded waits. */
#pragma once

#include "model/schedule.h"

#include <gpusim/validation.h>

/* Whether the job has both a recorded and a simulated wait. */
static inline gboolean run_is_compared(const GpusimTrace *trace, const Run *run, const Job *job)
{
    return run_started(run) && job_ended(job) && job->submit >= trace->window_start &&
           job->start != GPUSIM_NO_TIME;
}

/* Whether the figures are close, however few the jobs behind them. */
gboolean validation_is_close(const GpusimValidation *validation);

gboolean validation_is_closer(const GpusimValidation *validation, const GpusimValidation *other);

/* Whether that is its verdict. `validation` may be NULL. */
gboolean validation_is_poor(const GpusimValidation *validation);
