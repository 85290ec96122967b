/* Slurm's JSON about a cluster, from its commands or from slurmrestd, in the forms of Slurm 21.08 to 26.05.
 */
#pragma once

#include "config/draft/draft.h"

/* Matches the beginning of such a file, by members that a cluster's YAML in JSON syntax never has. */
#define SLURM_JSON_PATTERN                                                                                 \
    "\\A([^{[=\\n]*\\n){0,3}(\\[\\s*)?\\{[\\s\\S]*?\"(meta|errors|last_update|sinfo|jobs|architecture|"    \
    "active_features|gres_used|maximums|max_time_limit|limits|node_list|parent_account|shares_normalized)" \
    "\"\\s*:"

/* The same for what --yaml prints in place of --json. */
#define SLURM_YAML_PATTERN "^ *(- )?(!!str \")?(meta|gres_used|maximums|shares_raw|data_parser)\"?:"

/* `error` must not be NULL. */
gboolean read_cluster_json(Draft *draft, Lines *lines, GError **error);
gboolean refuse_slurm_yaml(Draft *draft, Lines *lines, GError **error);
