/* A whole schedule in one line of text, so that a test can state it as it would be worked out on paper. */
#pragma once

#include "tests/support/replay.h"

/* Headers for traces that are written inside a test. */
#define CPU_JOBS "job_id,submit,runtime,time_limit,cpus\n"
#define GPU_JOBS "job_id,submit,runtime,time_limit,gpus\n"
#define SBATCH_JOBS "job_id|submit|runtime|time_limit|SubmitLine\n"

/* Each job's "start-end" in the trace's order, counted from the first submission; for a job that did not
 * start, its state. For example "0-100 100-130 rejected". */
const char *timetable(const GpusimSchedule *schedule);

/* Each job's node list, or each job's GPU index, in the same way; "-" where it is empty. */
const char *node_lists(const GpusimSchedule *schedule);
const char *gpu_indices(const GpusimSchedule *schedule);

/* A metric of the whole schedule. */
double metric_of(const GpusimSchedule *schedule, const char *metric);

#define expect_text(actual, expected) expect_text_at(__FILE__, __LINE__, actual, expected)
void expect_text_at(const char *file, int line, const char *actual, const char *expected);
