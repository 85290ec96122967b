/* The report of a validation. */
#pragma once

#include "report/validation.h"

gboolean report_validation(const Findings *findings, const Options *options, Output *output, GError **error);
