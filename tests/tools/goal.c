/* compare and merge with --require and --minimize. On the small site, the longest wait is 3 hours; with one
 * more node it is 1 hour, and with two none. */
#include "tests/tools/shell.h"

#define SITE "--trace jobs.csv --cluster slurm.conf --policy backfill --replicates 2 "
#define STUDY "gpusim compare " SITE "--study buy.yaml "

static void write_purchase(guint most_nodes)
{
    write_small_site();
    temp_file("buy.yaml", text_of("scenarios:\n- name: buy\n  set: AddNodes=$nodes Like=n1\n"
                                  "  grid: {nodes: {from: 1, to: %u}}\n  cost: $nodes * 40000\n",
                                  most_nodes));
}

static const char *output_of(const char *line)
{
    Outcome outcome = run_shell(line);
    cr_assert_eq(outcome.status, 0, "%s: %s", line, outcome.err);
    return outcome.out;
}

static const char *choice_of(const char *line)
{
    const json_t *choice =
        json_object_get(outcome_json(run_shell(text_of("%s --format json", line))), "choice");
    cr_assert_not_null(choice);
    return json_is_null(choice) ? "null" : json_string_value(choice);
}

Test(goal_command, the_answer_leads_every_format)
{
    const char *answer = "The cheapest way to a maximum wait of at most 2h is 1 more node like n1 (buy "
                         "nodes=1), at a cost of 40,000.";
    const char *line = STUDY "--require 'wait.max <= 2h' --minimize cost";
    write_purchase(3);
    const char *out = output_of(text_of("%s --report r.html", line));
    cr_assert(g_str_has_prefix(out, answer), "%s", out);
    assert_contains(out, "Runner-up buy nodes=2, with a cost of 80,000");
    assert_contains(file_text(temp_path("r.html")), answer);
    assert_contains(file_text(temp_path("r.html")), "The maximum wait against the cost");
    cr_assert(g_str_has_prefix(output_of(text_of("%s --format markdown", line)), "The cheapest way"));
    assert_contains(output_of(text_of("%s --format csv", line)), "buy nodes=1,goal,,choice,");
    cr_assert_str_eq(choice_of(line), "buy nodes=1");
}

Test(goal_command, the_baseline_may_be_the_answer_and_so_may_nothing)
{
    write_purchase(1);
    cr_assert_str_eq(choice_of(STUDY "--require 'wait.max <= 4h'"), "baseline");
    cr_assert_str_eq(choice_of(STUDY "--require 'wait.max <= 30m'"), "null");
    assert_contains(
        output_of(STUDY "--require 'wait.max <= 30m'"),
        "No scenario reaches a maximum wait of at most 30m. The nearest is 1 more node like n1 (buy "
        "nodes=1), with a cost of 40,000 and a maximum wait of 1h.");
}

Test(goal_command, shards_carry_the_goal_and_merge_takes_another)
{
    write_purchase(3);
    const char *study = STUDY "--require 'user=u2: wait.max <= 2h' ";
    output_of(text_of("%s --results a --shard 1/2 && %s --results b --shard 2/2", study, study));
    cr_assert_str_eq(output_of("gpusim merge a b --format json"),
                     output_of(text_of("%s --format json", study)));
    cr_assert_str_eq(choice_of("gpusim merge a b"), "buy nodes=1");
    cr_assert_str_eq(choice_of("gpusim merge a b --require 'wait.max <= 1m'"), "buy nodes=2");
    assert_contains(run_shell("gpusim merge a b --require 'qos=*: wait.max <= 1m'").err,
                    "stored without the figures that this goal needs");
    assert_contains(run_shell("gpusim merge a b --require 'user=u22: wait.max <= 1m'").err,
                    "did you mean u2?");
}

Test(goal_command, a_new_price_or_bound_takes_no_replay)
{
    write_purchase(2);
    const char *files = output_of(STUDY "> /dev/null; ls -i buy.results/b*");
    cr_assert_str_eq(choice_of("sed -i 's/40000/-5/' buy.yaml; " STUDY "--require 'wait.max <= 2h'"),
                     "buy nodes=2");
    cr_assert_str_eq(output_of("ls -i buy.results/b*"), files);
}

