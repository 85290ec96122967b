/* The listings that describe the cluster. */
#pragma once

#include "collect/folder.h"

#define CONFIG_FILE "config.txt"

void listings_print(const Order *order);

/* The files that those commands write, with spaces between. The caller frees the result. */
char *listings_name_files(void);

/* Stages those that are not there yet. For one that cannot be had, or that Slurm may have cut down to what
 * the user may see, a sentence on the cost is added to `caveats`. */
gboolean listings_fetch(const Folder *folder, GPtrArray *caveats, GError **error);

/* Whether a staged QOS or association has GrpTRESMins. */
gboolean listings_have_allocations(const Folder *folder);
