/* What a folder that gpusim collect wrote says of itself. */
#pragma once

#include <gpusim/core.h>

/* Fails if the collection is unfinished or of a later version. `from` is when its period begins, or
 * GPUSIM_NO_TIME for any other folder. */
gboolean check_collected(const char *folder, gint64 *from, GError **error);
