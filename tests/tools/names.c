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

Test(hostile_names, nothing_steers_a_terminal)
{
    static const char *const outputs[] = {"", "--format markdown", "--format csv", "--format json",
                                          "--jobs -"};
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *out = run_for_user("a\033[2Jb", outputs[i]).out;
        assert_contains(out, "[2Jb");
        assert_lacks(out, "\033");
    }
    assert_contains(run_for_user(text_of("a%s\xAE"
                                         "b",
                                         "\xE2\x80"),
                                 "")
                        .out,
                    "\na b "); /* U+202E, right to left */
    assert_contains(run_gpusim("--trace", "a\033[2Jb").err, "a [2Jb");
}

Test(hostile_names, json_is_valid_though_a_name_is_not_utf8)
{
    json_t *groups = json_object_get(outcome_json(run_for_user("a\xFF", "--format json")), "groups");
    json_t *user = json_array_get(json_object_get(groups, "user"), 0);
    cr_assert_str_eq(json_string_value(json_object_get(user, "name")), "a\xEF\xBF\xBD");
}
