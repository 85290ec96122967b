/* What is said of a tried job beside its figures: which rules gave it them, and what users often get wrong.
 */
#pragma once

#include "model/schedule.h"

/* Each returns NULL where the job, which has started, gets what it asked for. The caller frees the result. */
char *tell_cpus_origin(const GpusimSchedule *schedule, guint job, const Run *run);
char *tell_memory_origin(const GpusimSchedule *schedule, guint job, const Run *run);
char *tell_limit_origin(const GpusimSchedule *schedule, guint job, const Run *run);

/* The schedule must tell the job's waits. */
void add_remarks(const GpusimSchedule *schedule, guint job, const Run *run, Warnings *notes);
