/* What a choice needs to know of a scenario. Studies store it, so members may be added but not changed:
 *
 *     {"cannot_tell": false,
 *      "lost": {"jobs.preempted": 12},
 *      "figures": {"wait.p90": {"": FIGURE}, "user: wait.max": {"ann": FIGURE, "bob": FIGURE}}}
 *
 * A FIGURE has its "values" by replicate, the plain one first, and the count of jobs that are "shut_out". If
 * it is compared, it has the "low" and "high" of its level and the "verdict" of its change. */
#pragma once

#include "analysis/goal/goal.h"

#include <jansson.h>

/* A term's FIGURE for each group, or NULL. */
json_t *scorecard_find(const json_t *scorecard, const GpusimRequirement *term);

/* NAN for anything else. */
double scorecard_number(const json_t *number);
