/* The sections `fitted` and `alternatives` of a cluster's YAML, and the file of a folder that has them. */
#pragma once

#include "base/yaml-tree.h"
#include "config/draft/draft.h"

/* Keeps their lines in the draft's `fitted`, if the file has them. It does not apply them. */
gboolean read_fitted_yaml(Draft *draft, const YamlTree *tree, GError **error);

/* Whether `path` is a file with a section `fitted`. */
gboolean is_fitted_file(const char *path);

/* The paths of a folder's fitted files, in order of name. The caller frees the array. */
GPtrArray *list_fitted_files(const char *folder);
