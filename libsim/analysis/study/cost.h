/* A scenario's cost: a sum of products of numbers and variables, such as "$nodes * 40000 + 5000". */
#pragma once

#include "analysis/study/grid.h"

/* Of a text without variables. A number may end in k or M. */
gboolean cost_parse(const char *at, double *sum);

/* `node` may be NULL, which gives NAN. */
gboolean cost_read(Grid *grid, guint point, const YamlTree *tree, const YamlNode *node, double *cost,
                   GError **error);
