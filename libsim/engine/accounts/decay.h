/* How used time fades: by PriorityDecayHalfLife, and at once by PriorityUsageResetPeriod. */
#pragma once

#include "model/rules.h"

#include <math.h>

/* The part of some usage that is left after so many seconds. A half-life of 0 is no decay. */
static inline double decay_over(gint64 half_life_s, gint64 seconds)
{
    return half_life_s > 0 ? exp2(-(double)seconds / (double)half_life_s) : 1;
}

/* What is left, at the end of so many seconds, of using one unit throughout them. */
static inline double decayed_seconds(gint64 half_life_s, gint64 seconds)
{
    return half_life_s > 0 ? (1 - decay_over(half_life_s, seconds)) * (double)half_life_s / G_LN2
                           : (double)seconds;
}

/* When usage was last wiped, or G_MININT64. It goes by UTC, and weeks begin on Sunday. */
gint64 last_reset(UsageReset reset, gint64 time);

/* When it is next wiped after that time, or NEVER. */
gint64 next_reset(UsageReset reset, gint64 time);
