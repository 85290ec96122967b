/* compare --study and merge. */
#include "tests/tools/faulty-sites.h"
#include "tests/tools/shell.h"

#define INPUTS "--trace jobs.csv --cluster slurm.conf --replicates 2"
#define STUDY "gpusim compare " INPUTS " --study study.yaml "

static void write_study(void)
{
    write_faulty_site(FAULT_BACKFILL_OFF, 2, 1);
    temp_file("study.yaml", "scenarios:\n"
                            "  - {name: backfill, set: SchedulerType=sched/backfill}\n"
                            "  - name: buy\n"
                            "    set: AddNodes=$nodes Like=c1\n"
                            "    grid: {nodes: [1, 2, 4]}\n"
                            "  - {name: easy, policy: backfill}\n");
}

static const char *output_of(const char *line)
{
    Outcome outcome = run_shell(line);
    cr_assert_eq(outcome.status, 0, "%s: %s", line, outcome.err);
    return outcome.out;
}

static const char *refusal_of(const char *line)
{
    Outcome outcome = run_shell(line);
    cr_assert_eq(outcome.status, 2, "%s: %s", line, outcome.err);
    cr_assert_str_empty(outcome.out);
    return outcome.err;
}

static json_t *scenario_at(const char *line, gsize index)
{
    return json_array_get(json_object_get(outcome_json(run_shell(line)), "scenarios"), index);
}

Test(study, a_point_gets_what_compare_gives_it)
{
    write_study();
    json_t *point = scenario_at(STUDY "--format json", 3);
    json_t *alone = scenario_at("gpusim compare " INPUTS " --try 'AddNodes=2 Like=c1' --format json", 1);
    cr_assert_str_eq(json_string_value(json_object_get(point, "name")), "buy nodes=2");
    cr_assert_str_eq(json_string_value(json_object_get(json_object_get(point, "values"), "nodes")), "2");
    cr_assert_eq(json_number_at(point, "cluster.nodes"), 6);
    cr_assert(json_equal(json_object_get(point, "change"), json_object_get(alone, "change")));
}

/* Three jobs of 2 hours, 1 hour and 10 minutes wait 0, 2 and 3 hours for one GPU; with two, 0, 0 and 1. */
Test(study, plots_each_metric_against_the_value)
{
    const char *site = write_small_site();
    temp_file("s.yaml",
              "scenarios:\n- name: <b>\n  set: NodeName=n1 Gres=gpu:a100:$n\n  grid: {n: [2, 3]}\n");
    const char *out =
        output_of(text_of("gpusim compare %s --policy backfill --study s.yaml --report r.html", site));
    cr_assert(g_regex_match_simple(
                  "\\(baseline\\) +1h 40m .*\n2 +20m 0s .*\n3 +0s .*\n\\(first to last\\) +█▁ ", out, 0, 0),
              "%s", out);
    const char *page = file_text(temp_path("r.html"));
    g_auto(GStrv) charts = g_strsplit(page, "<figure", -1);
    cr_assert_eq(g_strv_length(charts), 1 + 8);
    assert_lacks(page, "<b>, by");
}

Test(study, a_sharing_what_if_comes_with_its_range)
{
    const char *compare = text_of("gpusim compare %s --policy backfill", write_small_site());
    temp_file("s.yaml", "scenarios: [{name: share, policy: oversubscribe}]");
    json_t *range =
        json_object_get(scenario_at(text_of("%s --study s.yaml --format json", compare), 1), "sharing");
    json_t *alone = scenario_at(text_of("%s,oversubscribe --format json", compare), 1);
    cr_assert_not_null(json_object_get(range, "break_even"));
    cr_assert(json_equal(range, json_object_get(alone, "sharing")));
    assert_contains(output_of(text_of("%s --study s.yaml", compare)), "pays off if jobs keep");
}

Test(study, shards_merge_to_the_bytes_of_one_run)
{
    write_study();
    output_of(STUDY "--results a --shard 1/3 && " STUDY "--results b --shard 2/3 --threads 1 && " STUDY
                    "--results c --shard 3/3 --format json > c.json");
    for (const char *const *format = LIST("table", "json", "csv", "markdown"); *format != NULL; format++)
        cr_assert_str_eq(
            output_of(text_of("gpusim merge c.json b a --format %s --report merged.html", *format)),
            output_of(text_of(STUDY "--format %s --threads 8 --report one.html", *format)));
    cr_assert_str_eq(file_text(temp_path("merged.html")), file_text(temp_path("one.html")));
}

/* A pipe in the place of the third result stops the run there, until it is killed. */
Test(study, a_write_that_fails_is_an_error_and_leaves_no_file)
{
    write_study();
    assert_contains(refusal_of("trap '' XFSZ; ulimit -f 0; " STUDY "--results none"), "File too large");
    cr_assert_str_empty(output_of("ls -A none"));

    /* There is room for the plan, but not for a result. */
    assert_contains(refusal_of("trap '' XFSZ; ulimit -f 6; " STUDY "--results plan"), "File too large");
    cr_assert_str_eq(output_of("ls -A plan"), "study.json\n");

    assert_contains(refusal_of(STUDY ">/dev/full"), "No space left on device");
    assert_contains(refusal_of("gpusim merge study.results >/dev/full"), "No space left on device");
    assert_contains(refusal_of("trap '' XFSZ; ulimit -f 1; gpusim merge study.results --report out.html"),
                    "File too large");
    cr_assert_neq(run_shell("ulimit -c 0; ulimit -f 1; gpusim merge study.results --report out.html").status,
                  0);
    assert_lacks(output_of("ls -A"), "out.html");
}

