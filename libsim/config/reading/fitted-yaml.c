#include "config/reading/fitted-yaml.h"

#include "base/lines.h"
#include "base/words.h"

enum {
    MOST_ALTERNATIVES = 20 /* each costs a comparison two more replays */
};

static gboolean expected(const YamlTree *tree, const YamlNode *node, const char *what, GError **error)
{
    return fail(error, "%s:%u: expected %s", tree->name, node->line, what);
}

static gboolean is_empty(const YamlNode *node)
{
    return node->kind == YAML_TEXT && is_one_of(node->text, "|~|null");
}

static gboolean read_set(const YamlTree *tree, const YamlNode *set, LineList *list, GError **error)
{
    for (guint i = 0; i < (set->kind == YAML_LIST ? set->count : 1); i++) {
        const YamlNode *line = set->kind == YAML_LIST ? set->items[i] : set;
        if (line->kind != YAML_TEXT || is_empty(line))
            return expected(tree, line, "a line as --set takes it, such as QOS=normal MaxJobsPerUser=8",
                            error);
        g_autofree char *place = g_strdup_printf("%s:%u", tree->name, line->line);
        line_list_add(list, line->text, place);
    }
    return TRUE;
}

/* An entry is a map whose other keys are for the reader, or just its lines. */
static gboolean read_entry(const YamlTree *tree, const YamlNode *entry, LineList *list, GError **error)
{
    if (entry->kind != YAML_MAP)
        return read_set(tree, entry, list, error);
    for (guint i = 0; i < entry->count; i++)
        if (!is_one_of(entry->keys[i]->text, "set|evidence|share"))
            return expected(tree, entry->keys[i], "set, evidence or share", error);
    const YamlNode *set = yaml_node_find(entry, "set");
    return set != NULL ? read_set(tree, set, list, error) : expected(tree, entry, "the key set", error);
}

static gboolean is_list(const YamlTree *tree, const YamlNode *section, GError **error)
{
    return section == NULL || section->kind == YAML_LIST || is_empty(section) ||
           expected(tree, section, "a list whose items begin with \"- set:\"", error);
}

gboolean read_fitted_yaml(Draft *draft, const YamlTree *tree, GError **error)
{
    const YamlNode *best = yaml_node_find(tree->root, "fitted");
    const YamlNode *others = yaml_node_find(tree->root, "alternatives");
    if (best == NULL)
        return others == NULL || expected(tree, others, "a section fitted beside the alternatives", error);
    if (draft->fitted != NULL && !draft->is_scenario && strcmp(draft->fitted->path, tree->name) != 0)
        return fail(error, "%s and %s are both fitted files; give only one of them", draft->fitted->path,
                    tree->name);
    if (!is_list(tree, best, error) || !is_list(tree, others, error))
        return FALSE;
    if (others != NULL && others->count > MOST_ALTERNATIVES)
        return fail(error, "%s:%u: more than %d alternatives; keep those that differ most", tree->name,
                    others->line, MOST_ALTERNATIVES);

    fitted_free(draft->fitted);
    draft->fitted = fitted_new(tree->name);
    for (guint i = 0; i < best->count; i++)
        if (!read_entry(tree, best->items[i], &draft->fitted->best, error))
            return FALSE;
    for (guint i = 0; others != NULL && i < others->count; i++)
        if (!read_entry(tree, others->items[i], fitted_add_alternative(draft->fitted), error))
            return FALSE;
    return TRUE;
}

/* It is not parsed, since a mistake in it must be reported and one in any other file must not. */
gboolean is_fitted_file(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    g_autoptr(Lines) lines = lines_open(path, NULL, NULL);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, LARGEST_YAML, &length, NULL) : NULL;
    return text != NULL && g_regex_match_simple("^[\"']?fitted[\"']?[ \\t]*:", text,
                                                G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *list_fitted_files(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        gboolean is_yaml =
            *name != '.' && (g_str_has_suffix(name, ".yaml") || g_str_has_suffix(name, ".yml"));
        if (strcmp(name, "fitted.yaml") == 0 ? g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                             : is_yaml && is_fitted_file(path))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}
