#include "tests/engine/timetable.h"

#include <string.h>

typedef void (*AppendRun)(const GpusimSchedule *schedule, gsize index, GString *out);

static const char *each_run(const GpusimSchedule *schedule, AppendRun append)
{
    GString *out = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        g_string_append(out, i > 0 ? " " : "");
        gsize before = out->len;
        append(schedule, i, out);
        g_string_append(out, out->len == before ? "-" : "");
    }
    return keep(g_string_free(out, FALSE), g_free);
}

static void append_span(const GpusimSchedule *schedule, gsize index, GString *out)
{
    GpusimRun run = {.size = sizeof run};
    gint64 origin = G_MAXINT64;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        gpusim_schedule_get_run(schedule, i, &run);
        origin = MIN(origin, run.submit);
    }
    gpusim_schedule_get_run(schedule, index, &run);
    if (run.start == GPUSIM_NO_TIME)
        g_string_append(out, run.state);
    else
        g_string_append_printf(out, "%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, run.start - origin,
                               run.end - origin);
}

const char *timetable(const GpusimSchedule *schedule)
{
    return each_run(schedule, append_span);
}

const char *node_lists(const GpusimSchedule *schedule)
{
    return each_run(schedule, gpusim_schedule_append_node_list);
}

const char *gpu_indices(const GpusimSchedule *schedule)
{
    return each_run(schedule, gpusim_schedule_append_gpu_index);
}

double metric_of(const GpusimSchedule *schedule, const char *metric)
{
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    return gpusim_summary_get(summary, metric);
}

void expect_text_at(const char *file, int line, const char *actual, const char *expected)
{
    cr_expect(strcmp(actual, expected) == 0, "%s:%d: got \"%s\", expected \"%s\"", file, line, actual,
              expected);
}

const GpusimSchedule *replay_set(const char *trace_text, const char *lines, const char *policy)
{
    const GpusimTrace *trace = trace_from_text(trace_text);
    return replay_loaded(trace, cluster_from(NULL, LIST(lines), trace), policy);
}

const GpusimSchedule *replay_slurm(const char *trace_text, const char *lines, const char *parameters)
{
    return replay_set(trace_text,
                      text_of("SLURM_VERSION=25.05; %s; SchedulerParameters=%s%sbatch_sched_delay=0", lines,
                              parameters, *parameters != '\0' ? "," : ""),
                      "slurm:started=0");
}

const char *story_of(const char *trace_text, const char *lines, const char *policy, const char *job_id)
{
    const GpusimTrace *trace = trace_from_text(trace_text);
    g_autoptr(GpusimPolicy) chosen = gpusim_policy_load(policy, NULL);
    GpusimSimulateOptions options = {.size = sizeof options, .explain = job_id};
    g_autoptr(GpusimSchedule) schedule =
        gpusim_simulate(cluster_from(NULL, LIST(lines), trace), trace, chosen, &options, NULL);
    GString *out = g_string_new(NULL);
    GpusimWait wait = {.size = sizeof wait};
    for (gsize i = 0; gpusim_schedule_get_wait(schedule, i, &wait); i++) {
        g_autofree char *blockers = g_strjoinv(",", (char **)wait.blocked_by);
        g_string_append_printf(out, "%s%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT " %s(%s)", i > 0 ? " " : "",
                               wait.from, wait.to, wait.reason, blockers);
    }
    return keep(g_string_free(out, FALSE), g_free);
}
