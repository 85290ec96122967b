/* The report of one replay. */
#pragma once

#include "report/result.h"

gboolean report_run(const Result *result, const Options *options, Output *output, GError **error);
