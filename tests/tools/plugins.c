/* Plug-ins, through the command. */
#include "tests/tools/shell.h"

#define SJBF BUILD_ROOT "/examples/sjbf.so"

/* User a's first two jobs take 10 s each, so job 5 is expected to fit before job 4's turn at 200. By its
 * limit it would not, and would wait until 210. */
static const char *small_site(void)
{
    temp_file("jobs.csv",
              "job_id,submit,runtime,time_limit,cpus,user\n"
              "1,0,10,900,1,a\n2,0,10,900,1,a\n3,100,100,100,1,b\n4,101,10,10,2,c\n5,102,10,900,1,a\n");
    return "--trace jobs.csv --set 'NodeName=n1 CPUs=2' --format json";
}

static double mean_wait(const char *policy)
{
    return json_number_at(outcome_json(run_shell(text_of("gpusim %s --policy %s", small_site(), policy))),
                          "wait.mean");
}

Test(plugins, example_backfills_by_its_prediction)
{
    cr_expect_float_eq(mean_wait("backfill"), (99 + 108) / 5.0, 1e-6);
    cr_expect_float_eq(mean_wait(SJBF), 99 / 5.0, 1e-6);
}

Test(plugins, path_may_be_bare_or_hold_a_colon)
{
    cr_assert_eq(run_shell("mkdir a:b && cp " SJBF " mine.so && cp mine.so a:b").status, 0);
    cr_expect_float_eq(mean_wait("mine.so"), 99 / 5.0, 1e-6);
    cr_expect_float_eq(mean_wait("a:b/mine.so"), 99 / 5.0, 1e-6);
}

Test(plugins, explain_takes_one)
{
    Outcome outcome = run_shell(text_of("gpusim explain 4 %s --policy " SJBF, small_site()));
    cr_expect_eq(json_number_at(json_array_get(json_object_get(outcome_json(outcome), "waits"), 0), "to"),
                 200);
}

Test(plugins, compare_takes_one_beside_a_built_in_policy)
{
    json_t *root = outcome_json(
        run_shell(text_of("gpusim compare %s --threads 2 --policy backfill," SJBF, small_site())));
    json_t *scenario = json_array_get(json_object_get(root, "scenarios"), 1);
    cr_expect_float_eq(json_number_at(scenario, "wait.mean"), 99 / 5.0, 1e-6);
}

Test(plugins, check_holds_one_to_a_service_level_and_a_baseline)
{
    const char *check = text_of("gpusim check %s", small_site());
    cr_expect_eq(run_shell(text_of("%s --require 'wait.max <= 100s' --policy backfill", check)).status, 1);
    cr_expect_eq(run_shell(text_of("%s --require 'wait.max <= 100s' --policy " SJBF, check)).status, 0);
    cr_expect_eq(run_shell(text_of("%s --baseline b.json --update --policy " SJBF, check)).status, 0);
    cr_expect_eq(run_shell(text_of("%s --baseline b.json --exact --policy " SJBF, check)).status, 0);
    cr_expect_eq(run_shell(text_of("%s --baseline b.json --exact --policy backfill", check)).status, 1);
}

Test(plugins, example_lowers_the_slowdown_of_easy_on_kth_sp2)
{
    const char *log = reference_path("swf/KTH-SP2.swf.gz");
    double slowdowns[2];
    for (int i = 0; i < 2; i++)
        slowdowns[i] =
            json_number_at(outcome_json(run_gpusim("--trace", log, "--policy", i == 0 ? "backfill" : SJBF,
                                                   "--format", "json")),
                           "bounded_slowdown.mean");
    cr_expect_lt(slowdowns[1], 0.8 * slowdowns[0]);
}

Test(plugins, flawed_ones_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {BUILD_ROOT "/tests/plugins/version.so", "built for version 2 of the plug-in interface"},
        {BUILD_ROOT "/tests/plugins/size.so", "built for a later release"},
        {BUILD_ROOT "/tests/plugins/nameless.so", "must end with GPUSIM_PLUGIN("},
        {BUILD_ROOT "/tests/plugins/unlinked.so", "gpusim_function_of_a_later_release"},
        {BUILD_ROOT "/tests/plugins/lazy.so", "policy lazy never started a job"},
        {SJBF ":depth=2", "policy sjbf has no option \"depth\""},
        {"./jobs.csv", "./jobs.csv: cannot be loaded as a plug-in"},
        {"./missing.so", "./missing.so: there is no such plug-in file"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = run_shell(text_of("gpusim %s --policy %s", small_site(), cases[i][0]));
        cr_expect_eq(outcome.status, 2);
        cr_expect_str_empty(outcome.out);
        assert_contains(outcome.err, cases[i][1]);
    }
}

#define LAS BUILD_ROOT "/examples/las.so"

/* Each day a job of 14 hours fills the node, and five short ones come an hour apart. */
static const char *long_and_short_jobs(void)
{
    g_autoptr(GString) jobs = g_string_new("job_id,submit,runtime,time_limit,gpus\n");
    for (int i = 0; i < 6 * 20; i++)
        g_string_append_printf(jobs, "%d,%d,%d,86400,1\n", i, i / 6 * 86400 + i % 6 * 3600,
                               i % 6 == 0 ? 50400 : 60);
    temp_file("jobs.csv", jobs->str);
    return "--trace jobs.csv --set 'NodeName=n1 CPUs=2 Gres=gpu:1'";
}

Test(plugins, stops_that_lose_no_work_do_not_count_as_kills)
{
    const char *command = text_of("gpusim compare %s --replicates 2 --format json --policy priority," LAS,
                                  long_and_short_jobs());
    json_t *saving = json_array_get(json_object_get(outcome_json(run_shell(command)), "scenarios"), 1);
    cr_expect_eq(json_number_at(saving, "stops.count"), 100);
    cr_expect_float_eq(json_number_at(saving, "stops.gpu_hours"), 100 * 30 / 3600.0, 1e-6);
    cr_expect_float_eq(json_number_at(saving, "wait.mean"), 100 * (10 + 60) / 120.0, 1e-6);
    cr_expect_str_eq(json_string_value(json_object_get(saving, "verdict")), "better");
    json_t *losing = json_array_get(
        json_object_get(outcome_json(run_shell(text_of("%s --set Checkpoint=none", command))), "scenarios"),
        1);
    cr_expect_eq(json_number_at(losing, "stops.lost_all"), 20);
    cr_expect_str_eq(json_string_value(json_object_get(losing, "verdict")), "trade-off");
}

Test(plugins, explain_adds_up_the_runs_of_a_stopped_job)
{
    const char *story = run_shell(text_of("gpusim explain 0 %s --policy " LAS, long_and_short_jobs())).out;
    assert_contains(story, "4 more runs");
    assert_contains(story, "it waited 5m 0s and ran 14h");
}
