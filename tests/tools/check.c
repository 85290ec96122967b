/* gpusim check: what passes, what fails, and the baseline's life. */
#include "tests/tools/shell.h"

#include <string.h>

static Outcome check(const char *options)
{
    return run_shell(text_of("gpusim check --trace jobs.csv --cluster slurm.conf %s", options));
}

static Outcome exits_with(int status, const char *options)
{
    Outcome outcome = check(options);
    cr_assert_eq(outcome.status, status, "%s: exit status %d: %s%s", options, outcome.status, outcome.out,
                 outcome.err);
    return outcome;
}

static void write_baseline(void)
{
    write_small_site();
    exits_with(0, "--baseline b.json --update");
}

static void write_two_gpus(void)
{
    temp_file("slurm.conf",
              "NodeName=n[1-2] CPUs=1 Gres=gpu:1\nPartitionName=main Nodes=n[1-2] Default=YES\n");
    temp_file("jobs.csv", "job_id,submit,runtime,time_limit,gpus,user\n"
                          "1,0,5000,9000,1,ann\n2,0,1000,9000,1,\"<script>&\"\"\"\n3,0,10,9000,1,=cmd()\n");
}

Test(check, every_built_in_policy_keeps_its_schedule)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++)
        g_string_append_printf(names, " %s", (*kind)->name);
    Outcome outcome =
        run_shell(text_of("'%s' \"$0\" --exact%s", source_path("tests/baselines/run"), names->str));
    cr_assert_eq(
        outcome.status, 0,
        "%.3000s%.3000s\nIf that is meant, run: tests/baselines/run build/tools/gpusim/gpusim --update%s",
        outcome.out, outcome.err, names->str);
}

Test(check, an_unchanged_set_up_passes_and_is_written_alike)
{
    write_baseline();
    assert_contains(exits_with(0, "--baseline b.json --exact --tolerance 0").out, "The schedule is the same");
    exits_with(0, "--baseline c.json --update --threads 3");
    cr_assert_str_eq(file_text(temp_path("b.json")), file_text(temp_path("c.json")));
    assert_contains(file_text(temp_path("b.json")), "\n    \"wait.mean\": {\"value\": 6001, ");
}

Test(check, a_harmful_change_fails_and_names_metrics_and_groups)
{
    const char *site = source_path("tests/recordings/mixed-a-backfill");
    const char *command =
        text_of("gpusim check --trace '%s/jobs.sacct' --cluster '%s' --baseline b.json", site, site);
    cr_assert_eq(run_shell(text_of("%s --update", command)).status, 0);
    Outcome outcome = run_shell(text_of("%s --set SchedulerType=sched/builtin", command));
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.out, "  wait.p90 goes from");
    assert_contains(outcome.out, "  user erin: wait.mean goes from");
    assert_lacks(outcome.out, "jobs.rejected goes");

    /* Other timers move the schedule, but only by noise. */
    cr_assert_eq(run_shell(text_of("%s --policy slurm:started=-23 --tolerance 0", command)).status, 0);
    cr_assert_eq(run_shell(text_of("%s --policy slurm:started=-23 --exact", command)).status, 1);
}

Test(check, the_tolerance_is_a_share_of_the_baseline)
{
    /* Waits of 0, 0 and 1000 s become 0, 1000 and 2000 s: the mean trebles. */
    temp_file("slurm.conf", "NodeName=n1 CPUs=2\nPartitionName=main Nodes=n1 Default=YES\n");
    temp_file("jobs.csv",
              "job_id,submit,runtime,time_limit,cpus\n1,0,1000,2000,1\n2,0,1000,2000,1\n3,0,1000,2000,1\n");
    exits_with(0, "--baseline b.json --policy backfill --update");
    const char *smaller = "--baseline b.json --policy backfill --set 'NodeName=n1 CPUs=1'";
    assert_contains(exits_with(1, text_of("%s --tolerance 199%%", smaller)).out,
                    "wait.mean goes from 5m 33s to 16m 40s");
    assert_lacks(check(text_of("%s --tolerance '201 %%'", smaller)).out, "wait.mean goes");
    assert_contains(exits_with(2, "--baseline b.json --tolerance 5").err, "expected a share such as 5%");
}

Test(check, refusing_the_slow_jobs_does_not_pass)
{
    write_baseline();
    assert_contains(exits_with(1, "--baseline b.json --set 'PartitionName=main MaxTime=1'").out,
                    "jobs.rejected goes from 0 to 3");
}

Test(check, a_gain_passes_unless_it_must_be_exact)
{
    write_baseline();
    exits_with(0, "--baseline b.json --set 'NodeName=n1 Gres=gpu:a100:4'");
    assert_contains(exits_with(1, "--baseline b.json --exact --set 'NodeName=n1 Gres=gpu:a100:4'").out,
                    "the schedule has changed");
}

