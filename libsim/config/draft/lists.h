/* Adding to a list and taking from it, as in Flags+=DenyOnLimit and Nodes-=g[5-6]. */
#pragma once

#include "config/draft/draft.h"

/* The key's list with `items` added or taken away, which the caller frees; or NULL. The list is the one on
 * this line, or else that of the entry which the line will change. */
char *edit_list(const Entry *line, const Key *key, const char *items, gboolean adds, Origin origin,
                GError **error);
