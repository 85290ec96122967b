#include "base/yaml-tree.h"

#include "base/diagnostics.h"
#include "base/lines.h"
#include "base/words.h"

#include <yaml.h>

/* What a node would hold if its aliases were written out. */
typedef struct {
    gsize values, bytes;
    guint depth;
} Extent;

typedef struct {
    YamlNode node;
    Extent extent;
} SizedNode;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    YamlTree *tree;
    GHashTable *anchors; /* name -> SizedNode, once that is whole */
    Extent total;
    GError **error;
} Parsing;

static gboolean refuse(const Parsing *parsing, gsize line, const char *cause)
{
    return fail(parsing->error, "%s:%zu: %s", parsing->tree->name, line, cause);
}

static gboolean advance(Parsing *parsing)
{
    yaml_event_delete(&parsing->event);
    return yaml_parser_parse(&parsing->parser, &parsing->event) ||
           fail(parsing->error,
                "%s:%zu: not valid YAML: %s; check the indentation, and quote a host list inside { } or [ ]",
                parsing->tree->name, parsing->parser.problem_mark.line + 1, parsing->parser.problem);
}

static void node_free(gpointer data)
{
    YamlNode *node = data;
    g_free(node->items);
    g_free(node->keys);
    g_free(node);
}

static SizedNode *new_node(YamlTree *tree, YamlKind kind, gsize line)
{
    SizedNode *sized = g_new0(SizedNode, 1);
    sized->node = (YamlNode){.kind = kind, .line = (guint)line};
    sized->extent.values = 1;
    g_ptr_array_add(tree->nodes, sized);
    return sized;
}

static gboolean count_in(Parsing *parsing, Extent extent, guint depth, gsize line)
{
    parsing->total.values += extent.values;
    parsing->total.bytes += extent.bytes;
    if (depth + extent.depth > DEEPEST_YAML)
        return refuse(parsing, line, "nests more than 32 deep; is this the right file?");
    return (parsing->total.values <= MOST_YAML_VALUES && parsing->total.bytes <= MOST_YAML_TEXT) ||
           refuse(parsing, line,
                  "holds more than 2 million values or 64 MiB of text, counting what aliases repeat");
}

typedef struct {
    GPtrArray *keys, *values;
    GHashTable *seen;
} Pairs;

/* Returns FALSE if the key is there already. */
static gboolean add_pair(const Pairs *pairs, const YamlNode *key, const YamlNode *value)
{
    if (!g_hash_table_add(pairs->seen, (gpointer)key->text))
        return FALSE;
    g_ptr_array_add(pairs->keys, (gpointer)key);
    g_ptr_array_add(pairs->values, (gpointer)value);
    return TRUE;
}

/* `<<` brings in the keys that a map does not set itself, from one map or a list of them. */
static gboolean merge(const Parsing *parsing, const Pairs *pairs, const YamlNode *sources)
{
    gboolean several = sources->kind == YAML_LIST;
    for (guint s = 0; s < (several ? sources->count : 1); s++) {
        const YamlNode *source = several ? sources->items[s] : sources;
        if (source->kind != YAML_MAP)
            return refuse(parsing, sources->line, "expected the alias of a mapping after <<");
        for (guint i = 0; i < source->count; i++)
            add_pair(pairs, source->keys[i], source->items[i]);
    }
    return TRUE;
}

/* `children` are keys and values in turn. */
static gboolean fill_map(const Parsing *parsing, YamlNode *map, const GPtrArray *children)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Pairs pairs = {keys, values, seen};
    const YamlNode *merged = NULL;
    for (guint i = 0; i + 1 < children->len; i += 2) {
        const YamlNode *key = children->pdata[i];
        if (key->kind != YAML_TEXT)
            return refuse(parsing, key->line, "expected a word before the colon");
        if (strcmp(key->text, "<<") == 0 && merged == NULL)
            merged = children->pdata[i + 1];
        else if (!add_pair(&pairs, key, children->pdata[i + 1]))
            return fail(parsing->error, "%s:%u: the key %.60s is given twice; remove one of them",
                        parsing->tree->name, key->line, key->text);
    }
    if (merged != NULL && !merge(parsing, &pairs, merged))
        return FALSE;
    map->count = keys->len;
    map->keys = (const YamlNode **)g_ptr_array_free(g_steal_pointer(&keys), FALSE);
    map->items = (const YamlNode **)g_ptr_array_free(g_steal_pointer(&values), FALSE);
    return TRUE;
}

static const SizedNode *read_node(Parsing *parsing, guint depth);

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_YAML levels */
static gboolean read_children(Parsing *parsing, SizedNode *parent, guint depth)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    for (;;) {
        if (!advance(parsing))
            return FALSE;
        if (parsing->event.type == YAML_SEQUENCE_END_EVENT || parsing->event.type == YAML_MAPPING_END_EVENT)
            break;
        const SizedNode *child = read_node(parsing, depth + 1);
        if (child == NULL)
            return FALSE;
        g_ptr_array_add(children, (gpointer)child);
        parent->extent.values += child->extent.values;
        parent->extent.bytes += child->extent.bytes;
        parent->extent.depth = MAX(parent->extent.depth, child->extent.depth + 1);
    }
    if (parent->node.kind == YAML_MAP)
        return fill_map(parsing, &parent->node, children);
    parent->node.count = children->len;
    parent->node.items = (const YamlNode **)g_ptr_array_free(g_steal_pointer(&children), FALSE);
    return TRUE;
}

