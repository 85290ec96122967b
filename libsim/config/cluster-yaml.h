/* Reading the short YAML form of a cluster. */
#pragma once

#include "config/draft.h"

/* `name` is the file that the text came from. */
gboolean read_cluster_yaml(Draft *draft, const char *name, const char *text, gsize length, GError **error);
