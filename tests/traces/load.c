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
    assert_contains(warnings_of(trace_from_text("JobID|Submit|Elapsed\n1.0|0|5\n")), "only steps");
}

Test(trace_load, joined_dumps_may_differ_in_columns_and_layout)
{
    const GpusimTrace *trace =
        trace_from_text("JobID|Submit|Elapsed|JobName\n1|0|5|a\n2|0|6|b\n"
                        "\xEF\xBB\xBF"
                        "Elapsed,JobID,Submit,NCPUS\n6,2,0,1\n7,3,0,1\n"
                        "JobID Submit Elapsed \n----- ------ ------- \n4          0       8 \n");
    cr_assert_eq(trace_info(trace).cpu_seconds, 5 + 6 + 7 + 8);
    cr_assert_eq(trace_info(trace).skipped, 1);
}

Test(trace_load, a_later_dump_outdates_what_was_pending_or_running)
{
    const char *header = "JobID|State|Submit|Start|End|Elapsed\n";
    const char *first = temp_file(
        "a",
        text_of(
            "%s1|RUNNING|0|1|Unknown|4\n2|PENDING|0|Unknown|Unknown|0\n3_[0-2]|PENDING|1|Unknown|Unknown|0\n"
            "4|RUNNING|2|2|Unknown|3\n",
            header));
    const char *second =
        temp_file("b", text_of("%s1|COMPLETED|0|1|9|8\n2|CANCELLED|0|None|7|0\n3_0|COMPLETED|1|9|12|3\n"
                               "3_[1-2]|PENDING|1|Unknown|Unknown|0\n4|RUNNING|2|2|Unknown|20\n",
                               header));
    for (int turn = 0; turn < 2; turn++) {
        g_autoptr(GpusimTrace) trace =
            gpusim_trace_load(turn == 0 ? LIST(first, second) : LIST(second, first), NULL, NULL);
        cr_assert_eq(trace->jobs->len, 6);
        cr_assert(job_called(trace, "1")->fate == FATE_COMPLETED &&
                  job_called(trace, "2")->fate == FATE_CANCELLED);
        cr_assert(job_called(trace, "4")->run_s == 20 && job_called(trace, "3_2")->fate == FATE_PENDING);
    }
}

Test(trace_load, waiting_tasks_that_a_later_dump_shows_as_cancelled_count_once)
{
    const char *header = "JobID|State|Submit|Start|End|Elapsed\n";
    const GpusimTrace *trace = trace_from_text(text_of(
        "%s3_[0-4]|PENDING|1|Unknown|Unknown|0\n%s3_[1-3:2,4]|CANCELLED|1|None|7|0\n", header, header));
    cr_assert_eq(trace->jobs->len, 3);
    cr_assert(job_called(trace, "3_0")->fate == FATE_PENDING &&
              job_called(trace, "3_2")->fate == FATE_PENDING);
}

Test(trace_load, a_folder_stands_for_its_dump_or_else_for_all_its_files)
{
    temp_file("days/1", "submit,runtime\n0,1\n");
    temp_file("days/2", "submit,runtime\n5,1\n");
    cr_assert_eq(trace_info(trace_from_file(temp_path("days"), NULL)).records, 2);
    temp_file("site/slurm.conf", "NodeName=n1\n");
    temp_file("site/jobs.sacct", "JobID|Submit|Elapsed\n1|0|5\n");
    cr_assert_eq(trace_info(trace_from_file(temp_path("site"), NULL)).records, 1);
}

Test(trace_dates, a_later_row_settles_the_order_of_dates_with_points)
{
    const char *head = "job_id,submit,runtime,name\n1,01.02.2025 00:00,5,1.13.22\n";
    const gint64 january_2 = 1735776000;
    const gint64 february_1 = 1738368000;
    cr_assert_eq(job_called(trace_from_text(head), "1")->submit, february_1);
    cr_assert_eq(job_called(trace_from_text(text_of("%s2,13.02.2025,5,\n", head)), "1")->submit, february_1);
    const GpusimTrace *trace = trace_from_text(text_of("%s2,01.13.2025,5,\n", head));
    cr_assert_eq(job_called(trace, "1")->submit, january_2);
    cr_assert_eq(job_called(trace, "2")->submit, january_2 + 11L * 86400);
}
