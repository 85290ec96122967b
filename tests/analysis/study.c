/* Reading a study's file. */
#include "tests/support/load.h"

/* Each point on a line: its name and values, then its policy, paths and lines. */
static const char *points_of(const char *yaml)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimStudy) study = gpusim_study_load(temp_file("study.yaml", yaml), &error);
    if (study == NULL)
        return text_of("%s", error->message);
    g_autoptr(GString) text = g_string_new(NULL);
    GpusimStudyPoint point = {.size = sizeof point};
    for (gsize i = 0; gpusim_study_get_point(study, i, &point); i++) {
        g_autofree char *values = g_strjoinv(",", (char **)point.values);
        g_autofree char *paths = g_strjoinv(",", (char **)point.paths);
        g_autofree char *lines = g_strjoinv(";", (char **)point.lines);
        g_string_append_printf(text, "%s(%s) %s|%s|%s\n", point.name, values, point.policy, paths, lines);
    }
    return text_of("%s", text->str);
}

Test(study_file, a_grid_gives_every_combination_with_the_first_variable_fastest)
{
    cr_assert_str_eq(points_of("version: 1\n"
                               "scenarios:\n"
                               "  - {name: plain, set: [A=1, B=2]}\n"
                               "  - name: grid\n"
                               "    policy: backfill:depth=$d\n"
                               "    set: Load=${load}0% C=$$5\n"
                               "    grid: {d: [1, 4], load: {from: 8, to: 12, step: 4}}\n"),
                     "plain() ||A=1;B=2\n"
                     "grid(1,8) backfill:depth=1||Load=80% C=$5\n"
                     "grid(4,8) backfill:depth=4||Load=80% C=$5\n"
                     "grid(1,12) backfill:depth=1||Load=120% C=$5\n"
                     "grid(4,12) backfill:depth=4||Load=120% C=$5\n");
}

Test(study_file, a_range_of_decimals_reaches_its_end)
{
    cr_assert_str_eq(
        points_of("scenarios: [{name: s, set: A=$x, grid: {x: {from: 0.1, to: 0.3, step: 0.1}}}]"),
        "s(0.1) ||A=0.1\ns(0.2) ||A=0.2\ns(0.3) ||A=0.3\n");
}

Test(study_file, paths_start_from_the_file)
{
    cr_assert_str_eq(
        points_of("\xEF\xBB\xBFScenarios:\r\n- Name: s\r\n  Against: [new/slurm.conf, /etc/qos.txt]\r\n"),
        text_of("s() |%s,/etc/qos.txt|\n", temp_path("new/slurm.conf")));
}

Test(study_file, mistakes_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {"version: 2\nother: 1", "study.yaml:1: expected version 1; a later version needs a newer gpusim"},
        {"", "expected \"scenarios:\""},
        {"scenarios:\n- name: a\n  sett: A=1", "study.yaml:3: unknown key sett; did you mean set?"},
        {"scenarios:\n- set: A=1", "study.yaml:2: a scenario needs a name"},
        {"scenarios:\n- name: a", "changes nothing"},
        {"scenarios:\n- {name: a, set: A=1}\n- {name: a, set: A=2}", "study.yaml:3: the name a is taken"},
        {"scenarios:\n- {name: a, set: A=$y, grid: {x: [1]}}", "$y is not a variable"},
        {"scenarios:\n- {name: a, set: A=1, grid: {x: [1]}}", "the variable x is not used"},
        {"scenarios:\n- {name: a, set: A=$x, grid: {x: [1, 1]}}", "is there twice"},
        {"scenarios:\n- {name: a, set: A=$x, grid: {x: {from: 1, to: 2, step: 0}}}", "rising range"},
        {"scenarios:\n- {name: a, policy: [priority, backfill]}", "one policy"},
        {"scenarios:\n- {name: a, set: A=$x, grid: {x: {from: 1, to: 99999999999}}}",
         "more than 5000 scenarios"},
        {"scenarios:\n- {name: a, set: A=$x$y, grid: {x: &r {from: 1, to: 99}, y: *r}}",
         "more than 5000 scenarios"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(points_of(cases[i][0]), cases[i][1]);
}

static const char *cost_of(const char *cost)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimStudy) study = gpusim_study_load(
        temp_file("study.yaml",
                  text_of("scenarios:\n- name: a\n  set: A=$n\n  grid: {n: [3]}\n  cost: %s\n", cost)),
        &error);
    GpusimStudyPoint point = {.size = sizeof point};
    return study != NULL && gpusim_study_get_point(study, 0, &point) ? text_of("%g", point.cost)
                                                                     : text_of("%s", error->message);
}

Test(study_file, a_cost_is_a_sum_of_products)
{
    static const char *const cases[][2] = {{"250", "250"},
                                           {"$n * 40000", "120000"},
                                           {"40k x ${n}", "120000"},
                                           {"$n*1.5 + 2 - 1", "5.5"},
                                           {"-10 * $n", "-30"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert_str_eq(cost_of(cases[i][0]), cases[i][1]);
    for (const char *const *bad = LIST("$40000", "40,000", "$n *", "3 EUR", "[1]", ""); *bad != NULL; bad++)
        assert_contains(cost_of(*bad), "study.yaml:5: cost: ");
}
