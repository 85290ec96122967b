/* A comparison under the alternatives of a fitted file. Each job runs for ten hours, so that the delays of
 * replicates hardly matter, and ann's four jobs come before bob's one. */
#include "tests/support/program.h"

#define HOUR_S 3600.0

static Outcome compare_under(const char *alternatives, const char *change, const char *format)
{
    const char *jobs = temp_file("jobs.csv", "job_id,user,submit,run_time,time_limit,cpus\n"
                                             "1,ann,0,36000,36000,1\n2,ann,0,36000,36000,1\n"
                                             "3,ann,0,36000,36000,1\n4,ann,0,36000,36000,1\n"
                                             "5,bob,0,36000,36000,1\n");
    const char *fitted =
        temp_file("fitted.yaml", text_of("fitted: [NodeName=n1 CPUs=1]\nalternatives: [%s]\n", alternatives));
    return run_gpusim("compare", "--trace", jobs, "--cluster", fitted, "--try", change, "--format", format,
                      "--replicates", "3");
}

static const json_t *scenario_under(const char *alternatives, const char *change)
{
    return json_array_get(
        json_object_get(outcome_json(compare_under(alternatives, change, "json")), "scenarios"), 1);
}

static const char *text_in(const json_t *scenario, const char *key)
{
    return json_string_value(json_object_get(scenario, key));
}

static double wait_change(const json_t *scenario, const char *figure)
{
    return json_number_at(json_object_get(json_object_get(scenario, "change"), "wait.mean"), figure);
}

/* With 1, 2 and 5 CPUs the mean wait is 20, 8 and 0 hours. */
Test(models, the_interval_covers_each_and_a_common_verdict_stands)
{
    const json_t *alone = scenario_under("", "NodeName=n1 CPUs=5");
    cr_assert_eq(json_number_at(alone, "comparison.models.count"), 1);
    cr_assert_float_eq(wait_change(alone, "high"), -20 * HOUR_S, 60);

    const json_t *both = scenario_under("NodeName=n1 CPUs=2", "NodeName=n1 CPUs=5");
    cr_assert_str_eq(text_in(both, "verdict"), "better");
    cr_assert_float_eq(wait_change(both, "delta"), -20 * HOUR_S, 60);
    cr_assert_float_eq(wait_change(both, "high"), -8 * HOUR_S, 60);
    cr_assert_float_eq(json_number_at(both, "comparison.models.least"), -20 * HOUR_S, 60);
    cr_assert_float_eq(json_number_at(both, "comparison.models.most"), -8 * HOUR_S, 60);
    assert_contains(compare_under("NodeName=n1 CPUs=2", "NodeName=n1 CPUs=5", "table").out,
                    "2 fit the record, and change the mean wait by -20h 0m to -8h 0m");
}

Test(models, a_gain_that_one_lacks_is_unclear)
{
    const json_t *scenario = scenario_under("Account=root GrpJobs=1", "NodeName=n1 CPUs=5");
    cr_assert_str_eq(text_in(scenario, "verdict"), "unclear");
    assert_contains(text_in(scenario, "reason"), "better under the best, and unclear under another");
    cr_assert_geq(wait_change(scenario, "high"), 0);
}

Test(models, opposite_verdicts_leave_none)
{
    const json_t *scenario = scenario_under("NodeName=n1 CPUs=5", "NodeName=n1 CPUs=2");
    cr_assert_str_eq(text_in(scenario, "verdict"), "cannot-tell");
    assert_contains(text_in(scenario, "reason"), "better under the best, and worse under another");
    cr_assert_float_eq(wait_change(scenario, "high"), 8 * HOUR_S, 60);
}

Test(models, a_change_that_only_another_model_feels_is_not_called_nothing)
{
    const json_t *scenario = scenario_under("NodeName=n1 CPUs=5", "Account=root GrpJobs=1");
    cr_assert_str_eq(text_in(scenario, "verdict"), "unclear");
    assert_contains(text_in(scenario, "reason"), "worse under another");
    cr_assert(json_is_false(json_object_get(json_object_get(scenario, "comparison"), "identical")));
}

Test(models, a_bad_value_in_one_is_an_error_with_its_line)
{
    assert_contains(compare_under("PriorityWeightAge=much", "NodeName=n1 CPUs=5", "json").err,
                    "fitted.yaml:2");
}