static const SizedNode *follow_alias(Parsing *parsing, guint depth, gsize line)
{
    const SizedNode *target = g_hash_table_lookup(parsing->anchors, parsing->event.data.alias.anchor);
    if (target == NULL)
        refuse(parsing, line,
               "the alias names no value that ends before it; quote a value that begins with *");
    return target != NULL && count_in(parsing, target->extent, depth, line) ? target : NULL;
}

/* Reads the node that begins with the current event. NULL after an error. */
/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_YAML levels */
static const SizedNode *read_node(Parsing *parsing, guint depth)
{
    const yaml_event_t *event = &parsing->event;
    gsize line = event->start_mark.line + 1;
    if (event->type == YAML_ALIAS_EVENT)
        return follow_alias(parsing, depth, line);

    SizedNode *sized = new_node(parsing->tree, YAML_TEXT, line);
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        sized->node.text = g_string_chunk_insert(parsing->tree->text, (const char *)event->data.scalar.value);
        sized->extent.bytes = event->data.scalar.length;
    } else {
        gboolean is_list = event->type == YAML_SEQUENCE_START_EVENT;
        anchor = is_list ? event->data.sequence_start.anchor : event->data.mapping_start.anchor;
        sized->node.kind = is_list ? YAML_LIST : YAML_MAP;
    }
    char *name = anchor != NULL ? g_string_chunk_insert(parsing->tree->text, (const char *)anchor) : NULL;
    if (!count_in(parsing, sized->extent, depth, line) ||
        (sized->node.kind != YAML_TEXT && !read_children(parsing, sized, depth)))
        return NULL;
    if (name != NULL)
        g_hash_table_insert(parsing->anchors, name, sized);
    return sized;
}

/* A document that is empty, as after a last "---", does not count. */
static gboolean read_stream(Parsing *parsing)
{
    YamlTree *tree = parsing->tree;
    while (parsing->event.type != YAML_STREAM_END_EVENT) {
        gboolean begins_document = parsing->event.type == YAML_DOCUMENT_START_EVENT;
        if (!advance(parsing))
            return FALSE;
        if (!begins_document ||
            (parsing->event.type == YAML_SCALAR_EVENT && parsing->event.data.scalar.length == 0))
            continue;
        if (tree->root != NULL)
            return refuse(parsing, parsing->event.start_mark.line + 1,
                          "a second document begins; remove the --- before it, or split the file");
        if ((tree->root = (const YamlNode *)read_node(parsing, 0)) == NULL)
            return FALSE;
    }
    if (tree->root == NULL)
        tree->root = &new_node(tree, YAML_MAP, 1)->node;
    return TRUE;
}

YamlTree *yaml_tree_parse(const char *name, const char *text, gsize length, GError **error)
{
    if (length > LARGEST_YAML) {
        set_input_error(error, "%s: larger than 16 MiB, the most for a YAML file; is this the right file?",
                        name);
        return NULL;
    }
    g_autoptr(YamlTree) tree = g_new0(YamlTree, 1);
    tree->nodes = g_ptr_array_new_with_free_func(node_free);
    tree->text = g_string_chunk_new(1 << 12);
    tree->name = g_string_chunk_insert(tree->text, name);

    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Parsing parsing = {.tree = tree, .anchors = anchors, .error = error};
    yaml_parser_initialize(&parsing.parser);
    yaml_parser_set_input_string(&parsing.parser, (const unsigned char *)text, length);
    gboolean ok = read_stream(&parsing);
    yaml_event_delete(&parsing.event);
    yaml_parser_delete(&parsing.parser);
    return ok ? g_steal_pointer(&tree) : NULL;
}

YamlTree *yaml_tree_load(const char *path, GpusimFileSet *read, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, read, error);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, LARGEST_YAML + 1, &length, error) : NULL;
    return text != NULL ? yaml_tree_parse(lines_name(lines), text, length, error) : NULL;
}

void yaml_tree_free(YamlTree *tree)
{
    g_ptr_array_unref(tree->nodes);
    g_string_chunk_free(tree->text);
    g_free(tree);
}

char *yaml_plain_key(const char *key)
{
    g_auto(GStrv) words = g_strsplit_set(key, "_- ", -1);
    return g_strjoinv("", words);
}

const YamlNode *yaml_node_find(const YamlNode *node, const char *key)
{
    g_autofree char *wanted = yaml_plain_key(key);
    for (guint i = 0; node->kind == YAML_MAP && i < node->count; i++) {
        g_autofree char *plain = yaml_plain_key(node->keys[i]->text);
        if (same_word(plain, wanted))
            return node->items[i];
    }
    return NULL;
}
