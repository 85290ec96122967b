/* Which warnings are said, and where the others are kept. */
#include "tests/tools/shell.h"

/* One job that really ran and fits no node, four settings that are ignored, and no memory for the node. */
static const char *run_with(const char *command, const char *options)
{
    temp_file("jobs.csv", "submit,start,runtime,time_limit,cpus\n0,0,60,60,1\n0,0,60,60,99\n");
    temp_file("slurm.conf",
              "Alpha=1\nBravo=1\nCharlie=1\nDelta=1\nNodeName=n1 CPUs=8\nPartitionName=p Nodes=n1\n");
    return text_of("gpusim %s --trace jobs.csv --cluster slurm.conf %s", command, options);
}

static guint count_of(const char *text, const char *part)
{
    guint count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

Test(warnings, a_summary_has_the_gravest_few_and_counts_the_rest)
{
    static const char *const commands[] = {"run", "validate",
                                           "compare --replicates 1 --try 'NodeName=n1 CPUs=9'"};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        json_t *root = outcome_json(run_shell(run_with(commands[i], "--format json")));
        json_t *all = json_object_get(root, "warnings");
        const char *said = run_shell(run_with(commands[i], "")).err;
        cr_expect_eq(count_of(said, "warning: "), 3, "%s", said);
        cr_expect(g_regex_match_simple("^warning: .*really ran", said, 0, 0), "%s", said);
        assert_contains(said, text_of("not shown: %zu more warnings, ", json_array_size(all) - 3));
        assert_lacks(said, "RealMemory");
    }
}

Test(warnings, inspect_a_log_and_the_end_of_a_report_keep_them_all)
{
    assert_contains(run_shell(run_with("inspect", "")).err, "RealMemory");
    assert_contains(run_shell(run_with("run", "--format csv")).err, "RealMemory");
    assert_contains(run_shell(run_with("run", "--jobs -")).err, "RealMemory");
    const char *page = run_shell(run_with("run", "--report -")).out;
    cr_expect_eq(count_of(page, "<b>Warning:</b>"), 3);
    cr_expect_gt(strstr(page, "RealMemory"), strstr(page, "<section id=assumptions>"));
}
