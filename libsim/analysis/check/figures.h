/* Whether the figures of a set-up are worse than its baseline's, beyond both a tolerance and the noise. */
#pragma once

#include "analysis/check/checkup.h"

#include <jansson.h>

/* `before` and `after` have the members that measure_figures() gives. With `is_same_setup` nothing fails,
 * since the figures can differ only by a correction to gpusim. */
void check_figures(Checkup *checkup, const json_t *before, const json_t *after, double tolerance,
                   gboolean is_same_setup);
