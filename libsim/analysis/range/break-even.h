/* The speed that jobs on shared GPUs must keep for the sharing to pay off. */
#pragma once

#include "analysis/range/assumptions.h"

/* Sets `percent` to the least whole percentage that is enough, or to 0 if even 100 is not. */
gboolean find_break_even(const Repetition *repetition, int *percent, GError **error);
