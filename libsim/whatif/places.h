/* Where a policy lets jobs share GPUs: how many of a GPU's places each job takes, so that all fit in its
 * memory. */
#pragma once

#include "model/schedule.h"

/* Whether any job has a measured GPU memory, or asks for a fraction of a GPU. */
gboolean knows_gpu_memory(const GpusimTrace *trace);

/* Changes the requests in the schedule's variant. */
void count_gpu_places(GpusimSchedule *schedule, guint jobs_per_gpu);
