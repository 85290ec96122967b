/* What the tests of what-ifs share. */
#pragma once

#include "tests/engine/timetable.h"

#define MEASURED_JOBS "job_id,submit,runtime,time_limit,gpus,gpu_util,gpu_mem\n"
#define ONE_A100 "NodeName=n1 CPUs=16 Gres=gpu:a100:1 Features=80gb;"

/* The message with which lines are refused. The test fails if they are not. */
static inline const char *refusal_of(const char *lines)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimCluster) cluster = gpusim_cluster_load(NULL, LIST(lines), NULL, &error);
    cr_assert_null(cluster, "%s was accepted", lines);
    return keep(g_strdup(error->message), g_free);
}

/* The timetable of a replay on a site's slurm.conf, changed by some lines or by none. */
static inline const char *timetable_after(const char *trace_text, const char *conf, const char *lines)
{
    const GpusimTrace *trace = trace_from_text(trace_text);
    return timetable(replay_loaded(
        trace, cluster_from(LIST(temp_file("slurm.conf", conf)), LIST(lines), trace), "backfill"));
}

/* The warnings and notes of a replay. */
static inline const char *remarks_on(const GpusimSchedule *schedule)
{
    return text_of("%s\n%s", joined(gpusim_schedule_get_warnings(schedule)),
                   joined(gpusim_schedule_get_notes(schedule)));
}
