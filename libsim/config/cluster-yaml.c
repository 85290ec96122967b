#include "config/cluster-yaml.h"

#include "base/quantity.h"
#include "base/words.h"

#include <yaml.h>

enum {
    FORMAT_VERSION = 1,
    LONGEST_VALUE = 1 << 20
};

typedef struct {
    Draft *draft;
    const char *name;
    yaml_document_t *document;
    GString *place;
    GError **error;
} YamlReader;

static yaml_node_t *node_at(const YamlReader *reader, int index)
{
    return yaml_document_get_node(reader->document, index);
}

static const char *scalar(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

/* Valid until the next call. */
static Origin origin_of(const YamlReader *reader, const yaml_node_t *node)
{
    g_string_printf(reader->place, "%s:%zu", reader->name, node->start_mark.line + 1);
    return (Origin){.place = reader->place->str, .strict = TRUE};
}

static gboolean expected(const YamlReader *reader, const yaml_node_t *node, const char *what)
{
    return fail(reader->error, "%s: expected %s", origin_of(reader, node).place, what);
}

/* Writes a value as slurm.conf would: a list as a,b and a mapping as a:1,b:2. */
/* NOLINTNEXTLINE(misc-no-recursion): at most three levels */
static gboolean flatten(const YamlReader *reader, const yaml_node_t *node, GString *out, int depth)
{
    if (depth > 2 || out->len > LONGEST_VALUE)
        return expected(reader, node, "a word, a number or a short list of them");
    gboolean ok = TRUE;
    if (node->type == YAML_SCALAR_NODE) {
        g_string_append(out, scalar(node));
    } else if (node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start; ok && item < node->data.sequence.items.top;
             item++)
            ok = flatten(reader, node_at(reader, *item),
                         item == node->data.sequence.items.start ? out : g_string_append_c(out, ','),
                         depth + 1);
    } else {
        const yaml_node_pair_t *first = node->data.mapping.pairs.start;
        for (const yaml_node_pair_t *pair = first; ok && pair < node->data.mapping.pairs.top; pair++)
            ok =
                flatten(reader, node_at(reader, pair->key), pair == first ? out : g_string_append_c(out, ','),
                        MAX(depth + 1, 2)) &&
                flatten(reader, node_at(reader, pair->value), g_string_append_c(out, ':'), MAX(depth + 1, 2));
    }
    return ok;
}

/* max_time, max-time and MaxTime are one key. */
static char *plain_key(const yaml_node_t *node)
{
    g_auto(GStrv) words = g_strsplit_set(scalar(node) != NULL ? scalar(node) : "", "_- ", -1);
    return g_strjoinv("", words);
}

/* NULL unless the node is a mapping with that key. */
static const yaml_node_t *find_value(const YamlReader *reader, const yaml_node_t *node, const char *wanted)
{
    if (node->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        g_autofree char *key = plain_key(node_at(reader, pair->key));
        if (same_word(key, wanted))
            return node_at(reader, pair->value);
    }
    return NULL;
}

/* "a100:4,t4:2" becomes "gpu:a100:4,gpu:t4:2", beside the node's other GRES. */
static gboolean set_gres(const YamlReader *reader, Entry *entry, const char *prefix, const char *value,
                         Origin origin)
{
    const Item *earlier = entry_get(entry, "Gres");
    g_autoptr(GString) gres = g_string_new(earlier != NULL ? earlier->value : "");
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    for (char **item = items; *item != NULL; item++)
        g_string_append_printf(gres, "%s%s%s", gres->len > 0 ? "," : "",
                               starts_with_word(g_strstrip(*item), prefix) ? "" : prefix, *item);
    return draft_set(reader->draft, entry, "Gres", gres->str, origin, reader->error);
}

static gboolean read_items(const YamlReader *reader, const yaml_node_t *mapping, Entry *entry)
{
    if (mapping->type != YAML_MAPPING_NODE)
        return expected(reader, mapping, "lines of the form key: value");
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        g_autofree char *key = plain_key(node_at(reader, pair->key));
        if (entry->scope == SCOPE_ASSOCIATION && same_word(key, "users"))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        if (!flatten(reader, node_at(reader, pair->value), value, 0))
            return FALSE;
        Origin origin = origin_of(reader, node_at(reader, pair->key));
        gboolean ok = TRUE;
        if (entry->scope != SCOPE_GLOBAL &&
            is_one_of(key, entry->scope == SCOPE_DOWN_NODES ? "nodes|node" : "name|names"))
            entry->name = g_string_chunk_insert(reader->draft->text, value->str);
        else if (entry->scope == SCOPE_NODE && is_one_of(key, "gpus|gres"))
            ok = set_gres(reader, entry, same_word(key, "gpus") ? "gpu:" : "", value->str, origin);
        else
            ok = draft_set(reader->draft, entry, key, value->str, origin, reader->error);
        if (!ok)
            return FALSE;
    }
    return TRUE;
}

