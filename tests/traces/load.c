/* From files to one trace. */
#include "tests/traces/loaded.h"

Test(trace_load, ties_in_submit_time_go_to_the_lower_job_number)
{
    const GpusimTrace *trace = trace_from_text("job_id,submit,runtime\n10,5,1\n9,5,1\n11,0,1\n");
    cr_assert(trace->by_submit[0] == 2 && trace->by_submit[1] == 1 && trace->by_submit[2] == 0);
}

Test(trace_load, dumps_that_overlap_give_each_record_once)
{
    const char *first = temp_file("a", "JobID|Submit|Elapsed\n1|0|5\n2|9|5\n2|9|6\n");
    const char *second = temp_file("b", "Submit|JobID|Elapsed\n9|2|5\n9|2|6\n9|3|5\n");
    g_autoptr(GpusimTrace) trace = gpusim_trace_load(LIST(first, second), NULL, NULL);
    cr_assert_eq(trace_info(trace).records, 6);
    cr_assert_eq(trace_info(trace).skipped, 2);
    assert_contains(warnings_of(trace), "Skipped 2 repeated records");
}

Test(trace_load, dumps_joined_with_cat_may_repeat_the_header)
{
    cr_assert_eq(
        trace_info(trace_from_text("JobID|Submit|Elapsed\n1|0|5\nJobID|Submit|Elapsed\n2|0|5\n")).records, 2);
}

Test(trace_load, repeats_in_a_plain_file_stay_with_a_warning)
{
    const GpusimTrace *trace = trace_from_text("job_id,submit,runtime\n1,0,5\n1,0,5\n");
    cr_assert_eq(trace_info(trace).ended, 2);
    assert_contains(warnings_of(trace), "same id and times");
}

Test(trace_load, the_window_includes_its_start_and_not_its_end)
{
    GpusimTraceOptions options = {.size = sizeof options, .from = "2025-03-02", .to = "2025-03-03"};
    const GpusimTrace *trace = trace_from_file(
        temp_file("a", "job_id,submit,runtime\na,2025-03-01T23:59:59,1\nb,2025-03-02,1\nc,2025-03-03,1\n"),
        &options);
    cr_assert_eq(job_at(trace, 1)->submit, trace->window_start);
    cr_assert_eq(trace_info(trace).skipped, 1);
}

Test(trace_load, bad_rows_may_be_skipped_and_still_count_as_read)
{
    GpusimTraceOptions options = {.size = sizeof options, .skip_bad_rows = TRUE};
    const GpusimTrace *trace =
        trace_from_file(temp_file("a.csv", "submit,runtime\n0,x\n0,\"5\n0,5\n"), &options);
    cr_assert_eq(trace_info(trace).records, 3);
    cr_assert_eq(trace_info(trace).skipped, 2);
    assert_contains(warnings_of(trace), "a.csv:2: runtime");
}

Test(trace_load, a_trace_without_jobs_says_so)
{
    assert_contains(trace_refusal(""), "the file is empty");
    assert_contains(warnings_of(trace_from_text("submit,runtime\n")), "no jobs");
    assert_contains(warnings_of(trace_from_text("JobID,Submit,Elapsed\n1.0,0,5\n")), "only steps");
}

Test(trace_load, formats_that_are_not_read_are_named)
{
    assert_contains(trace_refusal("{\"jobs\": []}\n"), "JSON");
    assert_contains(trace_refusal("JobId=12 JobName=x\n   UserId=ann(1)\n"), "scontrol");
    assert_contains(trace_refusal("03/14/2025 08:00:00;E;12.head;user=ann\n"), "PBS");
    assert_contains(trace_refusal("JobID   Submit  Elapsed\n------- ------- -------\n"),
                    "set apart by blanks");
}
