/* A scenario's grid: variables, the values of each, and their use in text. */
#pragma once

#include "base/yaml-tree.h"

enum {
    MOST_POINTS = 5000, /* in a whole study */
    MOST_VARIABLES = 8,
    LONGEST_GRID_VALUE = 4096,
};

typedef struct {
    guint count;
    const char *names[MOST_VARIABLES + 1];
    GPtrArray *values[MOST_VARIABLES];
    gboolean is_used[MOST_VARIABLES];
    guint points;
} Grid;

/* `node` is NULL for a scenario without a grid, which is one point. `grid` is zeroed, and is to be cleared
 * even after a failure. It borrows from the tree. */
gboolean grid_read(Grid *grid, const YamlTree *tree, const YamlNode *node, GError **error);
void grid_clear(Grid *grid);

const char *grid_value(const Grid *grid, guint point, guint variable);

/* The first of the points that differ from this one only in the variable that has the most values. */
guint grid_first_in_series(const Grid *grid, guint point);

/* The node's text with a point's values in place of $name and ${name}. The caller frees it. */
char *grid_fill_in(Grid *grid, guint point, const YamlTree *tree, const YamlNode *node, GError **error);

/* Sets an error that begins with the node's file and line, and returns FALSE. */
gboolean fail_at(const YamlTree *tree, const YamlNode *node, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)
