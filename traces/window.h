/* The past of a window: the jobs that were submitted before a replay begins. */
#pragma once

#include "model/trace.h"

/* When a dump made with sacct -S begins, or GPUSIM_NO_TIME if the trace looks complete. */
gint64 find_dump_start(const GpusimTrace *trace);

/* Begins the replay at `start`. Earlier jobs that were over by then move to the history, and lose their id
 * in `jobs` for the caller to remove; the others are the warm-up. `lead` is the warning's first sentence. */
void open_window(GpusimTrace *trace, gint64 start, const char *lead);
