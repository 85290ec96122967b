/* The summary and the list of jobs, in each format. */
#include "tests/tools/shell.h"

static Outcome run_small_site(const char *options)
{
    Outcome outcome = run_shell(text_of("gpusim %s --policy priority %s", write_small_site(), options));
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return outcome;
}

static void assert_matches(const char *text, const char *pattern)
{
    cr_assert(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0), "no %s in: %s", pattern, text);
}

/* Of CSV that has no quoted cells. The header is row 0. */
static const char *cell_at(const char *csv, guint row, const char *column)
{
    g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
    cr_assert_lt(row + 1, g_strv_length(lines));
    g_auto(GStrv) names = g_strsplit(lines[0], ",", -1);
    g_auto(GStrv) cells = g_strsplit(lines[row], ",", -1);
    cr_assert_eq(g_strv_length(cells), g_strv_length(names));
    guint at = 0;
    while (names[at] != NULL && strcmp(names[at], column) != 0)
        at++;
    cr_assert_not_null(names[at], "no column %s", column);
    return text_of("%s", cells[at]);
}

Test(formats, table_gives_durations_in_words)
{
    const char *page = run_small_site("--by user").out;
    assert_contains(page, "3 ran, 0 cancelled while waiting, 0 rejected, 0 never started, 0 skipped");
    assert_contains(page, "GPUs 100%, CPUs 25%, memory 25%, over 3h 10m");
    assert_matches(page, "^Wait +1h 40m +2h 0m +2h 48m +2h 59m +3h 0m$");
    assert_matches(page, "^u2 +2 +2 +2h 30m ");
}

Test(formats, a_duration_that_rounds_up_carries_over)
{
    static const char *const cases[][2] = {
        {"59", "59s"},     {"60", "1m 0s"},    {"3599", "59m 59s"},
        {"7199", "2h 0m"}, {"86399", "1d 0h"}, {"172799", "2d 0h"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *trace = temp_file("jobs.csv", text_of("submit,runtime\n0,%s\n", cases[i][0]));
        assert_matches(run_gpusim("--trace", trace, "--policy", "priority").out,
                       text_of("^Turnaround +%s ", cases[i][1]));
    }
}

Test(formats, json_gives_seconds_and_shares)
{
    json_t *root = outcome_json(run_small_site("--format json"));
    cr_assert_eq(json_number_at(root, "schema"), 1);
    cr_assert_str_eq(json_string_value(json_object_get(root, "policy")), "priority");
    cr_assert_eq(json_number_at(root, "jobs.read"), 3);
    cr_assert_eq(json_number_at(root, "wait.mean"), 6000);
    cr_assert_eq(json_number_at(root, "turnaround.max"), 11400);
    cr_assert_eq(json_number_at(root, "bounded_slowdown.max"), 19);
    cr_assert_eq(json_number_at(root, "utilization.cpu"), 0.25);
    cr_assert_eq(json_number_at(root, "makespan"), 11400);
}

Test(formats, groups_go_by_the_keys_proper_name)
{
    json_t *groups =
        json_object_get(outcome_json(run_small_site("--format json --by Users,gpu_type --by qos")), "groups");
    cr_assert_eq(json_object_size(groups), 3);
    cr_assert_eq(json_number_at(json_array_get(json_object_get(groups, "user"), 1), "wait.mean"), 9000);
    cr_assert_eq(json_number_at(json_array_get(json_object_get(groups, "gpu-type"), 0), "jobs.ran"), 3);
}

Test(formats, csv_has_a_row_for_the_whole_and_for_each_group)
{
    const char *csv = run_small_site("--format csv --by user").out;
    cr_assert_str_eq(cell_at(csv, 1, "by"), "all");
    cr_assert_str_eq(cell_at(csv, 1, "wait.mean"), "6000");
    cr_assert_str_eq(cell_at(csv, 3, "group"), "u2");
    cr_assert_str_eq(cell_at(csv, 3, "wait.mean"), "9000");
}

Test(formats, markdown_has_tables)
{
    assert_contains(run_small_site("--format markdown").out,
                    "|--:|\n| Wait | 1h 40m | 2h 0m | 2h 48m | 2h 59m | 3h 0m |\n");
}

Test(formats, jobs_on_standard_output_replace_the_summary)
{
    static const char *const cells[][2] = {
        {"job_id", "2"},    {"user", "u2"},      {"partition", "main"}, {"state", "completed"},
        {"start", "7200"},  {"end", "10800"},    {"wait", "7200"},      {"time_limit", "9000"},
        {"mem_mb", "1024"}, {"node_list", "n1"}, {"gpu_index", "n1:0"}, {"recorded_start", ""},
    };
    const char *csv = run_small_site("--jobs -").out;
    for (gsize i = 0; i < G_N_ELEMENTS(cells); i++)
        cr_assert_str_eq(cell_at(csv, 2, cells[i][0]), cells[i][1]);
    assert_lacks(csv, "Turnaround");

    assert_contains(run_small_site("--jobs out.csv").out, "Turnaround");
    cr_assert_str_eq(file_text(temp_path("out.csv")), csv);
}

Test(formats, rejecting_jobs_that_really_ran_is_the_headline)
{
    const char *options = "--set 'PartitionName=main MaxTime=10'";
    Outcome outcome = run_small_site(options);
    assert_matches(outcome.out, "\\AThe configuration does not match the trace: it rejects 3 jobs");
    assert_matches(outcome.out, "3 rejected: .*MaxTime");
    assert_matches(outcome.out, "^Wait( +-){5}$");

    json_t *root = outcome_json(run_small_site(text_of("%s --format json", options)));
    cr_assert(json_is_null(json_object_get(json_object_get(root, "wait"), "mean")));
    cr_assert_eq(json_number_at(json_array_get(json_object_get(root, "rejections"), 0), "jobs"), 3);
    cr_assert_gt(json_array_size(json_object_get(root, "warnings")), 0);
}

Test(formats, the_caveats_of_sharing_come_with_every_format)
{
    const char *line = text_of("gpusim %s --policy oversubscribe", write_small_site());
    const char *caveat = "GPU memory is not checked";
    assert_contains(run_shell(line).out, caveat);
    assert_contains(run_shell(text_of("%s --format markdown", line)).out, caveat);
    assert_contains(run_shell(text_of("%s --format json", line)).out, caveat);
    assert_contains(run_shell(text_of("%s --format csv", line)).err, caveat);
    assert_contains(run_shell(text_of("%s --jobs -", line)).err, caveat);
}

Test(formats, inspect_shows_what_was_read_and_ignored)
{
    const char *line = text_of("gpusim inspect %s", write_small_site());
    temp_file("jobs.csv", "submit,runtime,gpus,colour\n0,7200,1,red\n");
    const char *page = run_shell(line).out;
    assert_contains(page, "2.0 GPU-hours");
    assert_matches(page, "^Ignored .*colour");
    assert_contains(page, "NodeName=n1 CPUs=4");
    cr_assert_str_eq(cell_at(run_shell(text_of("%s --format csv", line)).out, 1, "trace.gpu_seconds"),
                     "7200");
}
