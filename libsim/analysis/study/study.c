/* Reading a study's file into a list of points. */
#include "analysis/study/cost.h"
#include "base/diagnostics.h"
#include "base/quantity.h"
#include "base/sized.h"
#include "base/words.h"

#include <gpusim/study.h>

enum {
    FORMAT_VERSION = 1,
    LONGEST_NAME = 200,
    MOST_STUDY_TEXT = 32 << 20, /* of all points together */
};

struct GpusimStudy {
    GArray *points;
    GPtrArray *lists; /* owns the points' lists */
    GStringChunk *text;
    GpusimFileSet *files;
};

typedef struct {
    GpusimStudy *study;
    const YamlTree *tree;
    char *folder;
    GHashTable *names;
    gsize text_size;
    GError **error;
} Reader;

/* `known` is "a|b|c". */
static gboolean check_keys(const Reader *reader, const YamlNode *node, const char *known, const char *example)
{
    if (node->kind != YAML_MAP)
        return fail_at(reader->tree, node, reader->error, "expected %s", example);
    g_auto(GStrv) keys = g_strsplit(known, "|", -1);
    for (guint i = 0; i < node->count; i++) {
        Suggestion suggestion = {.typed = node->keys[i]->text};
        if (is_one_of(suggestion.typed, known))
            continue;
        for (char **key = keys; *key != NULL; key++)
            suggestion_consider(&suggestion, *key);
        g_autofree char *list = g_strjoinv(", ", keys);
        return fail_at(reader->tree, node->keys[i], reader->error, "unknown key %.60s; %s%s%s",
                       suggestion.typed, suggestion.best != NULL ? "did you mean " : "the keys here are ",
                       suggestion.best != NULL ? suggestion.best : list, suggestion.best != NULL ? "?" : "");
    }
    return TRUE;
}

static const char *keep_text(Reader *reader, const char *text)
{
    reader->text_size += strlen(text) + 2 * sizeof text;
    return g_string_chunk_insert_const(reader->study->text, text);
}

static GPtrArray *new_list(const Reader *reader)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(reader->study->lists, list);
    return list;
}

static const char *const *end_list(GPtrArray *list)
{
    g_ptr_array_add(list, NULL);
    return (const char *const *)list->pdata;
}

/* The texts of a key that holds one or a list of them; NULL after a failure. Paths start from `folder`, which
 * is NULL for other texts. */
static const char *const *read_texts(Reader *reader, const YamlNode *node, Grid *grid, guint point,
                                     const char *folder)
{
    GPtrArray *list = new_list(reader);
    guint count = node == NULL ? 0 : node->kind == YAML_LIST ? node->count : 1;
    for (guint i = 0; i < count && reader->text_size <= MOST_STUDY_TEXT; i++) {
        const YamlNode *item = node->kind == YAML_LIST ? node->items[i] : node;
        if (item->text == NULL || *item->text == '\0') {
            fail_at(
                reader->tree, item, reader->error,
                "expected a line of text such as Key=Value, or a list of them; quote one that has \": \"");
            return NULL;
        }
        g_autofree char *text = grid_fill_in(grid, point, reader->tree, item, reader->error);
        if (text == NULL)
            return NULL;
        gboolean is_moved = folder != NULL && strcmp(folder, ".") != 0 && !g_path_is_absolute(text);
        g_autofree char *path = is_moved ? g_build_filename(folder, text, NULL) : NULL;
        g_ptr_array_add(list, (gpointer)keep_text(reader, is_moved ? path : g_strstrip(text)));
    }
    return end_list(list);
}

static gboolean add_point(Reader *reader, const YamlNode *scenario, Grid *grid, guint index)
{
    g_autofree char *place = g_strdup_printf("%s:%u", reader->tree->name, scenario->line);
    GPtrArray *variables = new_list(reader);
    GPtrArray *values = new_list(reader);
    for (guint i = 0; i < grid->count; i++) {
        g_ptr_array_add(variables, (gpointer)keep_text(reader, grid->names[i]));
        g_ptr_array_add(values, (gpointer)keep_text(reader, grid_value(grid, index, i)));
    }
    GpusimStudyPoint point = {.size = sizeof point,
                              .name = keep_text(reader, yaml_node_find(scenario, "name")->text),
                              .place = keep_text(reader, place),
                              .variables = end_list(variables),
                              .values = end_list(values)};
    const char *const *policies = read_texts(reader, yaml_node_find(scenario, "policy"), grid, index, NULL);
    if (policies == NULL ||
        (point.paths =
             read_texts(reader, yaml_node_find(scenario, "against"), grid, index, reader->folder)) == NULL ||
        (point.lines = read_texts(reader, yaml_node_find(scenario, "set"), grid, index, NULL)) == NULL)
        return FALSE;
    if (reader->text_size > MOST_STUDY_TEXT)
        return fail_at(reader->tree, scenario, reader->error,
                       "the study's lines add up to more than %d MiB; split it", MOST_STUDY_TEXT >> 20);
    if (policies[0] != NULL && (policies[1] != NULL || strchr(policies[0], ',') != NULL))
        return fail_at(reader->tree, scenario, reader->error,
                       "a scenario has one policy; for several, write policy: $p and grid: {p: [A, B]}");
    if (policies[0] == NULL && point.paths[0] == NULL && point.lines[0] == NULL)
        return fail_at(
            reader->tree, scenario, reader->error,
            "the scenario %s changes nothing; give it set, policy or against (the baseline is always run)",
            point.name);
    point.policy = policies[0] != NULL ? policies[0] : "";
    point.series = 1 + reader->study->points->len - index + grid_first_in_series(grid, index);
    if (!cost_read(grid, index, reader->tree, yaml_node_find(scenario, "cost"), &point.cost, reader->error))
        return FALSE;
    g_array_append_val(reader->study->points, point);
    return TRUE;
}

