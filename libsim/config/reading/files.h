/* Cluster files, told apart by what they hold, and folders of them. */
#pragma once

#include "config/draft/draft.h"

/* `error` must not be NULL. */
gboolean read_cluster_path(Draft *draft, const char *path, GError **error);
