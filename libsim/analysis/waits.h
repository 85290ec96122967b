/* The measure: whose waits count, and for how long. Every job that waits inside the window counts, so that no
 * change can gain by pushing delay onto jobs that were queued at its start, are pending at its end, or never
 * start. docs/compare.md gives the reasons. */
#pragma once

#include "model/schedule.h"

/* The time that a job, or several, spent waiting and running, over all its runs. */
typedef struct {
    double wait_s; /* from the start of the window on */
    double run_s;
} Service;

/* How far waits are followed when the window has an end. Without one, the two are the same. */
typedef enum {
    UNTIL_START, /* of the job, however late */
    UNTIL_WINDOW_END,
    HORIZONS
} Horizon;

/* The horizon of means. Later arrivals compete but are in no figure, so if there are any, a mean stops
 * counting where they begin: otherwise an order would gain by making them wait. */
static inline Horizon horizon_of_means(const GpusimTrace *trace)
{
    return trace->later->len > 0 ? UNTIL_WINDOW_END : UNTIL_START;
}

/* Not if it was held throughout, or was refused or cancelled before it started on the real cluster. */
static inline gboolean job_wants_to_run(const Job *job)
{
    return job->fate < FATE_CANCELLED && job->eligible != GPUSIM_NO_TIME;
}

/* Whether the job's wait counts. It does if the job wants to run, unless it is refused or started before
 * the window. */
gboolean job_is_measured(const GpusimSchedule *schedule, gsize index);

/* Whether the simulated cluster refuses or never starts a job that could have run on the real one. */
gboolean job_is_shut_out(const GpusimSchedule *schedule, gsize index);

/* A job that never starts waits until the end of the window, or else of the trace. */
Service service_of(const GpusimSchedule *schedule, gsize index, Horizon horizon);

static inline double turnaround_of(Service service)
{
    return service.wait_s + service.run_s;
}

/* Against the time that the job takes alone, so that running slowly counts against it, and at least 10 s. */
static inline double slowdown_of(const Job *job, Service service)
{
    double alone_s = job_ended(job) ? (double)job->run_s : service.run_s;
    return MAX(1, turnaround_of(service) / MAX(alone_s, 10));
}

static inline void service_add(Service *sum, Service service)
{
    sum->wait_s += service.wait_s;
    sum->run_s += service.run_s;
}
