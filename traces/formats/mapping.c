#include "traces/formats/mapping.h"

#include "base/diagnostics.h"
#include "base/words.h"
#include "base/yaml-tree.h"
#include "traces/shipped-mappings.h"

enum {
    MAPPING_VERSION = 1
};

/* The files of traces/mappings/. */
static const struct {
    const char *name, *yaml;
} shipped[] = {SHIPPED_MAPPINGS};

static Mapping *mapping_new(const char *name)
{
    Mapping *mapping = g_new(Mapping, 1);
    *mapping = (Mapping){g_strdup(name), NULL, g_ptr_array_new_with_free_func(g_free),
                         g_array_new(FALSE, FALSE, sizeof(Rename))};
    return mapping;
}

void mapping_free(Mapping *mapping)
{
    for (guint i = 0; i < mapping->renames->len; i++)
        g_free(g_array_index(mapping->renames, Rename, i).column);
    g_array_unref(mapping->renames);
    g_ptr_array_unref(mapping->names);
    g_free(mapping->name);
    g_free(mapping->note);
    g_free(mapping);
}

static gboolean add_rename(Mapping *mapping, const char *field, const char *column, const char *unit,
                           GError **error)
{
    Rename rename = {NULL, {field_named(field), 0, 0}};
    if (rename.meaning.field == FIELD_UNKNOWN)
        rename.meaning = meaning_with_unit(field);
    if (rename.meaning.field >= FIRST_UNUSED_FIELD && !same_word(field, "ignore"))
        return fail(
            error,
            "\"%.60s\" is not a field (expected FIELD=COLUMN, where FIELD is one such as job_id, submit, "
            "start, end, runtime, time_limit, nodes, cpus, mem, gpus or user)",
            field);
    if (unit != NULL && !meaning_set_unit(&rename.meaning, unit)) {
        g_autofree char *units = list_units(rename.meaning.field);
        return fail(error, "%.60s cannot be in \"%.60s\" (expected %s)", field, unit, units);
    }
    rename.column = g_strdup(column);
    g_array_append_val(mapping->renames, rename);
    return TRUE;
}

/* Reads NAME[:UNIT] if `field` is NULL, and else COLUMN[:UNIT]. A name may have sacct's %WIDTH. */
static gboolean add_item(Mapping *mapping, const char *field, const char *text, GError **error)
{
    g_autofree char *column = g_strdup(text);
    char *unit = strrchr(column, ':');
    if (unit != NULL)
        *unit++ = '\0';
    if (field == NULL) {
        column[strcspn(column, "%")] = '\0';
        g_ptr_array_add(mapping->names, g_strdup(g_strstrip(column)));
    }
    return (field == NULL && unit == NULL) ||
           add_rename(mapping, field != NULL ? field : column, g_strstrip(column),
                      unit != NULL ? g_strstrip(unit) : NULL, error);
}

static gboolean read_list(Mapping *mapping, const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(text, ",|", -1);
    for (char **item = items; *item != NULL; item++) {
        char *column = strchr(*item, '=');
        if (column != NULL)
            *column++ = '\0';
        if (!add_item(mapping, column != NULL ? g_strstrip(*item) : NULL, column != NULL ? column : *item,
                      error))
            return FALSE;
    }
    return TRUE;
}

static const char *text_at(const YamlNode *node, const char *key)
{
    const YamlNode *value = yaml_node_find(node, key);
    return value != NULL ? value->text : NULL;
}

/* `field` is NULL for an item of a list. */
static gboolean read_column(Mapping *mapping, const char *field, const YamlNode *node, GError **error)
{
    const char *column = text_at(node, "column");
    const char *unit = text_at(node, "unit");
    if (node->kind == YAML_TEXT)
        return add_item(mapping, field, node->text, error);
    if (field != NULL && column != NULL && node->count == 1U + (unit != NULL))
        return add_rename(mapping, field, column, unit, error);
    return fail(error, "expected a column's name%s", field != NULL ? ", or {column: NAME, unit: UNIT}" : "");
}