Test(goal_command, a_long_range_is_bisected_and_says_what_was_left_out)
{
    write_purchase(41);
    const char *out = output_of(STUDY "--require 'wait.max <= 1m' --report r.html");
    assert_contains(out, "is 2 more nodes like n1");
    assert_contains(out, "buy nodes=12 to buy nodes=20, buy nodes=22 to buy nodes=30");
    cr_assert_str_eq(output_of("ls buy.results | grep -c buy_nodes"), "9\n");
    cr_assert_str_eq(output_of("gpusim merge buy.results"), out);
}

Test(goal_command, killing_jobs_wins_only_where_a_rule_accepts_it)
{
    write_small_site();
    const char *line = "gpusim compare " SITE "--try 'Jobs=ALL SetTimeLimit=30' --require 'wait.max <= 2h'";
    cr_assert_str_eq(choice_of(line), "null");
    assert_contains(output_of(line),
                    "it times out 2 jobs that the baseline does not. To accept that, add --require "
                    "'jobs.timed_out <= 2'.");
    cr_assert_str_eq(choice_of(text_of("%s --require 'jobs.timed_out <= 2'", line)),
                     "Jobs=ALL SetTimeLimit=30");
}

/* Only the job of ten minutes is left, and it does not wait. */
Test(goal_command, a_refused_job_breaks_a_rule_on_waits)
{
    write_small_site();
    const char *line =
        "gpusim compare " SITE "--try 'PartitionName=main DenyAccounts=long' --require 'wait.max <= 1h'";
    temp_file("jobs.csv", "submit,runtime,gpus,account\n0,7200,1,long\n0,600,1,short\n");
    cr_assert_str_eq(choice_of(line), "null");
    assert_contains(output_of(line), "misses: 1 job cannot run");
}

Test(goal_command, a_setting_that_is_not_modelled_spoils_a_win)
{
    write_small_site();
    const char *line = "gpusim compare " SITE "--try 'AddNodes=1 Like=n1; MaxArraySize=5' --minimize wait";
    cr_assert_str_eq(choice_of(line), "baseline");
    assert_contains(output_of(line), "but the replay cannot tell");
}

/* With one more node u1 still does not wait, and u2 waits 30 minutes on average, and not 150. */
Test(goal_command, a_study_shows_its_users_and_groups)
{
    write_purchase(1);
    const char *out = output_of(STUDY "--by user");
    cr_assert(g_regex_match_simple(
                  "Typical user +Users gain +lose.*\nbaseline .* 1h 15m *\nbuy nodes=1 .* 15m 0s +1 +0 +0\n",
                  out, 0, 0),
              "%s", out);
    cr_assert(g_regex_match_simple(
                  "Mean wait by user +u1 +u2\nbaseline +0s +2h 30m\nbuy nodes=1 +0s .* 30m 0s\n", out, 0, 0),
              "%s", out);
}

/* Two accounts with equal shares submit twelve jobs of an hour each, the one a moment before the other. */
Test(goal_command, fair_share_is_chosen_by_the_shares_that_it_delivers)
{
    temp_file("slurm.conf", "AccountingStorageType=accounting_storage/slurmdbd\n"
                            "NodeName=n1 Gres=gpu:1\nPartitionName=main Nodes=n1 Default=YES\n");
    output_of("{ echo submit,runtime,time_limit,gpus,user,account; for i in $(seq 12); do echo "
              "0,3600,3600,1,ann,a; "
              "echo 1,3600,3600,1,bob,b; done; } > jobs.csv");
    temp_file("buy.yaml", "scenarios:\n- {name: fair, grid: {w: [0, 1000]}, "
                          "set: PriorityType=priority/multifactor PriorityWeightFairshare=$w}\n");
    cr_assert_str_eq(choice_of(STUDY "--minimize shares.distance"), "fair w=1000");
    const char *out = output_of(STUDY "--minimize shares.distance");
    cr_assert(g_regex_match_simple("\nbaseline +100% \\(50%\\) +0% \\(50%\\) +50.0%", out, 0, 0), "%s", out);
}
