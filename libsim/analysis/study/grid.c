#include "analysis/study/grid.h"

#include "base/diagnostics.h"
#include "base/quantity.h"

#include <math.h>
#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

enum {
    LONGEST_FILLED_TEXT = 1 << 16
};

gboolean fail_at(const YamlTree *tree, const YamlNode *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s:%u: %s", tree->name, node->line, message);
}

static gboolean read_bound(const YamlNode *range, const char *key, double *number)
{
    const YamlNode *node = yaml_node_find(range, key);
    return node != NULL && node->text != NULL && parse_number(node->text, number) && fabs(*number) < 1e12;
}

static gboolean read_range(GPtrArray *values, const YamlTree *tree, const YamlNode *range, GError **error)
{
    double from = 0;
    double to = 0;
    double step = 1;
    if (!read_bound(range, "from", &from) || !read_bound(range, "to", &to) || range->count > 3 ||
        (range->count == 3 && !read_bound(range, "step", &step)) || !(step > 0) || to < from)
        return fail_at(tree, range, error,
                       "expected a rising range of plain numbers, such as {from: 2, to: 16, step: 2}");
    double steps = floor((to - from) / step + 1e-9);
    for (guint i = 0; i <= MIN(steps, MOST_POINTS); i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        double value = round((from + i * step) * 1e9) / 1e9 + 0.0;
        g_ptr_array_add(values, g_strdup(g_ascii_formatd(text, sizeof text, "%.12g", value)));
    }
    return TRUE;
}

static gboolean read_values(GPtrArray *values, const YamlTree *tree, const YamlNode *node, GError **error)
{
    if (node->kind == YAML_MAP)
        return read_range(values, tree, node, error);
    if (node->kind == YAML_TEXT || node->count == 0)
        return fail_at(tree, node, error,
                       "expected a list such as [2, 4, 8] or a range such as {from: 2, to: 8}");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < MIN(node->count, MOST_POINTS + 1); i++) {
        const char *text = node->items[i]->text;
        if (text == NULL || strlen(text) > LONGEST_GRID_VALUE)
            return fail_at(tree, node->items[i], error,
                           "expected a number or a text of at most %d characters", LONGEST_GRID_VALUE);
        if (!g_hash_table_add(seen, (gpointer)text))
            return fail_at(tree, node->items[i], error, "the value \"%.60s\" is there twice; remove one",
                           text);
        g_ptr_array_add(values, g_strdup(text));
    }
    return TRUE;
}

gboolean grid_read(Grid *grid, const YamlTree *tree, const YamlNode *node, GError **error)
{
    grid->points = 1;
    if (node == NULL)
        return TRUE;
    if (node->kind != YAML_MAP || node->count == 0 || node->count > MOST_VARIABLES)
        return fail_at(tree, node, error, "grid: expected 1 to %d variables, such as {gpus: [2, 4, 8]}",
                       MOST_VARIABLES);
    for (guint i = 0; i < node->count; i++) {
        const char *name = node->keys[i]->text;
        if (*name == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0' || strlen(name) > 64)
            return fail_at(tree, node->keys[i], error,
                           "cannot use \"%.60s\" as a variable (expected up to 64 letters, digits and _)",
                           name);
        grid->names[i] = name;
        grid->values[grid->count++] = g_ptr_array_new_with_free_func(g_free);
        if (!read_values(grid->values[i], tree, node->items[i], error))
            return FALSE;
        grid->points = MIN(grid->points * grid->values[i]->len, MOST_POINTS + 1);
    }
    return TRUE;
}

void grid_clear(Grid *grid)
{
    for (guint i = 0; i < grid->count; i++)
        g_ptr_array_unref(grid->values[i]);
}

const char *grid_value(const Grid *grid, guint point, guint variable)
{
    for (guint i = 0; i < variable; i++)
        point /= grid->values[i]->len;
    return g_ptr_array_index(grid->values[variable], point % grid->values[variable]->len);
}

guint grid_first_in_series(const Grid *grid, guint point)
{
    guint most = 1;
    guint its_stride = 1;
    for (guint i = 0, stride = 1; i < grid->count; stride *= grid->values[i++]->len)
        if (grid->values[i]->len > most) {
            most = grid->values[i]->len;
            its_stride = stride;
        }
    return point - point / its_stride % most * its_stride;
}

static int find_variable(const Grid *grid, const char *name)
{
    for (guint i = 0; i < grid->count; i++)
        if (strcmp(grid->names[i], name) == 0)
            return (int)i;
    return -1;
}

char *grid_fill_in(Grid *grid, guint point, const YamlTree *tree, const YamlNode *node, GError **error)
{
    g_autoptr(GString) filled = g_string_new(NULL);
    for (const char *at = node->text; *at != '\0' && filled->len <= LONGEST_FILLED_TEXT;) {
        if (*at != '$' || at[1] == '$') {
            g_string_append_c(filled, *at);
            at += *at == '$' ? 2 : 1;
            continue;
        }
        gboolean has_braces = at[1] == '{';
        at += 1 + has_braces;
        g_autofree char *name = g_strndup(at, strspn(at, NAME_CHARACTERS));
        at += strlen(name);
        int variable = find_variable(grid, name);
        if (variable < 0 || (has_braces && *at++ != '}')) {
            fail_at(
                tree, node, error,
                "$%.60s is not a variable of this scenario's grid; write ${name} before a letter, and $$ for "
                "a $",
                name);
            return NULL;
        }
        grid->is_used[variable] = TRUE;
        g_string_append(filled, grid_value(grid, point, (guint)variable));
    }
    if (filled->len <= LONGEST_FILLED_TEXT)
        return g_string_free(g_steal_pointer(&filled), FALSE);
    fail_at(tree, node, error,
            "a line is longer than %d characters; put it in a file, for against:", LONGEST_FILLED_TEXT);
    return NULL;
}
