/* How much of its GPUs and CPUs a job was measured to use. */
#pragma once

#include "model/trace.h"
#include "traces/records/fields.h"

/* Reads the plain columns of the job's own row, once its outcome and request are read. */
gboolean read_measured_use(GpusimTrace *trace, const Fields *fields, Job *job, GError **error);

/* Raises the job's figures to those in the TRESUsageIn columns of one of its steps, or of its own row. */
void add_step_gpu_use(const GpusimTrace *trace, const Fields *step, Job *job);

/* Gives the job its speeds by type of GPU, unless the text is absent. FALSE if that cannot be read. */
gboolean read_gpu_speeds(GpusimTrace *trace, const char *text, Job *job);
