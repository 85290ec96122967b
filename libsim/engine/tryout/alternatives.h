/* Smaller or other requests that would start where a tried job cannot, or sooner than it. */
#pragma once

#include "engine/tryout/probe.h"

#include <gpusim/tryout.h>

/* Returns an array of GpusimAlternative, whose text is kept in `texts`. `run` is what became of the job
 * itself. */
GArray *find_alternatives(const Prober *prober, guint index, const Run *run, GStringChunk *texts,
                          GError **error);