/* An account's users: names, or mappings with a name and settings. */
static gboolean read_users(const YamlReader *reader, const yaml_node_t *list, const char *account)
{
    if (list->type != YAML_SEQUENCE_NODE)
        return expected(reader, list, "a list such as [alice, {name: bob, max_jobs: 2}]");
    for (const int *item = list->data.sequence.items.start; item < list->data.sequence.items.top; item++) {
        const yaml_node_t *user = node_at(reader, *item);
        Entry *entry =
            draft_new_entry(reader->draft, SCOPE_ASSOCIATION, scalar(user), origin_of(reader, user));
        if (scalar(user) == NULL && !read_items(reader, user, entry))
            return FALSE;
        if (entry->name == NULL || *entry->name == '\0' || find_value(reader, user, "users") != NULL)
            return expected(reader, user, "a user's name, and no users below it");
        draft_set(reader->draft, entry, "Account", account, entry->origin, NULL);
        draft_set(reader->draft, entry, "User", entry->name, entry->origin, NULL);
        if (!draft_add(reader->draft, entry, reader->error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_entry(const YamlReader *reader, const yaml_node_t *mapping, Scope scope)
{
    Entry *entry = draft_new_entry(reader->draft, scope, NULL, origin_of(reader, mapping));
    if (!read_items(reader, mapping, entry))
        return FALSE;
    if (entry->name == NULL || *entry->name == '\0')
        return expected(reader, mapping, scope == SCOPE_DOWN_NODES ? "nodes" : "a name");
    if (scope == SCOPE_PARTITION && entry_get(entry, "Nodes") == NULL)
        draft_set(reader->draft, entry, "Nodes", "ALL", entry->origin, NULL);
    if (scope == SCOPE_ASSOCIATION)
        draft_set(reader->draft, entry, "Account", entry->name, entry->origin, NULL);
    const yaml_node_t *users = scope == SCOPE_ASSOCIATION ? find_value(reader, mapping, "users") : NULL;
    return draft_add(reader->draft, entry, reader->error) &&
           (users == NULL || read_users(reader, users, entry->name));
}

static gboolean read_entries(const YamlReader *reader, const yaml_node_t *list, Scope scope)
{
    if (list->type != YAML_SEQUENCE_NODE)
        return expected(reader, list,
                        scope == SCOPE_DOWN_NODES ? "a list whose items begin with \"- nodes:\""
                                                  : "a list whose items begin with \"- name:\"");
    for (const int *item = list->data.sequence.items.start; item < list->data.sequence.items.top; item++)
        if (!read_entry(reader, node_at(reader, *item), scope))
            return FALSE;
    return TRUE;
}

static gboolean read_version(const YamlReader *reader, const yaml_node_t *node)
{
    gint64 version = 0;
    if (scalar(node) == NULL || !parse_count(scalar(node), &version) || version != FORMAT_VERSION)
        return expected(reader, node, "version 1; a later version needs a newer gpusim");
    return TRUE;
}

static gboolean read_root(const YamlReader *reader, const yaml_node_t *root)
{
    static const char sections[] =
        "version, nodes, partitions, settings, qos, accounts, reservations or outages";
    static const Scope lists[] = {SCOPE_NODE,        SCOPE_PARTITION,   SCOPE_QOS,
                                  SCOPE_ASSOCIATION, SCOPE_RESERVATION, SCOPE_DOWN_NODES};
    if (root->type != YAML_MAPPING_NODE)
        return expected(reader, root, sections);
    gboolean ok = TRUE;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         ok && pair < root->data.mapping.pairs.top; pair++) {
        g_autofree char *key = plain_key(node_at(reader, pair->key));
        const yaml_node_t *value = node_at(reader, pair->value);
        int list = word_index("nodes|partitions|qos|accounts|reservations|outages", '|', key);
        if (same_word(key, "version"))
            ok = read_version(reader, value);
        else if (list >= 0)
            ok = read_entries(reader, value, lists[list]);
        else if (same_word(key, "settings"))
            ok = read_items(reader, value, reader->draft->global);
        else
            ok = expected(reader, node_at(reader, pair->key), sections);
    }
    return ok;
}

gboolean read_cluster_yaml(Draft *draft, const char *name, const char *text, gsize length, GError **error)
{
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);

    gboolean ok = yaml_parser_load(&parser, &document);
    if (ok) {
        g_autoptr(GString) place = g_string_new(NULL);
        YamlReader reader = {draft, name, &document, place, error};
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        ok = root == NULL || read_root(&reader, root);
        yaml_document_delete(&document);
    } else {
        set_input_error(
            error,
            "%s:%zu: not valid YAML: %s; check the indentation, and quote a host list inside { } or [ ]",
            name, parser.problem_mark.line + 1, parser.problem);
    }
    yaml_parser_delete(&parser);
    return ok;
}
