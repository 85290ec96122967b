/* gpusim compare: its scenarios, its words and its formats. */
#include "tests/tools/shell.h"

static const char *on_recording(const char *options)
{
    const char *site = source_path("tests/recordings/mixed-a-backfill");
    return text_of("gpusim compare --trace '%s/jobs.sacct' --cluster '%s' %s", site, site, options);
}

static const char *on_small_site(const char *options)
{
    return text_of("gpusim compare %s --replicates 4 %s", write_small_site(), options);
}

static json_t *scenario_of(const char *command, gsize index)
{
    json_t *document = outcome_json(run_shell(text_of("%s --format json", command)));
    return json_array_get(json_object_get(document, "scenarios"), index);
}

static json_t *change_of(const json_t *scenario, const char *metric)
{
    return json_object_get(json_object_get(scenario, "change"), metric);
}

static const char *text_in(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

static const char *as_text(const json_t *value)
{
    return keep(json_dumps(value, JSON_ENCODE_ANY), free);
}

Test(compare, turning_backfill_off_is_worse)
{
    json_t *scenario = scenario_of(on_recording("--try SchedulerType=sched/builtin"), 1);
    cr_assert_str_eq(text_in(change_of(scenario, "wait.mean"), "verdict"), "worse");
    assert_contains(text_in(scenario, "headline"), "Verdict on SchedulerType=sched/builtin: worse.");
    assert_contains(text_in(scenario, "headline"), "covers this trace only");
    cr_assert_str_eq(as_text(json_object_get(scenario, "differences")),
                     "[\"SchedulerType=sched/builtin (was SchedulerType=sched/backfill)\"]");
}

Test(compare, a_configuration_against_itself_differs_by_nothing)
{
    const char *conf = source_path("tests/recordings/mixed-a-backfill/slurm.conf");
    json_t *scenario = scenario_of(on_recording(text_of("--replicates 3 --against '%s'", conf)), 1);
    const char *metric = NULL;
    json_t *change = NULL;
    cr_assert_gt(json_object_size(json_object_get(scenario, "change")), 20);
    json_object_foreach(json_object_get(scenario, "change"), metric, change)
    {
        cr_assert_str_eq(text_in(change, "verdict"), "unclear", "%s", metric);
        cr_assert(json_number_at(change, "delta") == 0 && json_number_at(change, "low") == 0 &&
                  json_number_at(change, "high") == 0);
    }
    /* So the QOS and accounts beside the baseline's slurm.conf have been kept. */
    cr_assert_eq(json_array_size(json_object_get(scenario, "differences")), 0);
}

Test(compare, each_scenario_has_the_figures_that_run_gives)
{
    json_t *scenario = scenario_of(on_recording("--replicates 2 --seed 5 --policy priority,slurm"), 1);
    const char *site = source_path("tests/recordings/mixed-a-backfill");
    json_t *run = outcome_json(run_gpusim("--trace", text_of("%s/jobs.sacct", site), "--cluster", site,
                                          "--seed", "5", "--format", "json"));
    cr_assert(json_equal(json_object_get(scenario, "wait"), json_object_get(run, "wait")));
    cr_assert_eq(json_number_at(change_of(scenario, "wait.p90"), "after"), json_number_at(run, "wait.p90"));
}

Test(compare, threads_and_other_scenarios_change_no_byte)
{
    const char *command = on_recording("--replicates 5 --policy slurm,backfill,priority");
    cr_assert_str_eq(run_shell(text_of("%s --format json --threads 1", command)).out,
                     run_shell(text_of("%s --format json --threads 8", command)).out);
    cr_assert(json_equal(scenario_of(command, 2),
                         scenario_of(on_recording("--replicates 5 --policy slurm,priority"), 1)));
}

Test(compare, each_policy_meets_each_change)
{
    const char *out =
        run_shell(on_small_site("--policy priority,backfill --try 'NodeName=n1 Gres=gpu:a100:3'")).out;
    assert_contains(out, "Verdict on priority with NodeName=n1 Gres=gpu:a100:3 in place of priority: better. "
                         "Jobs wait less. The mean wait falls from 1h 40m to 0s");
    assert_contains(out, "Verdict on backfill in place of priority: no change.");
    assert_contains(out, "3: backfill with NodeName=n1 Gres=gpu:a100:3");
    assert_contains(out, "NodeName=n1 Gres=gpu:a100:3 (was Gres=gpu:a100:1)");
    assert_contains(out, "Idle GPU-hours");
}

Test(compare, a_file_stands_in_for_the_one_of_its_name)
{
    write_small_site();
    temp_file("qos.txt", "Name|MaxJobsPU\nnormal|5\n");
    temp_file("new/qos.txt", "Name|Priority\nnormal|7\n");
    json_t *scenario = scenario_of("gpusim compare --trace jobs.csv --cluster . --against new/qos.txt", 1);
    cr_assert_str_eq(as_text(json_object_get(scenario, "differences")),
                     "[\"QOS=normal Priority=7 without MaxJobsPerUser (was MaxJobsPerUser=5)\"]");
}

Test(compare, yaml_without_nodes_is_laid_over_the_baseline)
{
    temp_file("more.yaml",
              "what_if: [AddNodes=2 Like=n1]\noutages:\n  - {nodes: n1, start: 90000, end: 90001}\n");
    temp_file("other.yaml", "\uFEFFnodes: # all new\n  - {name: m1, cpus: 4, gpus: 3}\n");
    const char *command = on_small_site("--policy backfill --against more.yaml --against other.yaml");
    cr_expect_eq(json_number_at(scenario_of(command, 1), "wait.max"), 0);
    assert_contains(as_text(json_object_get(scenario_of(command, 2), "differences")), "n1");
}

Test(compare, slips_are_errors_with_a_suggestion)
{
    static const char *const cases[][2] = {
        {"--try SchedulerTyp=sched/builtin",
         "--try 'SchedulerTyp=sched/builtin': unknown key SchedulerTyp; did you mean SchedulerType?"},
        {"--try 'PartitionName=mian MaxTime=1'", "did you mean main?"},
        {"--policy priority,backfill --set 'PartitionName=main MaxTim=1'", "did you mean MaxTime?"},
        {"--set SchedulerType=sched/builtin", "nothing to compare"},
        {"--policy priority,", "policy"},
        {"--against none.conf", "none.conf"},
        {"--try ' '", "--try is empty"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = run_shell(on_small_site(cases[i][0]));
        cr_assert_eq(outcome.status, 2, "%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
    }
}

Test(compare, a_change_without_effect_says_why)
{
    static const char *const cases[][2] = {
        {"--try 'QOS=normal MaxJobsPerUser=1'", "without AccountingStorageEnforce=limits"},
        {"--set PriorityType=priority/basic --try PriorityWeightJobSize=100", "under priority/basic"},
        {"--try DefMemPerCPU=4000", "the recorded requests already contain"},
        {"--try 'PartitionName=main DefaultTime=5'", "the recorded requests already contain"},
        {"--policy backfill --try SchedulerType=sched/builtin", "--policy slurm does"},
        {"--try 'PartitionName=main MaxTime=1-0'", "held back"},
        {"--try 'PartitionName=debug Nodes=n1'", "No job runs in the new partition debug"},
        {"--try MaxJobCount=5", "does not model"},
        {"--try SlurmctldPort=7000", "the same in all that bears on scheduling"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(text_in(scenario_of(on_small_site(cases[i][0]), 1), "headline"), cases[i][1]);
}

Test(compare, a_mistyped_name_is_not_taken_for_a_limit_that_is_never_reached)
{
    static const char *const cases[][2] = {
        {"QOS=nromal MaxJobsPerUser=1", "did you mean the QOS normal?"},
        {"Account=visoin GrpJobs=1", "did you mean the account vision?"},
        {"QOS=normal MaxTRESPerUser=gres/gpus=1", "no node has a GRES of that name"},
        {"QOS=normal MaxTRESPerUser=gres/gpu:a10=1", "no node has a GRES of that name"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *command = on_recording(text_of("--replicates 1 --try '%s'", cases[i][0]));
        assert_contains(text_in(scenario_of(command, 1), "headline"), cases[i][1]);
    }
}

Test(compare, says_why_jobs_are_newly_rejected)
{
    assert_contains(run_shell(on_small_site("--try 'PartitionName=main MaxTime=1'")).out,
                    "partition main has MaxTime=00:01:00");
}

Test(compare, says_when_one_partition_cannot_keep_up)
{
    /* Each hour brings two hours of work for the partition's one CPU. The cluster has a hundred more. */
    g_autoptr(GString) jobs = g_string_new("submit,runtime,time_limit,partition\n0,1,1,big\n");
    for (int hour = 0; hour < 60; hour++)
        g_string_append_printf(jobs, "%d,7200,7200,small\n", hour * 3600);
    temp_file("jobs.csv", jobs->str);
    temp_file("slurm.conf", "NodeName=n1 CPUs=1\nNodeName=n2 CPUs=100\n"
                            "PartitionName=small Nodes=n1\nPartitionName=big Nodes=n2\n");
    const char *command = "gpusim compare --trace jobs.csv --cluster slurm.conf --policy backfill --try";
    Outcome outcome = run_shell(text_of("%s 'NodeName=n1 CPUs=2'", command));
    assert_contains(outcome.out, "these waits depend on the trace's length");
    assert_contains(outcome.err, "warning: Over 10% of the work of the partition small is waiting");
    outcome = run_shell(text_of("%s 'NodeName=n1 CPUs=3' --set 'NodeName=n1 CPUs=2'", command));
    assert_lacks(text_of("%s%s", outcome.out, outcome.err), "trace's length");

    run_shell("for i in $(seq 40); do echo 212400,7200,7200,small; done >> jobs.csv"); /* a last burst */
    outcome = run_shell(text_of("%s 'NodeName=n1 CPUs=3' --set 'NodeName=n1 CPUs=2'", command));
    assert_contains(outcome.out, "better. Jobs wait less.");
    assert_lacks(text_of("%s%s", outcome.out, outcome.err), "trace's length");
}

Test(compare, names_stay_text_in_markdown_and_csv)
{
    const char *command = on_small_site("--try 'NodeName=n1 Gres=gpu:a100:3' --by user");
    run_shell("sed -i 's/u1/<script>|x/; s/u2/=cmd()/' jobs.csv");
    const char *markdown = run_shell(text_of("%s --format markdown", command)).out;
    assert_contains(markdown, "| user &lt;script&gt;\\|x |");
    assert_lacks(markdown, "<script>");
    const char *csv = run_shell(text_of("%s --format csv", command)).out;
    assert_contains(csv, "scenario,by,group,metric,before,after,delta,low,high,verdict,blocks\n");
    assert_contains(csv, ",user,'=cmd(),wait.mean,");
}

Test(compare, a_window_without_jobs_is_not_said_to_show_that_nothing_changes)
{
    const char *out = run_shell(on_small_site("--from 2100-01-01 --try Load=200%")).out;
    assert_contains(out, "Verdict on Load=200%: cannot-tell. There is nothing to compare");
}

/* The long job is requeued after an hour either way, so every job waits as long as before. */
Test(compare, checkpoints_that_save_work_are_better_though_no_wait_changes)
{
    temp_file("slurm.conf", "PreemptType=preempt/qos\nPreemptMode=REQUEUE\nNodeName=g1 CPUs=8 Gres=gpu:4\n"
                            "QOS=low\nQOS=normal Preempt=low\n");
    temp_file("jobs.csv", "submit,runtime,time_limit,gpus,qos\n0,7200,9000,4,low\n3700,600,900,4,normal\n");
    assert_contains(run_shell("gpusim compare --trace jobs.csv --cluster slurm.conf --replicates 5 "
                              "--try 'Jobs=ALL QOS=low Checkpoint=30m'")
                        .out,
                    "better. Stopped jobs lose less work");
}
