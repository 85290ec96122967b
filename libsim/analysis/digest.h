/* The digest that baselines of version 1 hold. */
#pragma once

#include <gpusim/trace.h>

/* As gpusim_trace_digest(), but blind to --switches and --segment. The caller frees it. */
char *digest_without_topology(const GpusimTrace *trace);
