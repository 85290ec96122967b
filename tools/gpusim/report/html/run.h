/* The reports of one replay: on its own, and beside what the real cluster did. */
#pragma once

#include "report/result.h"
#include "report/validation.h"

gboolean report_run(const Result *result, const Options *options, Output *output, GError **error);
gboolean report_validation(const Findings *findings, const Options *options, Output *output, GError **error);
