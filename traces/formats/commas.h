/* sacct --delimiter=, quotes nothing, though its lists have commas of their own. */
#pragma once

#include "traces/formats/cells.h"

/* Joins the cells of such lists until there is one for each column. FALSE if that cannot be done, or can
 * be done in more than one way. */
gboolean commas_rejoin(Cells *cells, const Field *columns, guint column_count);