Test(check, a_changed_trace_is_no_regression_but_a_resaved_one_is_the_same)
{
    write_baseline();
    cr_assert_eq(run_shell("sed 's/$/\r/' jobs.csv | gzip | gpusim check --trace - --cluster slurm.conf "
                           "--baseline b.json --exact")
                     .status,
                 0);
    run_shell("sed -i s/3600/3601/ jobs.csv");
    Outcome outcome = exits_with(2, "--baseline b.json --junit j.xml");
    assert_contains(outcome.err, "the trace has changed");
    assert_contains(file_text(temp_path("j.xml")), "failures=\"0\" errors=\"1\"");
}

Test(check, a_damaged_baseline_is_bad_input)
{
    static const char *const cases[][2] = {
        {"head -c 700 b.json", "is damaged"},
        {"true", "is damaged"},
        {"echo '[1]'", "not a baseline"},
        {"sed 's/\"mean\": 6/\"mean\": 9/' b.json", "checksum"},
        {"grep -v wait.p90 b.json", "checksum"},
        {"sed 's/\"version\": 2/\"version\": 3/' b.json", "use a newer gpusim"},
    };
    write_baseline();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_shell(text_of("%s > c.json", cases[i][0]));
        assert_contains(exits_with(2, "--baseline c.json").err, cases[i][1]);
    }
    assert_contains(exits_with(2, "--baseline none.json").err, "--update writes it");
    run_shell("(printf '\\357\\273\\277'; sed 's/^ *//; s/$/\r/' b.json) > c.json");
    exits_with(0, "--baseline c.json");
}

Test(check, an_interrupted_update_leaves_the_old_baseline)
{
    write_baseline();
    const char *old = file_text(temp_path("b.json"));
    Outcome outcome = run_shell("ulimit -c 0; ulimit -f 1; gpusim check --trace jobs.csv --cluster "
                                "slurm.conf --policy priority --baseline b.json --update");
    cr_assert_neq(outcome.status, 0);
    cr_assert_str_eq(file_text(temp_path("b.json")), old);
    cr_assert_str_eq(run_shell("ls").out, "b.json\njobs.csv\nslurm.conf\n");
}

Test(check, no_input_is_overwritten)
{
    write_baseline();
    exits_with(2, "--baseline jobs.csv --update");
    exits_with(2, "--baseline b.json --junit ./b.json");
    exits_with(2, "--baseline new.json --update --junit ./new.json");
    exits_with(0, "--baseline b.json");
}

Test(check, an_update_replaces_no_other_file)
{
    write_small_site();
    const char *const *others = LIST("{\"name\": \"a package\"}\n", "notes\n",
                                     "# A baseline begins with\n{\"format\": \"gpusim baseline\",\n");
    for (; *others != NULL; others++) {
        const char *path = temp_file("other.json", *others);
        assert_contains(exits_with(2, "--baseline other.json --update").err, "replaces only a baseline");
        cr_assert_str_eq(file_text(path), *others);
    }
}

Test(check, an_update_replaces_a_damaged_baseline_but_no_read_only_one)
{
    write_baseline();
    const char *const *damages = LIST("head -c 700 b.json", "true", "sed 1,3d b.json",
                                      "(echo '<<<<<<< HEAD'; cat b.json; echo =======; cat b.json)");
    for (; *damages != NULL; damages++) {
        run_shell(text_of("%s > c.json", *damages));
        exits_with(0, "--baseline c.json --update");
        cr_assert_str_eq(file_text(temp_path("c.json")), file_text(temp_path("b.json")));
    }
    run_shell("chmod a-w c.json");
    exits_with(2, "--baseline c.json --update --policy priority");
    cr_assert_str_eq(file_text(temp_path("c.json")), file_text(temp_path("b.json")));
}

Test(check, a_requirement_needs_no_baseline)
{
    write_small_site();
    exits_with(0, "--policy backfill --require 'wait.max <= 3h' --require 'user=u1: wait.max == 0'");
    assert_contains(exits_with(1, "--policy backfill --require 'wait.max < 3h'").out, "wait.max is 3h 0m");
    assert_contains(exits_with(2, "--require 'user=u3: wait.max < 3h'").err, "no job has the user u3");
}

static void note_attributes(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                            G_GNUC_UNUSED const char **names, const char **values, gpointer text,
                            G_GNUC_UNUSED GError **error)
{
    g_string_append_printf(text, "%s:%s\n", element, joined(values));
}

Test(check, names_stay_text_in_junit_markdown_and_csv)
{
    write_two_gpus();
    exits_with(0, "--baseline b.json --update");
    const char *harm = "--baseline b.json --set 'NodeName=n2 State=DOWN'";
    const char *markdown = exits_with(1, text_of("%s --format markdown --junit j.xml", harm)).out;
    assert_contains(markdown, "- user &lt;script&gt;&amp;\":");
    assert_lacks(markdown, "<script>");
    assert_contains(exits_with(1, text_of("%s --format csv", harm)).out, "group,user =cmd(),failed");

    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&(GMarkupParser){.start_element = note_attributes}, 0, seen, NULL);
    cr_assert(g_markup_parse_context_parse(parser, file_text(temp_path("j.xml")), -1, NULL) &&
              g_markup_parse_context_end_parse(parser, NULL));
    assert_contains(seen->str, "testcase:gpusim.group\nuser <script>&\"\n");
    assert_contains(seen->str, "failure:wait.mean goes from");
}
