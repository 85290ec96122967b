/* Imagining running jobs gone, one after another, until a waiting one fits. */
#pragma once

#include "engine/running/running.h"

/* `jobs` are Running, in the order in which they go; with `cpus_only` they give up nothing else. Returns how
 * many had to go and leaves the nodes in the plan's `chosen`, or returns -1 if all are not enough. */
int clear_until_fits(Simulation *simulation, const Shape *shape, gint64 until, const GPtrArray *jobs,
                     gboolean cpus_only);

/* On how many of the chosen nodes the job runs. */
guint count_chosen_nodes(const Simulation *simulation, const Running *running);

/* Sets `amounts` to what the job holds on one of its nodes, or to just its CPUs. */
void amounts_held(const Simulation *simulation, const Running *running, guint node, gboolean cpus_only,
                  Amount *amounts);
