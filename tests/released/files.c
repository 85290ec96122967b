/* The files that release 0.1.0 stored. The expected figures are those that it printed. */
#include "tests/tools/shell.h"

#define SITE "--trace jobs.csv.gz --cluster cluster.yaml"

/* Runs a command line in a copy of the release's folder. */
static Outcome run_in_copy(const char *line)
{
    return run_shell(text_of("cp -R '%s/.' . && %s", source_path("tests/released/0.1.0"), line));
}

Test(released, the_baseline_passes_its_set_up_and_fails_a_worse_one)
{
    const char *check = "gpusim check " SITE " --policy backfill --baseline baseline.json";
    Outcome outcome = run_in_copy(text_of("%s --exact --tolerance 0", check));
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
    outcome = run_in_copy(text_of("%s --set 'NodeName=a[05-06] State=DOWN'", check));
    cr_expect_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
    assert_contains(outcome.out, "wait.mean goes from 2h 38m"); /* its mean of 9454 s */
    ;
}

static void expect_the_study(const char *line)
{
    static const double mean_waits[] = {9432.065, 8498.3415, 7191.344};
    const json_t *scenarios = json_object_get(outcome_json(run_in_copy(line)), "scenarios");
    cr_assert_eq(json_array_size(scenarios), G_N_ELEMENTS(mean_waits));
    for (gsize i = 0; i < G_N_ELEMENTS(mean_waits); i++)
        cr_expect_float_eq(json_number_at(json_array_get(scenarios, i), "wait.mean"), mean_waits[i], 1e-6);
}

Test(released, the_results_of_a_study_merge)
{
    expect_the_study("gpusim merge study.results --format json");
    for (const char *const *way = LIST("", "--format csv", "--format markdown", "--report -"); *way != NULL;
         way++)
        assert_contains(run_in_copy(text_of("gpusim merge study.results %s", *way)).out, "buy nodes=2");
}

Test(released, the_study_resumes)
{
    expect_the_study("gpusim compare " SITE " --study study.yaml --replicates 2 --format json");
}

Test(released, the_study_runs_with_other_options)
{
    expect_the_study("gpusim compare " SITE " --study study.yaml --replicates 3 --format json");
}

Test(released, the_collected_folder_is_a_trace_and_a_cluster)
{
    const json_t *run =
        outcome_json(run_in_copy("gpusim --trace collected --cluster collected --format json"));
    cr_expect_eq(json_number_at(run, "jobs.read"), 18);
    cr_expect_eq(json_number_at(run, "jobs.ran"), 15);
    cr_expect_float_eq(json_number_at(run, "hours.gpu"), 196.0358, 1e-3);
}

Test(released, the_mapping_names_its_columns)
{
    const json_t *page =
        outcome_json(run_in_copy("gpusim inspect --trace mapped.csv --columns ./mapping.yaml --format json"));
    cr_expect_eq(json_number_at(page, "trace.gpu_seconds"), 120);
    cr_expect_eq(json_number_at(page, "trace.first_submit"), 1507532515);
}
