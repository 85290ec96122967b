/* What one stop costs: a replay with it against one without. */
#pragma once

#include "model/schedule.h"

/* As in GpusimSlot. */
typedef struct {
    double extra_wait_hours;
    double drain_gpu_hours, drain_cpu_hours, stop_gpu_hours, stop_cpu_hours;
    double jobs_killed;
    gint64 recovery_s;
    gboolean has_recovered; /* if not, the figures end at the horizon */
} Cost;

/* Follows both replays from `since` until the cluster has caught up, but at most for `horizon_s` after the
 * stop. What differs later is chance, and would only drown the cost. */
Cost measure_cost(const GpusimSchedule *without, const GpusimSchedule *with, gint64 since, TimeRange stop,
                  gint64 horizon_s);
