/* A YAML document as a tree, loaded within limits on its size, its nesting and what its aliases add. */
#pragma once

#include <gpusim/file-set.h>

enum {
    LARGEST_YAML = 16 << 20,
    DEEPEST_YAML = 32,
    MOST_YAML_VALUES = 2000000, /* counting again those that aliases repeat, like the next */
    MOST_YAML_TEXT = 4 * LARGEST_YAML,
};

typedef enum {
    YAML_TEXT,
    YAML_LIST,
    YAML_MAP,
} YamlKind;

typedef struct YamlNode {
    YamlKind kind;
    guint line;
    const char *text;              /* NULL unless it is YAML_TEXT */
    guint count;                   /* of a list's items or a map's keys */
    const struct YamlNode **items; /* in a map, the values */
    const struct YamlNode **keys;  /* of a map: all are text, and no two are alike */
} YamlNode;

typedef struct {
    const char *name;     /* for messages */
    const YamlNode *root; /* an empty map if the file holds nothing */
    GPtrArray *nodes;
    GStringChunk *text;
} YamlTree;

/* Aliases and `<<` keys are resolved. The arguments are those of lines_open(). */
YamlTree *yaml_tree_load(const char *path, GpusimFileSet *read, GError **error);
YamlTree *yaml_tree_parse(const char *name, const char *text, gsize length, GError **error);
void yaml_tree_free(YamlTree *tree);

/* A key without "_", "-" and blanks, so that max_time and MaxTime differ only in case. The caller frees it.
 */
char *yaml_plain_key(const char *key);

/* The value of a key, however it is spelled. NULL unless the node is a map that has it. */
const YamlNode *yaml_node_find(const YamlNode *node, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlTree, yaml_tree_free)
