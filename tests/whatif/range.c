/* The range over the cost of sharing, and the break-even, as compare gives them. */
#include "tests/support/program.h"
#include "tests/whatif/what-ifs.h"

#define TWO_JOBS GPU_JOBS "1,0,6365,7200,1\n2,0,6365,7200,1\n"
#define HALVES "MIG=n1 Layout=3g.40gb:2"

static Outcome compare(const char *jobs, const char *site, const char *option, const char *value,
                       const char *format)
{
    return run_gpusim("compare", "--trace", temp_file("jobs.csv", jobs), "--set", site, option, value,
                      "--replicates", "1", "--format", format);
}

static json_t *range_in(Outcome outcome)
{
    return json_object_get(json_array_get(json_object_get(outcome_json(outcome), "scenarios"), 1), "sharing");
}

static json_t *range_of(const char *jobs, const char *site, const char *line)
{
    return range_in(compare(jobs, site, "--try", line, "json"));
}

static double after(const json_t *range, const char *speeds, const char *metric)
{
    return json_number_at(json_object_get(json_object_get(json_object_get(range, speeds), "change"), metric),
                          "after");
}

/* One after the other, two jobs take one and a half run times on average. Side by side they match that at two
 * thirds of their speed. */
Test(range, mig_gives_three_ends_and_the_break_even)
{
    const json_t *range = range_of(TWO_JOBS, ONE_A100, HALVES);
    cr_expect_eq(after(range, "cautious", "turnaround.mean"), 12730);
    cr_expect_eq(after(range, "typical", "turnaround.mean"), 9500);
    cr_expect_eq(after(range, "hopeful", "turnaround.mean"), 6700);
    cr_expect_float_eq(json_number_at(range, "typical.speed"), 0.67, 1e-9);
    cr_expect_float_eq(json_number_at(range, "break_even"), 0.67, 1e-9);
}

Test(range, shards_and_the_policy_oversubscribe_have_one_too)
{
    const char *jobs = GPU_JOBS "1,0,1000,1200,1\n2,0,1000,1200,1\n";
    const json_t *ranges[] = {
        range_of(jobs, ONE_A100, "Shard=n1 PerGPU=2"),
        range_in(compare(jobs, ONE_A100, "--policy", "backfill,oversubscribe", "json"))};
    for (gsize i = 0; i < G_N_ELEMENTS(ranges); i++) {
        cr_expect_eq(after(ranges[i], "cautious", "turnaround.mean"), 2000);
        cr_expect_eq(after(ranges[i], "typical", "turnaround.mean"), 1480);
        cr_expect_eq(after(ranges[i], "hopeful", "turnaround.mean"), 1000);
        cr_expect_float_eq(json_number_at(ranges[i], "break_even"), 0.67, 1e-9);
    }
}

/* The two large jobs ran side by side, and now take turns on the GPU that is left. */
Test(range, jobs_that_need_whole_gpus_pay)
{
    const char *jobs =
        MEASURED_JOBS "1,0,1000,1000,1,,70G\n2,0,1000,1000,1,,70G\n3,0,100,100,1,,5G\n4,0,100,100,2,,70G\n";
    const json_t *range = range_of(jobs, "NodeName=n1 CPUs=8 Gres=gpu:a100:2", HALVES " Cards=1");
    cr_expect_eq(after(range, "typical", "wait.whole_gpu_mean"), 500);
    cr_expect_eq(json_number_at(range, "whole_gpu_jobs.compared"), 2);
    cr_expect_eq(json_number_at(range, "whole_gpu_jobs.dropped"), 1);
    cr_expect(json_is_null(json_object_get(range, "break_even")));
}

/* Below 6365 / 7200 of their speed both jobs time out, which is no gain. */
Test(range, jobs_that_time_out_do_not_pay_off)
{
    const json_t *range = range_of(TWO_JOBS, ONE_A100, HALVES " Limits=fixed");
    cr_expect_float_eq(json_number_at(range, "break_even"), 0.89, 1e-9);
    cr_expect_eq(json_number_at(range, "cautious.comparison.newly.timed_out"), 2);
}

Test(range, a_baseline_that_shares_gets_the_same_speeds)
{
    const json_t *range = range_of(TWO_JOBS, ONE_A100 HALVES, "GPUs=ALL Speed=2");
    const json_t *change =
        json_object_get(json_object_get(json_object_get(range, "cautious"), "change"), "turnaround.mean");
    cr_expect_eq(json_number_at(change, "before"), 12730);
    cr_expect_eq(json_number_at(change, "after"), 6365);
    cr_expect_null(json_object_get(range, "break_even"));
}

Test(range, there_is_none_where_speeds_are_certain)
{
    cr_expect_null(range_of(TWO_JOBS, ONE_A100, "AddNodes=1 Like=n1"));
    cr_expect_null(range_of(TWO_JOBS, ONE_A100, HALVES "; SharingSpeed=cautious"));
    cr_expect_null(range_of(TWO_JOBS, ONE_A100, "Jobs=ALL Speed=50%"));
    cr_expect_not_null(range_of(TWO_JOBS, ONE_A100, "Jobs=ALL Speed=50%,60%,70%"));
}

Test(range, every_format_has_it)
{
    const char *const formats[][2] = {
        {"table", "It pays off if jobs keep at least 67% of their speed."},
        {"markdown", "| By the cost of sharing | cautious | typical | hopeful |"},
        {"csv", ",sharing,cautious,turnaround.mean,9547.5,12730,"},
        {"csv", ",sharing,,break_even,,0.67,"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        assert_contains(compare(TWO_JOBS, ONE_A100, "--try", HALVES, formats[i][0]).out, formats[i][1]);
}

Test(range, compare_says_why_a_rule_changes_nothing)
{
    assert_contains(compare(TWO_JOBS, ONE_A100, "--try", "Jobs=ALL GPUs=8 Speed=2", "table").out,
                    "selects no job");
    Outcome slip = compare(TWO_JOBS, ONE_A100, "--try", "Jobs=ALL Partition=alll Speed=2", "table");
    cr_expect_eq(slip.status, 2);
    assert_contains(slip.err, "there is no partition alll; did you mean all?");
}

Test(range, explain_follows_a_what_if)
{
    Outcome outcome = run_gpusim("explain", "2", "--trace", temp_file("jobs.csv", TWO_JOBS), "--set",
                                 ONE_A100, "--set", "MIG=n1 Layout=3g.40gb", "--format", "json");
    const json_t *wait = json_array_get(json_object_get(outcome_json(outcome), "waits"), 0);
    cr_expect_eq(json_number_at(wait, "to") - json_number_at(wait, "from"), 9500);
}

Test(range, the_break_even_is_the_same_on_any_number_of_threads)
{
    const char *jobs = temp_file("jobs.csv", TWO_JOBS);
    const char *alone = NULL;
    for (const char *const *threads = LIST("1", "2", "7", "64"); *threads != NULL; threads++) {
        Outcome outcome = run_gpusim("compare", "--trace", jobs, "--set", ONE_A100, "--try", HALVES,
                                     "--replicates", "1", "--threads", *threads, "--format", "json");
        cr_expect_float_eq(json_number_at(range_in(outcome), "break_even"), 0.67, 1e-9);
        alone = alone != NULL ? alone : outcome.out;
        cr_expect_str_eq(outcome.out, alone);
    }
}
