/* What its partition's topology means for a shape. */
#pragma once

#include "engine/resources/shape.h"

/* For a shape that is otherwise complete. Returns NULL, or why the job can never run. The caller frees that.
 */
char *apply_topology(const Layout *layout, const Request *request, Shape *shape);

/* From Slurm 26.05 a job of one node takes the first that fits, whatever the topology and LLN. */
void apply_first_fit(Shape *shape);
