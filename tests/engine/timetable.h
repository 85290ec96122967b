/* A whole schedule in one line of text, so that a test can state it as it would be worked out on paper. */
#pragma once

#include "tests/support/replay.h"

/* Headers for traces that are written inside a test. */
#define CPU_JOBS "job_id,submit,runtime,time_limit,cpus\n"
#define GPU_JOBS "job_id,submit,runtime,time_limit,gpus\n"
#define SBATCH_JOBS "job_id|submit|runtime|time_limit|SubmitLine\n"
#define OWNED_JOBS "job_id|submit|runtime|time_limit|user|account|qos|SubmitLine\n"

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

/* A replay on the cluster that these --set lines describe. */
const GpusimSchedule *replay_set(const char *trace_text, const char *lines, const char *policy);

/* A replay under `slurm` with its timers counting from the first submission, and a main pass as soon as one
 * is asked for. That needs Slurm 25.05, which `lines` may change. `parameters` are further
 * SchedulerParameters. */
const GpusimSchedule *replay_slurm(const char *trace_text, const char *lines, const char *parameters);

/* Expects one timetable under both `backfill` and that `slurm`. */
#define expect_under_both(trace_text, lines, expected)                               \
    do {                                                                             \
        expect_text(timetable(replay_set(trace_text, lines, "backfill")), expected); \
        expect_text(timetable(replay_slurm(trace_text, lines, "")), expected);       \
    } while (0)

/* The reasons for which a job waited, with their times and blockers: "0-100 Resources(1) 100-130 None()". */
const char *story_of(const char *trace_text, const char *lines, const char *policy, const char *job_id);
