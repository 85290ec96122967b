/* Traces written as CSV and SWF, and read back. */
#include "tests/support/replay.h"
#include "tests/tools/shell.h"
#include "tests/traces/loaded.h"

static const char *as_csv(const GpusimTrace *trace)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    gpusim_trace_write_csv(trace, stream);
    cr_assert_eq(fclose(stream), 0);
    return keep(text, free);
}

/* Under `cluster_path`, or else the inferred cluster. */
static void check_round_trip(const GpusimTrace *trace, const char *cluster_path, const char *policy,
                             const char *name)
{
    const char *const *paths = cluster_path != NULL ? LIST(cluster_path) : NULL;
    const GpusimTrace *back = trace_from_text(as_csv(trace));
    cr_assert_str_eq(outline_of(replay_loaded(back, cluster_from(paths, NULL, back), policy)),
                     outline_of(replay_loaded(trace, cluster_from(paths, NULL, trace), policy)), "%s", name);
    cr_assert_str_eq(as_csv(back), as_csv(trace), "%s", name);
}

Test(convert, every_recording_reads_back_to_the_same_schedule)
{
    g_autoptr(GDir) folder = g_dir_open(source_path("tests/recordings"), 0, NULL);
    int count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
        const char *path = source_path(text_of("tests/recordings/%s", name));
        if (!g_file_test(text_of("%s/jobs.sacct", path), G_FILE_TEST_EXISTS))
            continue;
        check_round_trip(trace_from_file(path, NULL), path, "slurm", name);
        count++;
    }
    cr_assert_gt(count, 50);
}

Test(convert, every_format_reads_back_to_the_same_schedule)
{
    const char *const folders[] = {"tests/traces/quirks", "tests/traces/formats"};
    int count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autoptr(GDir) folder = g_dir_open(source_path(folders[i]), 0, NULL);
        for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
            GpusimTrace *trace =
                gpusim_trace_load(LIST(source_path(text_of("%s/%s", folders[i], name))), NULL, NULL);
            if (trace != NULL)
                check_round_trip(keep(trace, (GDestroyNotify)gpusim_trace_free), NULL, "backfill", name);
            count += trace != NULL;
        }
    }
    cr_assert_geq(count, 26 + 23);
}

Test(convert, a_window_and_a_machine_are_kept)
{
    GpusimTraceOptions options = {.size = sizeof options, .from = "50", .to = "90"};
    const char *text = "job_id,submit,start,runtime,state\n1,0,0,10,\n2,5,10,60,RUNNING\n3,6,70,9,\n4,60,79,"
                       "5,\n5,95,200,5,\n";
    check_round_trip(trace_from_file(temp_file("in.csv", text), &options), NULL, "backfill", "window");
    check_round_trip(trace_from_text("; MaxProcs: 8\n1 0 -1 60 6 -1 -1 6 100\n2 1 -1 60 4 -1 -1 4 100\n"),
                     NULL, "backfill", "SWF");
}

Test(convert, mixed_gpus_and_every_flag_are_kept)
{
    const GpusimTrace *trace = trace_from_text(
        "JobID|Submit|Elapsed|ReqTRES|SubmitLine\n1|0|5|cpu=4,node=2,gres/gpu=6,gres/gpu:a=2,gres/gpu:b=4|"
        "sbatch -N2 --gres=gpu:a:1,gpu:b:2 --nice=-5 -x g[1,3] --mem-per-gpu=1G --contiguous x\n");
    const GpusimTrace *back = trace_from_text(as_csv(trace));
    const Request *request = trace_request(back, job_at(back, 0));
    cr_assert(request->gpu_scope == GPUS_PER_NODE && request->gpus[0].count == 1 &&
              request->gpus[1].count == 2);
    cr_assert(request->mem_scope == MEMORY_PER_GPU && request->mem_mb == 1024 && request->nice == -5);
    cr_assert_eq(request->flags, REQUEST_FROM_TRES | REQUEST_CONTIGUOUS);
    cr_assert_str_eq(trace_text(back, request->gpus[1].type), "b");
    cr_assert_str_eq(trace_text(back, request->excluded_nodes), "g[1,3]");
}

Test(convert, the_time_of_the_submit_line_is_kept)
{
    const GpusimTrace *back =
        trace_from_text(as_csv(trace_from_text("JobID|Submit|Elapsed|Timelimit|SubmitLine\n"
                                               "1|0|5|3-00:00:00|sbatch -t 1-0 x\n"
                                               "2|0|5|3-00:00:00|sbatch x\n"
                                               "3|0|5|UNLIMITED|sbatch --time=UNLIMITED x\n")));
    cr_assert_eq(job_at(back, 0)->asked_s, 86400);
    cr_assert_eq(job_at(back, 0)->limit_s, 3L * 86400);
    cr_assert_eq(job_at(back, 1)->asked_s, 0);
    cr_assert_eq(job_at(back, 2)->asked_s, G_MAXUINT32);
}

Test(convert, a_form_that_no_longer_fits_the_totals_is_refused)
{
    assert_contains(trace_refusal("submit,runtime,nodes,gpus,asked_as\n0,5,2,3,gpus_per=node\n"),
                    "does not agree");
    assert_contains(trace_refusal("submit,runtime,asked_as\n0,5,colour=red\n"), "asked_as: cannot read");
}

Test(convert, a_name_stays_text_in_a_spreadsheet_and_reads_back)
{
    const char *csv = as_csv(trace_from_text("JobID|Submit|Elapsed|JobName\n1|0|5|=cmd(\"a\",1)\n"));
    assert_contains(csv, "\"'=cmd(\"\"a\"\",1)\"");
    const GpusimTrace *back = trace_from_text(csv);
    cr_assert_str_eq(trace_text(back, job_at(back, 0)->name), "=cmd(\"a\",1)");
}

Test(convert, the_command_writes_the_format_that_the_name_ends_in)
{
    temp_file("in.sacct",
              "JobID|User|Submit|Start|Elapsed|Timelimit|State|AllocTRES\n"
              "9|ann|2025-03-01T00:00:10|2025-03-01T00:00:30|60|5:00|FAILED|cpu=2,mem=2G,node=1\n");
    Outcome outcome = run_shell(
        "gpusim convert --trace in.sacct --set 'NodeName=n[1-2] CPUs=4' --output out.swf && cat out.swf");
    assert_contains(outcome.out, "; UnixStartTime: 1740787210\n; MaxNodes: 2\n; MaxProcs: 8\n1 0 20 60 2 -1 "
                                 "-1 2 300 1048576 0 1 -1 -1 -1 -1 -1 -1\n");
    assert_contains(outcome.err, "SWF has no GPUs");
    assert_contains(run_shell("gpusim convert --set 'NodeName=n1 CPUs=4'").out, "nodes:");
    assert_lacks(run_shell("gpusim convert --trace in.sacct --anonymize").out, "ann");
    assert_contains(run_shell("gpusim convert --trace in.sacct --output in.sacct").err,
                    "would overwrite an input");
    assert_contains(run_shell("gpusim convert --trace in.sacct --format json").err,
                    "expected csv, swf or yaml");
}
