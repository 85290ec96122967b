/* The edges of a window: the jobs that were submitted before a replay begins, and after it ends. */
#pragma once

#include "model/trace.h"

/* When a dump made with sacct -S begins, or GPUSIM_NO_TIME if the trace looks complete. */
gint64 find_dump_start(const GpusimTrace *trace);

/* Begins the replay at `start`. Earlier jobs that were over by then move to the history, and lose their id
 * in `jobs` for the caller to remove; the others are the warm-up. `lead` is the warning's first sentence. */
void open_window(GpusimTrace *trace, gint64 start, const char *lead);

/* Ends the window at `end`, unless the whole trace is over by then. The jobs submitted from then on lose
 * their id in `jobs` for the caller to remove. Those that may hold up the window's jobs become later
 * arrivals. */
void close_window(GpusimTrace *trace, gint64 end);
