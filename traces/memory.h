/* Jobs that a program describes in memory. */
#pragma once

#include "model/trace.h"

/* Fails if the first of an array does not say how large each is. */
gboolean job_specs_check_size(const GpusimJobSpec *jobs, gsize count, GError **error);

/* A whole copy of one of an array that may have been built for an older release. */
GpusimJobSpec job_spec_at(const GpusimJobSpec *jobs, gsize index);

/* A trace with the jobs of `original`, which must outlive it, and then these. Its warnings are only theirs.
 */
GpusimTrace *trace_extension_new(const GpusimTrace *original, const GpusimJobSpec *jobs, gsize count,
                                 GError **error);
void trace_extension_free(GpusimTrace *extension);

/* Puts the jobs from `first` on in order of submission. At the same time, those before them stay ahead. */
void trace_order_added(GpusimTrace *trace, guint first);
