/* Time limits that an operator raised after submission. The record keeps only the last value, which may be
 * above MaxTime or MaxWall.
 *
 * Such a job is admitted and planned with its --time or, without one, the cap in the site's files. If more
 * than three jobs and 2% are above the cap with no --time to tell, the cap is taken not to be that of the
 * trace. */
#pragma once

#include "model/schedule.h"

typedef struct Extensions Extensions;

Extensions *extensions_new(const GpusimSchedule *schedule);
void extensions_free(Extensions *extensions);

/* The limit with which a job that really ran was submitted: its --time or, failing that, the longest that
 * the site allowed it, in which case `is_presumed` is set. It is the recorded limit if nothing points to an
 * extension. */
gint64 extensions_find_first_limit(Extensions *extensions, guint32 job, gboolean *is_presumed);
