/* Dates, numbers and headings whose meaning only the rest of the table settles. */
#include "tests/traces/loaded.h"

static const gint64 march_14 = 1741910400; /* of 2025 */

static const GpusimTrace *submitted(const char *first, const char *second)
{
    return trace_from_text(text_of("submit,runtime\n%s,5\n%s,5\n", first, second));
}

Test(spellings, a_short_year_is_at_the_end_that_changes_less)
{
    static const char *const days[][2] = {
        {"25/03/14", "25/03/15"},           {"14/03/25", "15/03/25"}, {"03/14/25", "03/15/25"},
        {"25-03-14", "25-03-15"},           {"14-03-25", "15-03-25"}, {"25.03.14 0:00", "25.03.15 0:00"},
        {"14.03.25 0:00", "15.03.25 0:00"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(days); i++) {
        const GpusimTrace *trace = submitted(days[i][0], days[i][1]);
        cr_expect(job_at(trace, 0)->submit == march_14 && job_at(trace, 1)->submit == march_14 + 86400, "%s",
                  days[i][0]);
    }
    cr_expect_eq(job_at(submitted("24/12/31", "25/01/01"), 1)->submit, 1735689600);
    cr_expect_eq(job_at(submitted("31/12/24", "01/01/25"), 1)->submit, 1735689600);
}

Test(spellings, a_later_file_that_belies_the_guess_of_the_year_is_refused)
{
    temp_file("days/1", "submit,runtime\n25/03/14 08:00,5\n");
    temp_file("days/2", "submit,runtime\n25/03/15 08:00,5\n");
    assert_contains(refusal_of(temp_path("days"), NULL), "--date-order ymd");
}

Test(spellings, digits_are_dates_if_the_first_submit_time_is_one)
{
    cr_expect_eq(job_at(submitted("20250313", "20250314"), 1)->submit, march_14);
    cr_expect_eq(job_at(submitted("2025031300", "2025031401"), 1)->submit, march_14 + 3600);
    cr_expect_eq(job_at(submitted("202503130000", "202503140001"), 1)->submit, march_14 + 60);
    cr_expect_eq(job_at(submitted("20250313000000", "20250314000001"), 1)->submit, march_14 + 1);
    cr_expect_eq(job_at(submitted("0", "20250314"), 1)->submit, 20250314);
    const char *path = temp_file("seconds", "submit,runtime\n20250314,5\n20250399,5\n");
    assert_contains(refusal_of(path, NULL), "submit=NAME:s");
    cr_expect_eq(job_at(trace_with_columns(path, "submit=submit:s"), 0)->submit, 20250314);
}

static gint64 first_run_s(const char *rows)
{
    return first_job(text_of("submit\truntime\tpriority\n%s", rows))->run_s;
}

Test(spellings, other_numbers_tell_thousands_from_decimals)
{
    cr_expect_eq(first_run_s("0\t3.601\t\n0\t5\t0,5\n"), 3601);
    cr_expect_eq(first_run_s("0\t3,601\t\n0\t5\t0,5\n"), 4);
    cr_expect_eq(first_run_s("0\t3,601\t0.5\n"), 3601);
    cr_expect_eq(first_run_s("0\t3.601\t1.234.567\n"), 3601);
    cr_expect_eq(first_run_s("0\t3.600\t\n0\t600\t\n"), 3600);
    cr_expect_eq(first_run_s("0\t3.600\t\n0\t600.000\t\n"), 4);
    cr_expect_eq(first_run_s("0\t3.601\t\n0\t600\t\n"), 4);
    cr_expect_eq(first_job("submit;runtime;priority\n0;3.601;0,5\n")->run_s, 3601);
    cr_expect_eq(first_job("submit,runtime,priority\n0,3.601,\"0,5\"\n")->run_s, 3601);
    cr_expect_eq(first_request("submit;runtime;mem\n0;0,5;16.384 MB\n")->mem_mb, 16384);
    assert_contains(trace_refusal("submit\truntime\n14.03.2025\t3.601\n"), "thousands separator");
}

Test(spellings, amounts_are_read_under_their_usual_headings)
{
    static const char *const headings[] = {"AllocGPUs,AllocatedCPUs,AllocMem",
                                           "# of GPUs,Number of cores,RAM (MB)",
                                           "gpu_request,ncores,mem_request_mb", "gres/gpu,n_procs,total_mem"};
    for (gsize i = 0; i < G_N_ELEMENTS(headings); i++) {
        Totals held = held_by(trace_from_text(text_of("submit,runtime,%s\n0,5,2,8,100\n", headings[i])), "1");
        cr_expect(count_gpus(held.gpus) == 2 && held.cpus == 8 && held.mem_mb == 100, "%s", headings[i]);
    }
    cr_expect_eq(first_request("submit,runtime,alloc_gpus,gpus,node\n0,5,4,2,n1\n")->gpus[0].count, 2);
    cr_expect_eq(first_job("submit,runtime,walltime\n0,5,60\n")->limit_s, 60);
}

Test(spellings, a_column_that_may_hold_the_only_gpus_must_be_named_or_ignored)
{
    const char *path = temp_file("jobs.csv", "submit,runtime,GPU cards\n0,5,2\n");
    assert_contains(refusal_of(path, NULL), "--columns 'gpus=GPU cards'");
    cr_expect_eq(trace_info(trace_with_columns(path, "gpus=GPU cards")).gpu_seconds, 10);
    cr_expect_eq(trace_info(trace_with_columns(path, "ignore=GPU cards")).gpu_seconds, 0);
    cr_expect_eq(first_job("submit,runtime,progress\n0,5,2\n")->run_s, 5);
}
