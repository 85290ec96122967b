#include "tests/support/replay.h"

#include <string.h>

const GpusimSchedule *replay_loaded(const GpusimTrace *trace, const GpusimCluster *cluster,
                                    const char *policy)
{
    g_autoptr(GError) error = NULL;
    GpusimPolicy *chosen = keep(gpusim_policy_load(policy, &error), (GDestroyNotify)gpusim_policy_free);
    cr_assert_not_null(chosen, "%s", error->message);
    GpusimSchedule *schedule = gpusim_simulate(cluster, trace, chosen, NULL, &error);
    cr_assert_not_null(schedule, "%s", error->message);
    return keep(schedule, (GDestroyNotify)gpusim_schedule_free);
}

const GpusimSchedule *replay(const char *trace_text, const char *cluster_text, const char *policy)
{
    const GpusimTrace *trace = trace_from_text(trace_text);
    const GpusimCluster *cluster =
        cluster_text != NULL ? cluster_from_text(cluster_text) : cluster_from(NULL, NULL, trace);
    return replay_loaded(trace, cluster, policy);
}

static gsize find_run(const GpusimSchedule *schedule, const char *job_id, GpusimRun *run)
{
    *run = (GpusimRun){.size = sizeof *run};
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        gpusim_schedule_get_run(schedule, i, run);
        if (strcmp(run->job_id, job_id) == 0)
            return i;
    }
    cr_assert_fail("the schedule has no job %s", job_id);
    return 0;
}

GpusimRun run_of(const GpusimSchedule *schedule, const char *job_id)
{
    GpusimRun run;
    find_run(schedule, job_id, &run);
    return run;
}

const char *node_list_of(const GpusimSchedule *schedule, const char *job_id)
{
    GpusimRun run;
    GString *text = g_string_new(NULL);
    gpusim_schedule_append_node_list(schedule, find_run(schedule, job_id, &run), text);
    return keep(g_string_free(text, FALSE), g_free);
}

const char *gpu_index_of(const GpusimSchedule *schedule, const char *job_id)
{
    GpusimRun run;
    GString *text = g_string_new(NULL);
    gpusim_schedule_append_gpu_index(schedule, find_run(schedule, job_id, &run), text);
    return keep(g_string_free(text, FALSE), g_free);
}

const char *outline_of(const GpusimSchedule *schedule)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        g_string_append_printf(text, "%s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " ",
                               run.job_id, run.state, run.eligible, run.start, run.end);
        gpusim_schedule_append_node_list(schedule, i, text);
        gpusim_schedule_append_gpu_index(schedule, i, g_string_append_c(text, ' '));
        g_string_append_c(text, '\n');
    }
    return keep(g_string_free(text, FALSE), g_free);
}
