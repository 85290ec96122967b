/* What was tried and is not recommended, with the reason. */
#pragma once

#include "analysis/advice/search.h"

/* One GpusimTurnedDown for each idea that none of the `recommended` trials holds: first those that more
 * evidence could prove, and then by their gain. The caller frees the array, whose text is the search's. */
GArray *list_turned_down(Search *search, const GPtrArray *recommended);