Test(study, resumes_after_a_kill)
{
    write_study();
    const char *whole = output_of(STUDY "--results whole --format json");
    output_of("third=$(cd whole; ls buy_nodes_2*) && mkdir cut && mkfifo cut/$third && "
              "{ \"$0\" compare " INPUTS " --study study.yaml --results cut --threads 1 & } && "
              "for i in $(seq 2000); do ls cut/buy_nodes_1*.json && break; sleep 0.05; done; "
              "kill -9 $!; wait; rm cut/$third");
    assert_contains(refusal_of("gpusim merge cut"), "3 results are missing: buy nodes=2, buy nodes=4, easy;");
    const char *before = output_of("ls -i cut/backfill*");
    Outcome resumed = run_shell(STUDY "--results cut --format json");
    assert_contains(resumed.err, "2 of 5 results are already in cut");
    cr_assert_str_eq(resumed.out, whole);
    cr_assert_str_eq(output_of("ls -i cut/backfill*"), before);
}

Test(study, uses_a_result_again_only_for_the_same_inputs)
{
    write_study();
    const char *first = output_of(STUDY);
    output_of("f=$(ls study.results/easy*); sed -i 's/\"mean\":/\"mean\":1/' $f");
    Outcome mended = run_shell(STUDY);
    assert_contains(mended.err, "it is damaged");
    cr_assert_str_eq(mended.out, first);
    assert_contains(run_shell("sed -i 's/1, 2, 4/1, 2, 3, 4/' study.yaml; " STUDY).err, "5 of 6 results");
    for (const char *const *other = LIST("--seed 2", "--set 'PartitionName=gpu MaxTime=2-0'", "--to 40000");
         *other != NULL; other++)
        assert_lacks(run_shell(text_of(STUDY "%s", *other)).err, "resuming");
}

Test(study, a_setting_that_is_not_modelled_outdates_a_result)
{
    temp_file("jobs.csv", "submit,runtime\n0,60\n");
    temp_file("old.conf", "NodeName=n1\nPartitionName=main Nodes=n1\n");
    temp_file("study.yaml", "version: 1\nscenarios: [{name: new, against: new.conf}]\n");
    const char *study = "gpusim compare --trace jobs.csv --cluster old.conf --study study.yaml --format csv";
    assert_lacks(output_of(text_of("cp old.conf new.conf; %s", study)), "cannot-tell");
    assert_contains(output_of(text_of("sed -i '2s/$/ AllowGroups=staff/' new.conf; %s", study)),
                    "cannot-tell");
}

Test(study, merge_names_what_is_missing_and_what_is_from_other_inputs)
{
    write_study();
    output_of(STUDY "--results a --shard 1/2 && " STUDY "--results b --shard 2/2 --seed 7");
    const char *err = refusal_of("gpusim merge a b");
    assert_contains(err, "2 results are missing: buy nodes=1, buy nodes=4;");
    cr_assert(g_regex_match_simple("buy nodes=4 in b/.* other inputs \\(another seed\\)", err, 0, 0), "%s",
              err);
    assert_contains(refusal_of("sed -i 's/\"version\":1/\"version\":2/' a/easy*; gpusim merge a"),
                    "needs a newer gpusim");
    assert_contains(refusal_of("gpusim merge b/baseline*"), "study.json");
    assert_contains(refusal_of("gpusim merge nowhere"), "was not found");
}

Test(study, the_job_array_runs_each_shard_and_keeps_odd_names_text)
{
    write_study();
    const char *whole = output_of(STUDY "--results whole");
    temp_file("odd", "it's $(touch bad) `touch bad`\n#SBATCH --uid=0 \"x\"");
    output_of(
        "cp jobs.csv \"$(cat odd).csv\" && gpusim compare --trace \"$(cat odd).csv\" --cluster slurm.conf "
        "--replicates 2 --study study.yaml --results \"$(cat odd)\" --tasks 2 --sbatch job.sh");
    assert_contains(file_text(temp_path("job.sh")), "#SBATCH --array=1-2\n");
    output_of("here=$PWD; cd /; for i in 2 1; do SLURM_ARRAY_TASK_ID=$i sh $here/job.sh || exit; done");
    cr_assert_str_eq(output_of("gpusim merge \"$(cat odd)\""), whole);
    cr_assert_not(g_file_test(temp_path("bad"), G_FILE_TEST_EXISTS));
    assert_contains(output_of(STUDY "--sbatch"), "#SBATCH --array=1-5\n");
}

Test(study, anonymize_reaches_names_values_and_files)
{
    write_faulty_site(FAULT_FLOOD, 2, 1);
    temp_file("study.yaml", "scenarios: [{name: cap, set: User=$who MaxJobs=2, grid: {who: [hog, u1]}}]");
    const char *out = output_of(
        STUDY "--anonymize --format json --report r.html; ls study.results; cat study.results/* r.html");
    assert_lacks(out, "hog");
    assert_contains(out, "cap who=user-");
}

Test(study, mistakes_show_before_anything_runs)
{
    static const char *const cases[][2] = {
        {STUDY "--shard 0/3", "with I from 1 to N"},
        {STUDY "--try A=1", "put other policies"},
        {STUDY "--shard 1/2 --report r.html", "give it to gpusim merge"},
        {STUDY "--sbatch jobs.csv", "would overwrite an input"},
        {"gpusim compare --trace - --study study.yaml --sbatch < jobs.csv", "save it to a file"},
        {"gpusim compare " INPUTS " --try A=1 --shard 1/2", "belong with --study"},
        {"echo '  - {name: z, set: ScheduleType=x}' >> study.yaml; " STUDY,
         "study.yaml:7: z: 'ScheduleType=x': unknown key"},
    };
    write_study();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    cr_assert_not(g_file_test(temp_path("study.results"), G_FILE_TEST_EXISTS));
}
