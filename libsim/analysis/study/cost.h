/* A scenario's cost: a sum of products of numbers and variables, such as "$nodes * 40000 + 5000". */
#pragma once

#include "analysis/study/grid.h"

/* `node` may be NULL, which gives NAN. */
gboolean cost_read(Grid *grid, guint point, const YamlTree *tree, const YamlNode *node, double *cost,
                   GError **error);