static gboolean read_scenario(Reader *reader, const YamlNode *scenario)
{
    const YamlTree *tree = reader->tree;
    if (!check_keys(reader, scenario, "name|set|policy|against|grid|cost",
                    "a scenario that begins with \"- name:\""))
        return FALSE;
    const YamlNode *name = yaml_node_find(scenario, "name");
    if (name == NULL || name->text == NULL || *name->text == '\0' || strlen(name->text) > LONGEST_NAME)
        return fail_at(tree, scenario, reader->error, "a scenario needs a name of at most %d characters",
                       LONGEST_NAME);
    if (same_word(name->text, "baseline") || !g_hash_table_add(reader->names, (gpointer)name->text))
        return fail_at(tree, name, reader->error, "the name %s is taken; choose another", name->text);

    g_auto(Grid) grid = {0};
    if (!grid_read(&grid, tree, yaml_node_find(scenario, "grid"), reader->error))
        return FALSE;
    if (reader->study->points->len + grid.points > MOST_POINTS)
        return fail_at(
            tree, scenario, reader->error,
            "the study has more than %d scenarios, counting each point of a grid; split it, or take "
            "fewer values",
            MOST_POINTS);
    for (guint point = 0; point < grid.points; point++)
        if (!add_point(reader, scenario, &grid, point))
            return FALSE;
    for (guint i = 0; i < grid.count; i++)
        if (!grid.is_used[i])
            return fail_at(tree, scenario, reader->error,
                           "the variable %s is not used; write $%s where its value belongs", grid.names[i],
                           grid.names[i]);
    return TRUE;
}

static gboolean read_root(Reader *reader, const YamlNode *root)
{
    const YamlNode *version = yaml_node_find(root, "version");
    const YamlNode *scenarios = yaml_node_find(root, "scenarios");
    gint64 number = FORMAT_VERSION;
    if (version != NULL &&
        (version->text == NULL || !parse_count(version->text, &number) || number != FORMAT_VERSION))
        return fail_at(reader->tree, version, reader->error,
                       "expected version %d; a later version needs a newer gpusim", FORMAT_VERSION);
    if (!check_keys(reader, root, "version|scenarios", "\"scenarios:\" and a list of them"))
        return FALSE;
    if (scenarios == NULL || scenarios->kind != YAML_LIST || scenarios->count == 0)
        return fail_at(reader->tree, scenarios != NULL ? scenarios : root, reader->error,
                       "expected \"scenarios:\" and a list whose items begin with \"- name:\"");
    for (guint i = 0; i < scenarios->count; i++)
        if (!read_scenario(reader, scenarios->items[i]))
            return FALSE;
    return TRUE;
}

GpusimStudy *gpusim_study_load(const char *path, GError **error)
{
    g_autoptr(GpusimStudy) study = g_new(GpusimStudy, 1);
    *study = (GpusimStudy){g_array_new(FALSE, FALSE, sizeof(GpusimStudyPoint)),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                           g_string_chunk_new(1 << 12), gpusim_file_set_new()};
    g_autoptr(YamlTree) tree = yaml_tree_load(path, study->files, error);
    if (tree == NULL)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {study, tree, folder, names, .error = error};
    return read_root(&reader, tree->root) ? g_steal_pointer(&study) : NULL;
}

void gpusim_study_free(GpusimStudy *study)
{
    if (study == NULL)
        return;
    g_array_unref(study->points);
    g_ptr_array_unref(study->lists);
    g_string_chunk_free(study->text);
    gpusim_file_set_free(study->files);
    g_free(study);
}

const GpusimFileSet *gpusim_study_get_files(const GpusimStudy *study)
{
    return study->files;
}

gboolean gpusim_study_get_point(const GpusimStudy *study, gsize index, GpusimStudyPoint *point)
{
    if (index >= study->points->len)
        return FALSE;
    sized_copy(point, &g_array_index(study->points, GpusimStudyPoint, index));
    return TRUE;
}
