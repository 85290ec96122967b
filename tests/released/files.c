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
    /* Of its 18 rows, one is ten waiting array tasks, which the release took for one job. */
    cr_expect_eq(json_number_at(run, "jobs.read"), 18 + 9);
    cr_expect_eq(json_number_at(run, "jobs.ran"), 15 + 9);
    cr_expect_eq(json_number_at(run, "jobs.timed_out"), 1);
}

Test(released, the_mapping_names_its_columns)
{
    const json_t *page =
        outcome_json(run_in_copy("gpusim inspect --trace mapped.csv --columns ./mapping.yaml --format json"));
    cr_expect_eq(json_number_at(page, "trace.gpu_seconds"), 120);
    cr_expect_eq(json_number_at(page, "trace.first_submit"), 1507532515);
}

/* The release wrote each of windows/NAME.json with these options, --replicates 3 and --update. */
static const struct {
    const char *name, *options;
    const char *harmful;
} windows[] = {
    {"from-to",
     "--trace equal.sacct.gz --cluster four.conf --policy backfill --from 2025-03-05 --to 2025-03-09",
     "NodeName=g4 State=DOWN"},
    {"anonymized", "--trace equal.sacct.gz --cluster four.conf --policy backfill --to 2025-03-05 --anonymize",
     "PartitionName=gpu RootOnly=YES"},
    {"pending", "--trace pending.sacct.gz --cluster one.conf --from 2025-03-01T01:00",
     "NodeName=g1 Gres=gpu:a100:3"},
};

static Outcome check_window(gsize row, const char *more)
{
    return run_shell(text_of("cd '%s' && gpusim check %s --baseline %s.json --format json %s",
                             source_path("tests/released/0.1.0/windows"), windows[row].options,
                             windows[row].name, more));
}

Test(released, a_baseline_with_a_window_passes_its_set_up_and_fails_a_worse_one)
{
    for (gsize i = 0; i < G_N_ELEMENTS(windows); i++) {
        Outcome same = check_window(i, "--exact --tolerance 0");
        cr_expect_eq(same.status, 0, "%s: %s%s", windows[i].name, same.out, same.err);
        Outcome worse = check_window(i, text_of("--set '%s'", windows[i].harmful));
        cr_expect_eq(worse.status, 1, "%s: %s%s", windows[i].name, worse.out, worse.err);
        assert_contains(worse.out, "worse beyond tolerance and noise");
    }
}

Test(released, a_baseline_with_a_window_is_compared_with_figures_of_its_own_measure)
{
    for (gsize i = 0; i < G_N_ELEMENTS(windows); i++) {
        const json_t *checks = json_object_get(outcome_json(check_window(i, "")), "checks");
        cr_assert_geq(json_array_size(checks), 12);
        for (gsize each = 0; each < json_array_size(checks); each++) {
            const json_t *check = json_array_get(checks, each);
            cr_expect_eq(json_number_at(check, "before"), json_number_at(check, "after"), "%s: %s",
                         windows[i].name, json_string_value(json_object_get(check, "message")));
        }
    }
}

Test(released, an_old_baseline_cannot_vouch_for_a_setting_once_the_cluster_has_changed)
{
    cr_expect_eq(check_window(0, "--set 'NodeName=g1 Features=80gb,new'").status, 0);
    Outcome outcome = check_window(0, "--set KillWait=600");
    cr_expect_eq(outcome.status, 1);
    assert_contains(outcome.out, "not checked: KillWait=600");
}

Test(released, an_old_baseline_is_of_one_window_only)
{
    assert_contains(check_window(0, "--to 2025-03-10").err, "the trace has changed");
}

Test(released, a_baseline_of_a_folder_that_is_now_read_differently_is_still_a_gate)
{
    const char *check =
        "gpusim check --trace collected --cluster collected --baseline windows/collected.json";
    Outcome outcome = run_in_copy(check);
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
    outcome = run_in_copy(text_of("%s --set 'PartitionName=gpu MaxTime=0:30'", check));
    cr_expect_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
    assert_contains(outcome.out, "not checked: The trace");
}
