/* Lines of QOS and associations whose limits hold only from a StartTime or until an EndTime. */
#pragma once

#include "config/draft/draft.h"

/* Moves the line's dates, if it has any, to the `period` of each of its limits. Those can then join the items
 * of other lines. It fails if the line sets anything that cannot have dates. */
gboolean date_limits(Entry *line, GError **error);
