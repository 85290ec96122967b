/* Users choose the names in a trace. Whatever they choose stays text in every output. */
#include "tests/tools/shell.h"

/* `cell` is the user's name as CSV spells it. */
static Outcome run_for_user(const char *cell, const char *options)
{
    temp_file("jobs.csv", text_of("submit,runtime,user\n0,60,%s\n", cell));
    return run_shell(text_of("gpusim --trace jobs.csv --policy priority --by user %s", options));
}

Test(hostile_names, a_formula_is_text_in_csv)
{
    static const char *const formulas[] = {"=cmd()", "+1+1", "-1+1", "@SUM(A1)"};
    for (gsize i = 0; i < G_N_ELEMENTS(formulas); i++) {
        assert_contains(run_for_user(formulas[i], "--format csv").out, text_of(",'%s,", formulas[i]));
        assert_contains(run_for_user(formulas[i], "--jobs -").out, text_of(",'%s,", formulas[i]));
    }
}

Test(hostile_names, separators_and_quotes_stay_in_their_cell)
{
    assert_contains(run_for_user("\"a,\"\"b\"", "--jobs -").out, ",\"a,\"\"b\",");
    assert_contains(run_for_user("a;=b", "--jobs -").out, ",\"a;=b\",");
}

Test(hostile_names, markup_is_text_in_markdown)
{
    assert_contains(run_for_user("<script>", "--format markdown").out, "| &lt;script&gt; |");
    assert_contains(run_for_user("a|![b](c)", "--format markdown").out, "| a\\|\\!\\[b\\](c) |");
}

/* Escape, a carriage return, delete, the C1 escape, and a direction override, isolate and mark. */
static const gunichar controls[] = {0x1B, '\r', 0x7F, 0x9B, 0x202E, 0x2066, 0x200F};

static void expect_no_control(const char *line)
{
    const char *all = run_shell(text_of("gpusim %s 2>&1", line)).out;
    cr_expect(g_utf8_validate(all, -1, NULL), "%s", line);
    cr_expect(contains(all, "[2J"), "%s shows no name: %s", line, all);
    for (gsize i = 0; i < G_N_ELEMENTS(controls); i++)
        cr_expect_null(g_utf8_strchr(all, -1, controls[i]), "%s prints U+%04X", line, controls[i]);
}

#define SITE " --trace jobs.csv --cluster slurm.conf "

Test(hostile_names, nothing_steers_a_terminal)
{
    static const char *const commands[] = {
        "run --by user,qos" SITE,
        "validate --by user" SITE,
        "compare --by user --replicates 2 --try \"Jobs=ALL User=$(cat name) SetGPUs=2\"" SITE,
        "explain z" SITE,
    };
    static const char *const others[] = {
        "--jobs -" SITE,
        "--by user --report -" SITE,
        "convert" SITE,
        "convert --format yaml" SITE,
        "check --junit - --require \"user=$(cat name): wait.max < 1s\"" SITE,
        "compare --by user --replicates 2 --study study.yaml --shard 1/1 --format json" SITE,
        "--trace \"$(cat name)\"",
        "--set \"$(cat name)=1\"" SITE,
        "\"$(cat name)\"",
    };
    g_autoptr(GString) name = g_string_new("a");
    for (gsize i = 0; i < G_N_ELEMENTS(controls); i++)
        if (controls[i] != '\r')
            g_string_append_unichar(name, controls[i]);
    temp_file("name", g_string_append(name, "\x9B[2J")->str);
    temp_file("study.yaml", "scenarios:\n- {name: other, policy: priority}\n");
    temp_file("slurm.conf",
              text_of("NodeName=n1 CPUs=4 Gres=gpu:1\nPartitionName=%s Nodes=n1 Default=YES\n", name->str));
    temp_file("jobs.csv",
              text_of("job_id,submit,start,runtime,gpus,user,qos\n%s,0,0,60,1,%s,\"a\rb\"\nz,1,60,60,1,b,\n",
                      name->str, name->str));
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        for (const char *const *format = LIST("table", "markdown", "csv", "json"); *format != NULL; format++)
            expect_no_control(text_of("%s --format %s", commands[i], *format));
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        expect_no_control(others[i]);
}

Test(hostile_names, json_keeps_what_it_escapes)
{
    json_t *groups =
        json_object_get(outcome_json(run_for_user("\xC2\x9B\xC3\xA9\x7F", "--format json")), "groups");
    json_t *user = json_array_get(json_object_get(groups, "user"), 0);
    cr_assert_str_eq(json_string_value(json_object_get(user, "name")), "\xC2\x9B\xC3\xA9\x7F");
}

Test(hostile_names, json_is_valid_though_a_name_is_not_utf8)
{
    json_t *groups = json_object_get(outcome_json(run_for_user("a\xFF", "--format json")), "groups");
    json_t *user = json_array_get(json_object_get(groups, "user"), 0);
    cr_assert_str_eq(json_string_value(json_object_get(user, "name")), "a\xEF\xBF\xBD");
}
