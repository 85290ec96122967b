/* A job runs only on GPUs that hold the memory that it was measured to use. */
#pragma once

#include "model/schedule.h"

/* Changes the requests in the schedule's variant, once all jobs have moved. It keeps jobs off the GPUs that
 * are too small for them, and off MIG instances whose cost their run time does not hold. A whole card that a
 * job could have had on the site is taken to suit it. */
void keep_jobs_off_unfit_gpus(GpusimSchedule *schedule);
