/* Expressions over node features, as in sbatch --constraint: a&b, a|b, (a|b)&c. */
#pragma once

#include <glib.h>

/* Whether a node with the comma-separated `features` qualifies. Operators apply from left to right, as
 * in Slurm. What concerns the job's nodes together is relaxed: [a|b] is a|b, and any node passes a*2. */
gboolean constraint_matches(const char *constraint, const char *features);

/* Whether the expression has such a part. */
gboolean constraint_spans_nodes(const char *constraint);
