/* What a folder that gpusim collect wrote says of itself. */
#pragma once

#include <gpusim/core.h>

/* Fails if the collection is unfinished or of a later version. `from` and `to` get its period; for any other
 * folder, GPUSIM_NO_TIME and G_MAXINT64. */
gboolean check_collected(const char *folder, gint64 *from, gint64 *to, GError **error);
