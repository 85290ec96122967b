/* The verdict on a whole scenario, where it takes files of its own. tests/cases/verdicts has the rest. */
#include "tests/tools/shell.h"

static const char *text_in(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

static json_t *scenario_of(const char *options, gsize index)
{
    json_t *document = outcome_json(run_shell(text_of("gpusim compare %s --format json", options)));
    return json_array_get(json_object_get(document, "scenarios"), index);
}

static void assert_verdict(const json_t *scenario, const char *verdict, const char *reason)
{
    cr_assert_str_eq(text_in(scenario, "verdict"), verdict, "%s", text_in(scenario, "headline"));
    assert_contains(text_in(scenario, "reason"), reason);
}

/* Eight jobs of an hour arrive together for four CPUs, so half of them wait an hour. */
static const char *on_eight_jobs(const char *change)
{
    g_autoptr(GString) jobs = g_string_new("job_id,submit,runtime,time_limit,cpus\n");
    for (int i = 1; i <= 8; i++)
        g_string_append_printf(jobs, "%d,0,3600,10:00:00,1\n", i);
    temp_file("jobs.csv", jobs->str);
    return text_of("--trace jobs.csv --set 'NodeName=n1 CPUs=4' --replicates 4 --try '%s'", change);
}

Test(verdict, shorter_waits_that_slowness_eats_up_are_a_trade_off)
{
    /* No job waits, and each takes 2 hours, against 1.5 hours with its wait before. */
    assert_verdict(scenario_of(on_eight_jobs("NodeName=n1 CPUs=8; Jobs=ALL Speed=50%"), 1), "trade-off",
                   "run slower");
    /* Now each takes 1.25 hours. */
    assert_verdict(scenario_of(on_eight_jobs("NodeName=n1 CPUs=8; Jobs=ALL Speed=80%"), 1), "better", "less");
}

Test(verdict, run_times_decide_where_nobody_waits)
{
    const char *options = text_of("%s --set 'NodeName=n1 CPUs=8'", on_eight_jobs("Jobs=ALL Speed=50%"));
    assert_verdict(scenario_of(options, 1), "worse", "run slower");
    options = text_of("%s --set 'NodeName=n1 CPUs=8'", on_eight_jobs("Jobs=ALL Speed=2"));
    assert_verdict(scenario_of(options, 1), "better", "run faster");
}

Test(verdict, longer_waits_for_jobs_that_were_refused_are_a_trade_off)
{
    const char *options =
        text_of("%s --set 'PartitionName=p Nodes=n1 MaxTime=2:00:00; Jobs=ALL JobId=5,6,7,8 "
                "SetTimeLimit=2:00:00'",
                on_eight_jobs("PartitionName=p MaxTime=1-0"));
    assert_verdict(scenario_of(options, 1), "trade-off", "Fewer jobs are refused");
}

/* Three users have a job of 2 hours each, ahead of a fourth with twenty of 10 minutes. Shortest first saves
 * those twenty 6 hours each, and costs the three users 200 minutes each. */
Test(verdict, a_gain_for_one_user_at_the_cost_of_most_is_a_trade_off)
{
    g_autoptr(GString) jobs =
        g_string_new("job_id,user,submit,runtime,time_limit,cpus\n0,ann,0,7200,2:00:00,1\n");
    for (int i = 1; i <= 23; i++)
        g_string_append_printf(
            jobs, i <= 3 ? "%d,user%d,60,7200,2:00:00,1\n" : "%d,user%d,120,600,00:10:00,1\n", i, MIN(i, 4));
    temp_file("jobs.csv", jobs->str);
    assert_verdict(scenario_of("--trace jobs.csv --set 'NodeName=n1 CPUs=1' --replicates 4 --policy "
                               "priority,priority:order=shortest",
                               1),
                   "trade-off", "most users wait longer");
}

static json_t *against(const char *added_line)
{
    const char *site = write_small_site();
    temp_file("new/slurm.conf", text_of("%s%s\n", file_text(temp_path("slurm.conf")), added_line));
    return scenario_of(text_of("%s --replicates 2 --against new/slurm.conf", site), 1);
}

Test(verdict, another_file_may_hold_what_cannot_be_judged)
{
    assert_verdict(against("JobSubmitPlugins=lua"), "cannot-tell", "JobSubmitPlugins=lua");
    assert_verdict(against("PriorityWieghtAge=1000"), "cannot-tell", "PriorityWieghtAge");
    assert_verdict(against("NodeName=n2 CPUs=1 Gres=nvme:2"), "cannot-tell", "Gres=nvme:2");
    assert_verdict(against("GresTypes=mps"), "cannot-tell", "GresTypes");
    assert_verdict(against("KillWait=30"), "unclear", "Nothing changes");
}

Test(verdict, a_batch_reaches_a_reservation_only_while_it_runs)
{
    const char *options =
        text_of("%s --replicates 2 --try 'ReservationName=m Nodes=ALL Users=root Duration=600 StartTime",
                write_small_site());
    assert_verdict(scenario_of(text_of("%s=1970-01-01T03:00:00'", options), 1), "worse", "longer");
    assert_verdict(scenario_of(text_of("%s=1970-02-01T00:00:00'", options), 1), "cannot-tell",
                   "no job of the trace reaches");
}

Test(verdict, a_deleted_grestypes_is_no_small_matter)
{
    const char *site = write_small_site();
    const char *without = file_text(temp_path("slurm.conf"));
    temp_file("new/slurm.conf", without);
    temp_file("slurm.conf", text_of("GresTypes=gpu\n%s", without));
    assert_verdict(scenario_of(text_of("%s --replicates 2 --against new/slurm.conf", site), 1), "cannot-tell",
                   "no GresTypes");
}

/* scontrol lists every default, and slurm.conf leaves them out. */
Test(verdict, defaults_in_a_listing_are_no_change)
{
    const char *site = write_small_site();
    temp_file("listed.conf",
              text_of("%sPartitionName=DEFAULT DefaultTime=NONE DefMemPerNode=UNLIMITED AllowGroups=ALL\n%s",
                      "KillWait=30\nMaxJobCount=10000\n", file_text(temp_path("slurm.conf"))));
    assert_verdict(scenario_of(text_of("%s --replicates 2 --against listed.conf", site), 1), "unclear",
                   "Nothing changes");
}

Test(verdict, a_study_names_the_best_among_those_that_are_better)
{
    temp_file("study.yaml", "scenarios:\n"
                            "  - {name: buy, set: 'NodeName=n1 Gres=gpu:a100:2'}\n"
                            "  - {name: kill, set: Jobs=ALL SetTimeLimit=1}\n"
                            "  - {name: filter, set: 'NodeName=n1 Gres=gpu:a100:3; JobSubmitPlugins=lua'}\n");
    Outcome outcome =
        run_shell(text_of("gpusim compare %s --replicates 4 --study study.yaml", write_small_site()));
    assert_contains(outcome.out,
                    "Verdicts on 3 scenarios: 1 better, 1 trade-off and 1 cannot-tell. The best is buy,");
    assert_contains(outcome.out, "JobSubmitPlugins=lua is a setting that gpusim does not model");
}

Test(verdict, a_study_on_a_poor_fit_has_nothing_better)
{
    temp_file("study.yaml", "scenarios: [{name: buy, set: AddNodes=1 Like=g1}]\n");
    const char *cases = source_path("tests/cases/verdicts");
    Outcome outcome =
        run_shell(text_of("gpusim compare --trace '%s/mismatch.sacct.gz' --cluster '%s/one.conf' "
                          "--replicates 2 --study study.yaml >/dev/null && gpusim merge study.results",
                          cases, cases));
    assert_contains(outcome.out, "1 cannot-tell");
    assert_contains(outcome.out, "does not match the record");
    assert_lacks(outcome.out, "better");
}

Test(verdict, comes_first_in_every_format)
{
    const char *command =
        text_of("gpusim compare %s --replicates 4 --try 'Jobs=ALL SetTimeLimit=1'", write_small_site());
    cr_assert(g_str_has_prefix(run_shell(command).out, "Verdict on Jobs=ALL SetTimeLimit=1: trade-off."));
    assert_contains(run_shell(text_of("%s --format markdown | head -1", command)).out, "trade-off");
    assert_contains(run_shell(text_of("%s --format csv | sed -n 2p", command)).out,
                    ",scenario,,verdict,,,,,,trade-off,");
    assert_contains(run_shell(text_of("%s --report -", command)).out, ">trade-off</span></div>\n<h1>");
}

Test(verdict, identical_figures_read_no_change)
{
    /* Three jobs that arrive together keep the one GPU busy at any speed. */
    Outcome outcome = run_shell(text_of(
        "gpusim compare %s --policy backfill --replicates 2 --try 'Jobs=ALL Speed=2' | grep 'GPUs in use'",
        write_small_site()));
    assert_contains(outcome.out, "no change");
}
