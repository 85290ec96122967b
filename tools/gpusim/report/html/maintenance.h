/* The report of a comparison that tries a stop without a date. */
#pragma once

#include "console/output.h"
#include "scenarios/scenario.h"

#include <jansson.h>

/* `document` is the comparison's JSON, in which a scenario has "maintenance". */
gboolean report_maintenance(const json_t *document, const Scenario *baseline, const Options *options,
                            Output *output, GError **error);