/* Leaves in `at` the node that an error is about. */
static gboolean read_entry(Mapping *mapping, const char *key, const YamlNode **at, GError **error)
{
    const YamlNode *value = *at;
    gint64 version = 0;
    if (same_word(key, "version"))
        return (value->text != NULL && parse_count(value->text, &version) && version == MAPPING_VERSION) ||
               fail(error, "this gpusim reads mappings of version %d; a later one needs a newer gpusim",
                    MAPPING_VERSION);
    if (same_word(key, "note") && value->text != NULL) {
        g_free(mapping->note);
        mapping->note = g_strstrip(g_strdup(value->text));
        return TRUE;
    }
    if (!is_one_of(key, "columns|fields"))
        return fail(error, "unexpected \"%.60s\" (expected version, note, columns or fields)", key);
    if (value->text != NULL)
        return read_list(mapping, value->text, error);
    for (guint i = 0; i < value->count; i++) {
        *at = value->items[i];
        if (!read_column(mapping, value->kind == YAML_MAP ? value->keys[i]->text : NULL, *at, error))
            return FALSE;
    }
    return TRUE;
}

/* Frees the tree, which may be NULL. */
static Mapping *read_yaml(YamlTree *loaded, GError **error)
{
    g_autoptr(YamlTree) tree = loaded;
    if (tree == NULL)
        return NULL;
    g_autoptr(Mapping) mapping = mapping_new(tree->name);
    const YamlNode *root = tree->root;
    const YamlNode *at = yaml_node_find(root, "version");
    gboolean ok = at == NULL || read_entry(mapping, "version", &at, error);
    for (guint i = 0; ok && root->kind == YAML_MAP && i < root->count; i++) {
        at = root->items[i];
        ok = read_entry(mapping, root->keys[i]->text, &at, error);
    }
    if (!ok)
        g_prefix_error(error, "%s:%u: ", tree->name, at->line);
    else if (mapping->names->len + mapping->renames->len == 0)
        ok = fail(error,
                  "%s: expected \"columns:\" with a list of names, or \"fields:\" with lines such as submit: "
                  "COLUMN",
                  tree->name);
    return ok ? g_steal_pointer(&mapping) : NULL;
}

static Mapping *load_shipped(gsize index, GError **error)
{
    return read_yaml(
        yaml_tree_parse(shipped[index].name, shipped[index].yaml, strlen(shipped[index].yaml), error), error);
}

Mapping *mapping_load(const char *text, GpusimFileSet *read, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(shipped); i++) {
        if (same_word(text, shipped[i].name))
            return load_shipped(i, error);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", shipped[i].name);
    }
    if (g_file_test(text, G_FILE_TEST_EXISTS))
        return read_yaml(yaml_tree_load(text, read, error), error);
    if (strpbrk(text, ",|=") == NULL) {
        set_input_error(error,
                        "--columns: \"%.200s\" is not a file, a list of columns or a shipped mapping (%s)",
                        text, names->str);
        return NULL;
    }
    g_autoptr(Mapping) mapping = mapping_new("--columns");
    if (read_list(mapping, text, error))
        return g_steal_pointer(&mapping);
    g_prefix_error(error, "--columns: ");
    return NULL;
}

int rename_find_column(const Rename *rename, const char *const *names)
{
    for (int i = 0; names[i] != NULL; i++)
        if (same_word(names[i], rename->column))
            return i;
    g_autofree char *wanted = yaml_plain_key(rename->column);
    for (int i = 0; names[i] != NULL; i++) {
        g_autofree char *name = yaml_plain_key(names[i]);
        if (same_word(name, wanted))
            return i;
    }
    return -1;
}

Mapping *mapping_recognize(const char *const *names)
{
    for (gsize i = 0; i < G_N_ELEMENTS(shipped); i++) {
        g_autoptr(Mapping) mapping = load_shipped(i, NULL);
        gboolean has_all = mapping != NULL;
        for (guint j = 0; has_all && j < mapping->renames->len; j++)
            has_all = rename_find_column(&g_array_index(mapping->renames, Rename, j), names) >= 0;
        if (has_all)
            return g_steal_pointer(&mapping);
    }
    return NULL;
}
