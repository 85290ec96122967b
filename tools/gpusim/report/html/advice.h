/* The report of advice. */
#pragma once

#include "console/output.h"
#include "scenarios/scenario.h"

#include <jansson.h>

/* `document` is the advice's JSON, and `today` has its schedule. */
gboolean report_advice(const json_t *document, const Scenario *today, const Options *options, Output *output,
                       GError **error);
