/* Work that moves to another type of GPU, on which its recorded run time need not hold. */
#pragma once

#include "model/schedule.h"

/* Sets each job's `own_types` in the schedule's variant, before any line has changed the jobs. */
void note_own_gpu_types(GpusimSchedule *schedule);

static inline gboolean has_type_speed(const Pace *pace, Name type)
{
    return pace->type_speeds != NULL && pace->type_speeds[type] >= 0;
}

/* Whether a job would run on these GPUs at a speed that neither its record nor a line tells. */
static inline gboolean is_other_type(const Pace *pace, const GpuGroup *group)
{
    return pace->own_types != 0 && !(pace->own_types & type_bit(group->type)) && !pace->has_gpu_speed &&
           group->speed == 0 && !has_type_speed(pace, group->type);
}

/* A job's speed on these GPUs, against its run time in the trace. `pace` may be NULL. */
static inline double speed_on(const GpusimCluster *cluster, const Pace *pace, const GpuGroup *group)
{
    if (pace == NULL)
        return 1;
    double speed = is_other_type(pace, group) ? cluster->other_type_speed : group->speed;
    return (speed > 0 ? speed : 1) * (has_type_speed(pace, group->type) ? pace->type_speeds[group->type] : 1);
}

/* The share of a schedule's GPU time that jobs spent on such GPUs. OtherTypeSpeed= sets their speed. */
double share_on_other_types(const GpusimSchedule *schedule);
