/* Small random delays of a trace's arrivals, which show how much of a result is chance. */
#pragma once

#include "model/trace.h"

/* The trace's jobs with their arrivals up to a minute later, in the same order. The delay depends on the seed
 * and the time alone, so traces that differ otherwise are delayed alike. The caller frees the array. */
GArray *jitter_jobs(const GpusimTrace *trace, guint32 seed);

/* A seed for the n-th of many things, which has nothing in common with those of neighbouring seeds. */
guint32 derive_seed(guint32 seed, guint64 n);
