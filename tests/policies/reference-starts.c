/* Five logs of the Parallel Workloads Archive, against starts that other simulators agree on. */
#include "tests/engine/timetable.h"

#include "base/lines.h"

#include <string.h>

static GHashTable *starts_by_id(const GpusimSchedule *schedule, gint64 *starts)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        starts[i] = run.start;
        g_hash_table_insert(table, (gpointer)run.job_id, &starts[i]);
    }
    return table;
}

static void expect_starts(const GpusimSchedule *schedule, const char *path, gsize kept)
{
    cr_assert_eq(gpusim_schedule_count_runs(schedule), kept);
    g_autofree gint64 *starts = g_new(gint64, kept);
    g_autoptr(GHashTable) table = starts_by_id(schedule, starts);
    g_autoptr(Lines) lines = lines_open(path, NULL, NULL);
    cr_assert_not_null(lines);
    gsize length = 0;
    for (char *line; (line = lines_next(lines, &length, NULL)) != NULL;) {
        char *tab = strchr(line, '\t');
        *tab = '\0';
        const gint64 *start = g_hash_table_lookup(table, line);
        if (start == NULL || *start != g_ascii_strtoll(tab + 1, NULL, 10))
            cr_assert_fail("%s: job %s does not start at %s", path, line, tab + 1);
        g_hash_table_remove(table, line);
    }
    cr_expect_eq(g_hash_table_size(table), 0, "%s lacks some of the jobs", path);
}

static void expect_reference(const char *name, gsize rows, gsize kept)
{
    const GpusimTrace *trace = trace_from_file(reference_path(text_of("swf/%s.swf.gz", name)), NULL);
    const GpusimCluster *cluster = cluster_from(NULL, NULL, trace);
    const GpusimSchedule *easy = replay_loaded(trace, cluster, "backfill");
    expect_starts(easy, reference_path(text_of("swf/%s.easy.tsv.gz", name)), kept);
    expect_starts(replay_loaded(trace, cluster, "priority"),
                  reference_path(text_of("swf/%s.fcfs.tsv.gz", name)), kept);
    cr_expect_eq(metric_of(easy, "jobs.read"), rows);
    cr_expect_eq(metric_of(easy, "jobs.skipped"), rows - kept);
}

Test(reference_starts, kth_sp2)
{
    expect_reference("KTH-SP2", 28476, 28467);
}

Test(reference_starts, sdsc_sp2)
{
    expect_reference("SDSC-SP2", 59715, 54034);
}

Test(reference_starts, ctc_sp2)
{
    expect_reference("CTC-SP2", 77222, 77205);
}

Test(reference_starts, sdsc_blue)
{
    expect_reference("SDSC-BLUE", 243306, 232536);
}

Test(reference_starts, cea_curie)
{
    expect_reference("CEA-Curie", 312826, 295540);
}
