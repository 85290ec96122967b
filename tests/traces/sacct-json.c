/* sacct --json. The quirks have whole documents of two releases. */
#include "tests/traces/loaded.h"

#define TIME "\"time\": {\"submission\": 100, \"start\": 110, \"end\": 170, \"elapsed\": 60}"
#define JOB(id) "{\"job_id\": " id ", " TIME "}"
#define GRES(name, count) "{\"type\": \"gres\", \"name\": \"" name "\", \"count\": " count "}"

Test(sacct_json, documents_may_be_joined_and_overlap)
{
    const GpusimTrace *trace =
        trace_from_text("sacct: warning: something\n{\"meta\": {\"jobs\": [1]}, \"jobs\": [" JOB("1") "," JOB(
            "2") "]}\n"
                 "{\"jobs\": [" JOB("2") "," JOB("3") "], \"errors\": []}");
    cr_assert_eq(trace_info(trace).ended, 3);
    cr_assert_eq(trace_info(trace).skipped, 1);
}

Test(sacct_json, brackets_and_quotes_in_text_are_only_text)
{
    const GpusimTrace *trace =
        trace_from_text("{\"jobs\": [{\"name\": \"a\\\"]} \\\\\", " TIME "}, " JOB("2") "]}");
    cr_assert_str_eq(trace_text(trace, job_at(trace, 0)->name), "a\"]} \\");
    cr_assert_eq(trace_info(trace).ended, 2);
}

Test(sacct_json, a_document_on_one_line_may_be_longer_than_the_longest_line)
{
    g_autoptr(GString) text = g_string_new("{\"jobs\": [");
    g_autofree char *blanks = g_strnfill(1 << 20, ' ');
    for (int i = 0; i < 17; i++)
        g_string_append_printf(text, "%s%s" JOB("%d"), i > 0 ? "," : "", blanks, i + 1);
    cr_assert_eq(trace_info(trace_from_text(g_string_append(text, "]}")->str)).ended, 17);
}

Test(sacct_json, steps_give_the_measured_gpu_use)
{
    const Job *job = first_job("{\"jobs\": [{\"steps\": [{\"tres\": {\"requested\": {\"average\": [" GRES(
        "gpuutil",
        "120") "], \"max\": [" GRES("gpumem",
                                    "4294967296") "]}}}], \"tres\": {\"allocated\": [" GRES("gpu",
                                                                                            "2") "]}, " TIME
                                                                                                 "}]}");
    cr_assert_eq(job->gpu_use, 60);
    cr_assert_eq(job->gpu_mem_mb, 2048);
}

Test(sacct_json, faults_are_named)
{
    assert_contains(trace_refusal("{\"jobs\": [" JOB("1") ",\n{\"job_id\": 2"), ":2: the JSON is cut off");
    assert_contains(trace_refusal("{\"jobs\": [\n{\"job_id\": oops}]}"), ":2: the job is not valid JSON");
    assert_contains(trace_refusal("{\"nodes\": []}"), "no list of \"jobs\"");
    assert_contains(trace_refusal("{\"jobs\": [{\"submit_time\": 5}]}"), "not the JSON of sacct");
    g_autofree char *brackets = g_strnfill(100, '[');
    assert_contains(trace_refusal(text_of("{\"a\": %s", brackets)), "nested more than 64");
}

Test(sacct_json, errors_that_sacct_reports_are_passed_on)
{
    const GpusimTrace *trace = trace_from_text("[ann@login ~]$ sacct --json\n{\"jobs\": [" JOB(
        "1") "], \"errors\": [{\"error\": \"timed out\"}]}\n");
    cr_assert_eq(trace_info(trace).ended, 1);
    assert_contains(warnings_of(trace), "jobs may be missing");
}
