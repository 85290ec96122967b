/* Slurm's topology.yaml, which scontrol show topoconf prints too. */
#pragma once

#include "base/yaml-tree.h"
#include "config/draft/draft.h"

gboolean is_topology_yaml(const YamlTree *tree);
gboolean read_topology_yaml(Draft *draft, const YamlTree *tree, GError **error);
