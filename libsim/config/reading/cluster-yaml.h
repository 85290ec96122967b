/* A cluster in YAML. */
#pragma once

#include "base/lines.h"
#include "config/draft/draft.h"

enum {
    CLUSTER_YAML_VERSION = 1
};

/* A list at the top of the file. */
typedef struct {
    const char *title;
    Scope scope;
    const char *name_key; /* what names an entry */
} YamlSection;

/* In the order in which they are written. The last has no title. */
extern const YamlSection cluster_yaml_sections[];

gboolean read_cluster_yaml(Draft *draft, Lines *lines, GError **error);
