/* Simulated against recorded waits. */
#pragma once

#include "analysis/course.h"
#include "analysis/summary.h"

#include <gpusim/validation.h>

enum {
    /* A shorter wait may be the scheduler's own delay, and shows nothing of the queue. */
    QUEUED_S = 30
};

typedef enum {
    WITHIN_5_S,
    WITHIN_30_S,
    WITHIN_5_MIN,
    WITHIN_1_H,
    MARGINS
} Margin;

struct GpusimValidation {
    char *name;
    double compared, missed, queued;
    Distribution recorded, simulated, gap;
    double within[MARGINS];

    /* Errors over time, and how they are measured. */
    double error, noise, naive_error, restarted_error;
    double window_s, floor_s, restart_s;
    Course *course;    /* NULL for a group */
    Course *restarted; /* NULL unless it comes from gpusim_validate_in_full() */
};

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

/* Fails, with the command that would supply them, if no job has a recorded start. */
gboolean check_recorded_starts(const GpusimTrace *trace, GError **error);
