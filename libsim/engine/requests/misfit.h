/* Why no nodes of a partition can ever hold a shape, in words. */
#pragma once

#include "engine/resources/layout.h"
#include "engine/resources/shape.h"

/* `allowed` are the partition's nodes that are up, not excluded and have the features. The caller frees it.
 */
char *explain_misfit(const Layout *layout, const Shape *shape, const Bitset *allowed, const char *constraint);
