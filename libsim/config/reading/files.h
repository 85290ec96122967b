/* Cluster files, told apart by what they hold, and folders of them. */
#pragma once

#include "config/draft/draft.h"

/* `error` must not be NULL. */
gboolean read_cluster_path(Draft *draft, const char *path, GError **error);

/* Reads the fitted file of a folder, which read_cluster_path() leaves out, if there is one. */
gboolean read_fitted_file_in(Draft *draft, const char *folder, GError **error);
