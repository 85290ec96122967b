/* The first screen of a report: its title, the names of scenarios, and the brief in plain words. */
#include "tests/tools/shell.h"

/* Three users' jobs of 2 hours, 1 hour and 10 minutes arrive together for one GPU, and wait 0, 2 and 3 hours.
 */
static Outcome run_on_site(const char *command)
{
    temp_file("jobs.csv",
              "user,submit,runtime,time_limit,gpus\nann,0,7200,7200,1\nbo,0,3600,3600,1\ncy,0,600,600,1\n");
    temp_file("slurm.conf", "NodeName=n1 CPUs=8 Gres=gpu:1\nPartitionName=p Nodes=n1 Default=YES\n");
    return run_shell(text_of("gpusim %s --trace jobs.csv --cluster slurm.conf", command));
}

static const char *compare(const char *options)
{
    Outcome outcome = run_on_site(text_of("compare --replicates 2 --report - %s", options));
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return outcome.out;
}

Test(report_brief, says_who_gains_and_who_pays)
{
    /* Shortest first, they wait 70, 10 and 0 minutes. */
    const char *page = compare("--policy priority,priority:order=shortest");
    assert_contains(
        page, "<dt>Who gains<dd>2 of the 3 users wait at least 10% less, and 2 of the 3 jobs start sooner.");
    assert_contains(page,
                    "<dt>Who pays<dd>1 of the 3 users waits at least 10% longer, and 1 of the 3 jobs starts "
                    "later. The largest loss falls to user ann, whose mean wait goes from 0s to 1h 10m.");
    assert_contains(page, "The model was not checked against the waits of the real cluster.");
    assert_contains(compare("--try 'PartitionName=p MaxTime=61; EnforcePartLimits=ALL'"),
                    "1 job is newly rejected.");
    assert_contains(compare("--try Load=1 --try PriorityWeightAge=5"),
                    "<dt>Alternative 2<dd>Give more priority to jobs that have waited long. Nothing changes");
    page = run_on_site("run --report -").out;
    assert_contains(page, "<dt>Who waits most<dd>On average, jobs of user cy wait 3h 0m.");
}

Test(report_brief, puts_settings_into_plain_words)
{
    static const char *const cases[][2] = {
        {"AddNodes=2 Like=n1", "Add 2 nodes, to go from 1 to 3 GPUs."},
        {"PriorityWeightFairshare=1000",
         "Give more priority to users who have had little of the cluster lately."},
        {"QOS=normal MaxTRESPerUser=gres/gpu=4",
         "Limit the GPUs that one user may hold to 4 in the service class &quot;normal&quot;."},
        {"PartitionName=p MaxTime=12:00:00",
         "Set the longest time that a job may ask for to 12 h in the queue &quot;p&quot;."},
        {"Jobs=ALL Checkpoint=30m; MaxJobCount=50",
         "Have jobs save their work, so that a stop loses less; and more."},
        {"MaxJobCount=50", "Change the cluster&apos;s settings: MaxJobCount=50 (was not set)."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(compare(text_of("--try '%s'", cases[i][0])),
                        text_of("<dt>Proposed<dd>%s\n", cases[i][1]));
}

Test(report_brief, a_title_heads_every_report_and_stays_text)
{
    temp_file("s.yaml", "scenarios:\n  - name: more\n    set: AddNodes=1 Like=n1\n");
    static const char *const commands[] = {"run", "compare --try Load=2", "compare --study s.yaml"};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *page = run_on_site(text_of("%s --report - --title '<b>Für 2027'", commands[i])).out;
        assert_contains(page, "<title>&lt;b&gt;Für 2027</title>");
        assert_contains(page, "<h1>&lt;b&gt;Für 2027</h1>");
    }
    assert_contains(run_on_site("run --title Plan").err, "--title belongs with --report");
}

Test(report_brief, a_name_belongs_to_the_scenario_before_it)
{
    assert_contains(compare("--try Load=1.1 --try 'AddNodes=2 Like=n1' --name 'two more nodes'"),
                    "<h1>With two more nodes, the mean wait falls from 1h 40m to ");
    assert_contains(run_on_site("compare --name first --try Load=2").err, "follows the --try");
    assert_contains(run_on_site("compare --try Load=2 --name a --try Load=3 --name a").err, "taken");
}

Test(report_brief, the_name_in_a_study_takes_the_values_of_its_grid)
{
    temp_file(
        "s.yaml",
        "scenarios:\n  - name: $n more nodes for $5\n    set: AddNodes=$n Like=n1\n    grid: {n: [2, 3]}\n");
    json_t *root = outcome_json(run_on_site("compare --study s.yaml --replicates 1 --format json"));
    json_t *point = json_array_get(json_object_get(root, "scenarios"), 2);
    cr_expect_str_eq(json_string_value(json_object_get(point, "name")), "3 more nodes for $5");
    cr_expect_str_eq(json_string_value(json_object_get(point, "grid")), "N more nodes for $5");
}
