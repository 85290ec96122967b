/* scontrol, squeue and PBS give some options of sbatch as fields, which are truer than the submit line. */
#pragma once

#include "traces/records/submit-line.h"
#include "traces/records/totals.h"

/* Sets the line's options from the fields, whose text they then point into. */
gboolean take_option_fields(SubmitLine *line, const Fields *fields, const RecordedTotals *totals,
                            GError **error);
