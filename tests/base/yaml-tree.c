#include "base/yaml-tree.h"
#include "tests/support/files.h"

static const YamlNode *parsed(const char *text)
{
    g_autoptr(GError) error = NULL;
    YamlTree *tree = yaml_tree_parse("f.yaml", text, strlen(text), &error);
    cr_assert_not_null(tree, "%s", error->message);
    return ((YamlTree *)keep(tree, (GDestroyNotify)yaml_tree_free))->root;
}

static const char *refusal(const char *text)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(yaml_tree_parse("f.yaml", text, strlen(text), &error));
    return text_of("%s", error->message);
}

Test(yaml_tree, keys_are_found_in_any_spelling_with_their_lines)
{
    const YamlNode *list = yaml_node_find(parsed("a: 1\nMax-Time: [x, y]\n"), "max_time");
    cr_assert(list->kind == YAML_LIST && list->count == 2 && list->line == 2);
    cr_assert_str_eq(list->items[1]->text, "y");
}

Test(yaml_tree, a_map_overrides_what_it_merges)
{
    const YamlNode *map = yaml_node_find(parsed("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n"), "b");
    cr_assert_eq(map->count, 2);
    cr_assert_str_eq(yaml_node_find(map, "x")->text, "1");
    cr_assert_str_eq(yaml_node_find(map, "y")->text, "3");
}

Test(yaml_tree, an_empty_file_is_an_empty_map)
{
    cr_assert_eq(parsed("# nothing\n")->kind, YAML_MAP);
    cr_assert_eq(parsed("a: 1\n---\n")->count, 1);
}

Test(yaml_tree, what_would_be_lost_is_refused)
{
    assert_contains(refusal("a: 1\na: 2\n"), "f.yaml:2: the key a is given twice");
    assert_contains(refusal("a: 1\n---\nb: 2\n"), "f.yaml:3: a second document");
}

Test(yaml_tree, aliases_may_not_multiply_without_bound)
{
    g_autoptr(GString) text = g_string_new("a0: &a0 [x, x]\n");
    for (int i = 1; i < 30; i++)
        g_string_append_printf(text, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    assert_contains(refusal(text->str), "more than 2 million values");
}

Test(yaml_tree, nesting_is_limited_through_aliases_too)
{
    g_autofree char *brackets = g_strnfill(100000, '[');
    assert_contains(refusal(brackets), "nests more than 32 deep");
    g_autoptr(GString) text = g_string_new("a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++)
        g_string_append_printf(text, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    assert_contains(refusal(text->str), "nests more than 32 deep");
}
