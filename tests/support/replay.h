/* Replays, and what became of their jobs. Results are freed when the test ends. */
#pragma once

#include "tests/support/load.h"

/* `policy` is as on the command line. Without a `cluster_text`, the cluster is inferred. */
const GpusimSchedule *replay(const char *trace_text, const char *cluster_text, const char *policy);
const GpusimSchedule *replay_loaded(const GpusimTrace *trace, const GpusimCluster *cluster,
                                    const char *policy);

/* The first run with this id. The test fails if there is none. */
GpusimRun run_of(const GpusimSchedule *schedule, const char *job_id);

/* Its placement, as "n[1-2]" and as "n1:0,1;n2:3". */
const char *node_list_of(const GpusimSchedule *schedule, const char *job_id);
const char *gpu_index_of(const GpusimSchedule *schedule, const char *job_id);

/* The state, times and placement of every run, a line each, for telling whether two schedules are the same.
 */
const char *outline_of(const GpusimSchedule *schedule);
