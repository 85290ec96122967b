/* Other models that fit about as well as the best one. */
#pragma once

#include "analysis/calibration/search.h"

/* Adds a few that differ from the best and from each other to an array of GpusimCause. */
void find_other_models(const ModelSearch *search, const Trial *best, GPtrArray *alternatives);
