/* A queue as it stood, from squeue or scontrol: when that was, and the times that the listing leaves out. */
#pragma once

#include "traces/reading.h"

/* Sets `reading->listed_at`, and gives every job a submit time and every running one a start. A listing
 * without times was taken at `from`, unless that is GPUSIM_NO_TIME. */
void settle_listing(Reading *reading, gint64 from);
