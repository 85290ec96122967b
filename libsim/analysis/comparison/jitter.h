/* Small random delays of a trace's arrivals, which show how much of a result is chance. */
#pragma once

#include "model/trace.h"

/* Some of the trace's jobs with their arrivals a little later, in the same order: by up to a minute where
 * jobs are short, and up to half an hour where they are long. The caller frees the array. */
GArray *jitter_jobs(const GpusimTrace *trace, const GArray *originals, guint32 seed);

/* A seed for the n-th of many things, which has nothing in common with those of neighbouring seeds. */
guint32 derive_seed(guint32 seed, guint64 n);
