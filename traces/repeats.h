/* Dumps that overlap hold a job twice, the earlier one perhaps before it had ended. */
#pragma once

#include "traces/reading.h"

/* Marks the records that another repeats or outdates, by taking their ids. The jobs must be ordered. */
void mark_repeats(Reading *reading);
