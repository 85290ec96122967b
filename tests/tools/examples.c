/* The shipped examples, and what the documents show of them. */
#include "tests/tools/shell.h"

static Outcome run_in(const char *folder, const char *line)
{
    g_autofree char *quoted = g_shell_quote(source_path(folder));
    Outcome outcome = run_shell(text_of("cd %s && %s", quoted, line));
    cr_assert_eq(outcome.status, 0, "%s: %s", line, outcome.err);
    return outcome;
}

/* The first group of the pattern's first match in one of the project's files. */
static const char *quoted_in(const char *document, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cr_assert(g_regex_match(regex, file_text(source_path(document)), 0, &match), "no %s in %s", pattern,
              document);
    return keep(g_match_info_fetch(match, 1), g_free);
}

static double mean_wait(const char *policy)
{
    const char *line =
        text_of("gpusim --trace jobs.csv --cluster cluster.yaml --format json --policy %s", policy);
    json_t *root = outcome_json(run_in("traces/examples", line));
    cr_assert_eq(json_number_at(root, "jobs.ran"), json_number_at(root, "jobs.read"));
    return json_number_at(root, "wait.mean");
}

Test(examples, the_documented_command_makes_the_trace)
{
    const char *line = quoted_in("traces/examples/README.md", "^(gpusim generate .*) --output jobs.csv$");
    cr_assert(
        strcmp(run_in("traces/examples", line).out, file_text(source_path("traces/examples/jobs.csv"))) == 0,
        "traces/examples/jobs.csv is not what this writes: %s", line);
}

Test(examples, both_cluster_files_give_the_same_schedule_without_warnings)
{
    const char *line = "gpusim --trace jobs.csv --policy backfill --jobs - --cluster";
    Outcome yaml = run_in("traces/examples", text_of("%s cluster.yaml", line));
    Outcome conf = run_in("traces/examples", text_of("%s slurm.conf", line));
    assert_contains(yaml.out, ",mig01:6,");
    cr_assert(strcmp(yaml.out, conf.out) == 0);
    cr_assert_str_empty(yaml.err);
    cr_assert_str_empty(conf.err);
}

Test(examples, the_policies_differ_visibly)
{
    cr_assert_gt(mean_wait("priority"), 2 * mean_wait("backfill"));
    cr_assert_gt(mean_wait("backfill"), 1.5 * mean_wait("oversubscribe:busy=0.6"));
}
