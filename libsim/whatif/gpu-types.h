/* Work that moves to another type of GPU, on which its recorded run time need not hold. */
#pragma once

#include "model/schedule.h"

/* Sets each job's `own_types` in the schedule's variant, before any line has changed the jobs. */
void note_own_gpu_types(GpusimSchedule *schedule);

/* Whether a job would run on these GPUs at a speed that neither its record nor a line tells. */
static inline gboolean is_other_type(const Pace *pace, const GpuGroup *group)
{
    return pace->own_types != 0 && !(pace->own_types & type_bit(group->type)) && !pace->has_gpu_speed &&
           group->speed == 0;
}

/* The share of a schedule's GPU time that jobs spent on such GPUs. OtherTypeSpeed= sets their speed. */
double share_on_other_types(const GpusimSchedule *schedule);
