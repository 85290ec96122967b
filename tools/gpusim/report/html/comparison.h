/* The report of a comparison. */
#pragma once

#include "command.h"
#include "console/output.h"

#include <jansson.h>

/* `document` is the comparison's JSON, and `scenarios` the array of Scenario that it was made from. */
gboolean report_comparison(const json_t *document, const GPtrArray *scenarios, const Options *options,
                           Output *output, GError **error);
