/* The past of a window. */
#include "tests/traces/loaded.h"

static const GpusimTrace *from_100(const char *text)
{
    GpusimTraceOptions options = {.size = sizeof options, .from = "100"};
    return trace_from_file(temp_file("jobs", text), &options);
}

/* Five long jobs numbered `step` apart, of which the first ends at 50000, then 50 short ones. */
static const GpusimTrace *long_then_short(int step, int later_step)
{
    g_autoptr(GString) text = g_string_new("JobID|Submit|Start|Elapsed\n");
    for (int i = 0; i < 5; i++)
        g_string_append_printf(text, "%d|%d|%d|50000\n", 1 + i * step, i * 1000, i * 1000);
    for (int i = 0; i < 50; i++)
        g_string_append_printf(text, "%d|%d|%d|60\n", 1 + 5 * step + i * later_step, 50000 + i * 60,
                               50000 + i * 60);
    return trace_from_text(text->str);
}

Test(window, jobs_that_were_over_are_history_and_the_others_warm_up)
{
    const GpusimTrace *trace = from_100(
        "JobID|Submit|Start|End|State\n1|0|0|50|COMPLETED\n2|0|None|60|CANCELLED\n"
        "3|0|50|150|COMPLETED\n4|0|150|160|COMPLETED\n5|0|None|120|CANCELLED\n6|100|160|170|COMPLETED\n");
    cr_assert_eq(trace->window_start, 100);
    cr_assert(trace->history->len == 2 && trace_info(trace).skipped == 2 && trace_info(trace).records == 6);
    cr_assert_str_eq(g_array_index(trace->history, Job, 1).id, "2");
    cr_assert_str_eq(job_at(trace, 0)->id, "3");
    assert_contains(warnings_of(trace), "1 running and 2 queued");
}

Test(window, without_starts_all_earlier_jobs_warm_up)
{
    const GpusimTrace *trace = from_100("submit,runtime\n0,1\n100,1\n");
    cr_assert(trace->jobs->len == 2 && trace->history->len == 0 && trace->window_start == 100);
    assert_contains(warnings_of(trace), "simulated as the warm-up");
}

Test(window, a_dump_begins_when_its_first_job_ends)
{
    const GpusimTrace *trace = long_then_short(100, 1);
    cr_assert(trace->window_start == 50000 && trace->jobs->len == 55);
    assert_contains(warnings_of(trace), "sacct -S");
}

Test(window, a_trace_that_only_begins_with_long_jobs_is_no_dump)
{
    cr_assert_eq(long_then_short(1, 1)->window_start, GPUSIM_NO_TIME);
    cr_assert_eq(long_then_short(100, 100)->window_start, GPUSIM_NO_TIME);
}

Test(window, no_recording_is_taken_for_a_dump)
{
    const char *folder = reference_path("slurm-recordings");
    g_autoptr(GDir) recordings = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(recordings)) != NULL;) {
        const char *path = text_of("%s/%s/jobs.sacct", folder, name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            cr_assert_eq(trace_from_file(path, NULL)->window_start, GPUSIM_NO_TIME, "%s", name);
    }
}
