/* Small random delays of a trace's arrivals, which show how much of a result is chance. */
#pragma once

#include "model/trace.h"

/* A trace whose jobs arrive a little later, in the same order: by up to a minute where jobs are short, and up
 * to half an hour where they are long. It shares all else with the original, which must outlive it. */
typedef GpusimTrace JitteredTrace;
void jittered_trace_init(JitteredTrace *jittered, const GpusimTrace *trace, guint32 seed);
void jittered_trace_clear(JitteredTrace *jittered);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JitteredTrace, jittered_trace_clear)

/* A seed for the n-th of many things, which has nothing in common with those of neighbouring seeds. */
guint32 derive_seed(guint32 seed, guint64 n);
