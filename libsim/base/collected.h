/* What a folder that gpusim collect wrote says of itself. */
#pragma once

#include <gpusim/file-set.h>

/* Fails if the collection is unfinished or of a later version. `from` and `to` get its period; for any other
 * folder, GPUSIM_NO_TIME and G_MAXINT64. Either way, the site's files in it join `read`. */
gboolean check_collected(const char *folder, GpusimFileSet *read, gint64 *from, gint64 *to, GError **error);
