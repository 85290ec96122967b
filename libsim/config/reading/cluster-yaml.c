#include "config/reading/cluster-yaml.h"

#include "base/quantity.h"
#include "base/words.h"
#include "base/yaml-tree.h"
#include "config/reading/fitted-yaml.h"
#include "config/reading/gpu-count.h"
#include "config/reading/topology-yaml.h"
#include "whatif/term.h"

const YamlSection cluster_yaml_sections[] = {
    {"nodes", SCOPE_NODE, "name"},
    {"partitions", SCOPE_PARTITION, "name"},
    {"topologies", SCOPE_TOPOLOGY, "name"},
    {"switches", SCOPE_SWITCH, "name"},
    {"blocks", SCOPE_BLOCK, "name"},
    {"qos", SCOPE_QOS, "name"},
    {"accounts", SCOPE_ASSOCIATION, "name"},
    {"credentials", SCOPE_CREDENTIAL, "name"},
    {"reservations", SCOPE_RESERVATION, "name"},
    {"outages", SCOPE_DOWN_NODES, "nodes"},
    {0},
};

typedef struct {
    Draft *draft;
    const char *name;
    GString *place;
    GError **error;
} YamlReader;

/* Valid until the next call. */
static Origin origin_of(const YamlReader *reader, const YamlNode *node)
{
    g_string_printf(reader->place, "%s:%u", reader->name, node->line);
    return (Origin){.place = reader->place->str, .strict = TRUE};
}

static gboolean expected(const YamlReader *reader, const YamlNode *node, const char *what)
{
    return fail(reader->error, "%s: expected %s", origin_of(reader, node).place, what);
}

/* Writes a value as slurm.conf would: a list as a,b and a mapping as a:1,b:2. */
/* NOLINTNEXTLINE(misc-no-recursion): at most three levels */
static gboolean flatten(const YamlReader *reader, const YamlNode *node, GString *out, int depth)
{
    if (depth > 2)
        return expected(reader, node, "a word, a number or a short list of them");
    if (node->kind == YAML_TEXT)
        g_string_append(out, node->text);
    for (guint i = 0; i < node->count; i++) {
        g_string_append(out, i > 0 ? "," : "");
        if (node->kind == YAML_MAP)
            g_string_append_printf(out, "%s:", node->keys[i]->text);
        if (!flatten(reader, node->items[i], out, node->kind == YAML_MAP ? MAX(depth + 1, 2) : depth + 1))
            return FALSE;
    }
    return TRUE;
}

/* "a100:4,t4:2" becomes "gpu:a100:4,gpu:t4:2", beside the node's other GRES. */
static gboolean set_gres(const YamlReader *reader, Entry *entry, const char *prefix, const char *value,
                         Origin origin)
{
    const Item *earlier = entry_get(entry, "Gres");
    g_autoptr(GString) gres = g_string_new(earlier != NULL ? earlier->value : "");
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        gboolean is_whole = starts_with_word(g_strstrip(*item), prefix);
        g_autofree char *counted = is_whole ? NULL : gpu_count_as_gres(*item);
        g_string_append_printf(gres, "%s%s%s", gres->len > 0 ? "," : "", is_whole ? "" : prefix,
                               counted != NULL ? counted : *item);
    }
    return draft_set(reader->draft, entry, "Gres", gres->str, origin, reader->error);
}

static gboolean read_items(const YamlReader *reader, const YamlNode *mapping, Entry *entry)
{
    if (mapping->kind != YAML_MAP)
        return expected(reader, mapping, "lines of the form key: value");
    for (guint i = 0; i < mapping->count; i++) {
        g_autofree char *key = yaml_plain_key(mapping->keys[i]->text);
        if (entry->scope == SCOPE_ASSOCIATION && same_word(key, "users"))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        if (!flatten(reader, mapping->items[i], value, 0))
            return FALSE;
        Origin origin = origin_of(reader, mapping->keys[i]);
        /* The settings of a real site may hold words of a newer Slurm, as its slurm.conf may. */
        origin.strict = entry->scope != SCOPE_GLOBAL || !reader->draft->from_slurm_conf;
        gboolean ok = TRUE;
        if (entry->scope != SCOPE_GLOBAL &&
            is_one_of(key, entry->scope == SCOPE_DOWN_NODES ? "nodes|node" : "name|names"))
            entry->name = g_string_chunk_insert(reader->draft->text, value->str);
        else if (entry->scope == SCOPE_NODE && is_one_of(key, "gpus|gres"))
            ok = set_gres(reader, entry, same_word(key, "gpus") ? "gpu:" : "", value->str, origin);
        else if (entry->scope == SCOPE_NODE && is_one_of(key, "count|gputype"))
            ok = expected(reader, mapping->keys[i],
                          "the number of nodes in their name and the GPUs' type beside their count, as in "
                          "{name: 'gpu[1-8]', gpus: {a100: 4}}");
        else
            ok = draft_set(reader->draft, entry, key, value->str, origin, reader->error);
        if (!ok)
            return FALSE;
    }
    return TRUE;
}

/* An account's users: names, or mappings with a name and settings. */
static gboolean read_users(const YamlReader *reader, const YamlNode *list, const char *account)
{
    if (list->kind != YAML_LIST)
        return expected(reader, list, "a list such as [alice, {name: bob, max_jobs: 2}]");
    for (guint i = 0; i < list->count; i++) {
        const YamlNode *user = list->items[i];
        Entry *entry = draft_new_entry(reader->draft, SCOPE_ASSOCIATION, user->text, origin_of(reader, user));
        if (user->text == NULL && !read_items(reader, user, entry))
            return FALSE;
        if (entry->name == NULL || *entry->name == '\0' || yaml_node_find(user, "users") != NULL)
            return expected(reader, user, "a user's name, and no users below it");
        draft_set(reader->draft, entry, "Account", account, entry->origin, NULL);
        draft_set(reader->draft, entry, "User", entry->name, entry->origin, NULL);
        if (!draft_add(reader->draft, entry, reader->error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_entry(const YamlReader *reader, const YamlNode *mapping, Scope scope)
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
    const YamlNode *users = scope == SCOPE_ASSOCIATION ? yaml_node_find(mapping, "users") : NULL;
    return draft_add(reader->draft, entry, reader->error) &&
           (users == NULL || read_users(reader, users, entry->name));
}

static gboolean read_entries(const YamlReader *reader, const YamlNode *list, const YamlSection *section)
{
    if (list->kind != YAML_LIST)
        return fail(reader->error, "%s: expected a list whose items begin with \"- %s:\"",
                    origin_of(reader, list).place, section->name_key);
    for (guint i = 0; i < list->count; i++)
        if (!read_entry(reader, list->items[i], section->scope))
            return FALSE;
    return TRUE;
}

/* A map has no order, so the key that begins the line is looked for. Jobs and GPUs are keys of other lines
 * too.
 */
static guint opener_in(const YamlNode *map)
{
    static const char *const ranks[] = {"MIG|Shard|MPS|AddNodes|RemoveNodes|Load|SharingSpeed", "Jobs",
                                        "GPUs"};
    for (gsize rank = 0; rank < G_N_ELEMENTS(ranks); rank++)
        for (guint i = 0; i < map->count; i++)
            if (term_has_key(&(Term){.key = (char *)map->keys[i]->text}, ranks[rank]))
                return i;
    return 0;
}

/* A what-if is a line as --set takes it, or a map of the same keys. */
static gboolean read_what_if(const YamlReader *reader, const YamlNode *node)
{
    if (node->kind == YAML_LIST)
        return expected(reader, node, "a line such as Load=120%");
    g_autoptr(GString) line = g_string_new(node->text);
    guint opener = opener_in(node);
    for (guint place = 0; place < node->count; place++) {
        guint i = place == 0 ? opener : place - (place <= opener);
        g_autoptr(GString) value = g_string_new(NULL);
        if (!flatten(reader, node->items[i], value, 0))
            return FALSE;
        g_string_append_printf(line, "%s%s%s ", node->keys[i]->text, strspn(value->str, "<>!") > 0 ? "" : "=",
                               value->str);
    }
    g_auto(GStrv) lines = g_strsplit_set(line->str, ";\n", -1);
    for (char **each = lines; *each != NULL; each++)
        if (*g_strstrip(*each) != '\0')
            draft_new_entry(reader->draft, SCOPE_WHAT_IF, *each, origin_of(reader, node));
    return TRUE;
}

static gboolean read_what_ifs(const YamlReader *reader, const YamlNode *list)
{
    if (list->kind != YAML_LIST)
        return read_what_if(reader, list);
    for (guint i = 0; i < list->count; i++)
        if (!read_what_if(reader, list->items[i]))
            return FALSE;
    return TRUE;
}

/* What decides how the rest is read, wherever it stands. */
static gboolean read_preamble(const YamlReader *reader, const YamlNode *root)
{
    const YamlNode *version = yaml_node_find(root, "version");
    const YamlNode *source = yaml_node_find(root, "source");
    gint64 number = 0;
    if (version != NULL &&
        (version->text == NULL || !parse_count(version->text, &number) || number != CLUSTER_YAML_VERSION))
        return expected(reader, version, "version 1; a later version needs a newer gpusim");
    if (source == NULL)
        return TRUE;
    if (source->text == NULL || !is_one_of(source->text, "slurm|trace"))
        return expected(reader, source, "slurm or trace");
    reader->draft->from_slurm_conf |= same_word(source->text, "slurm");
    reader->draft->inferred |= same_word(source->text, "trace");
    return TRUE;
}

static gboolean read_root(const YamlReader *reader, const YamlNode *root)
{
    static const char titles[] = "version, nodes, partitions, settings, topologies, switches, blocks, qos, "
                                 "accounts, reservations, outages, what_if, fitted or alternatives";
    if (root->kind != YAML_MAP)
        return expected(reader, root, titles);
    gboolean ok = read_preamble(reader, root);
    for (guint i = 0; ok && i < root->count; i++) {
        const char *title = root->keys[i]->text;
        const YamlSection *section = cluster_yaml_sections;
        while (section->title != NULL && !same_word(section->title, title))
            section++;
        if (section->title != NULL)
            ok = read_entries(reader, root->items[i], section);
        else if (same_word(title, "settings"))
            ok = read_items(reader, root->items[i], reader->draft->global);
        else if (is_one_of(title, "what_if|what-if|whatif|what_ifs"))
            ok = read_what_ifs(reader, root->items[i]);
        else if (!is_one_of(title, "version|source|fitted|alternatives"))
            ok = expected(reader, root->keys[i], titles);
    }
    return ok;
}

gboolean read_cluster_yaml(Draft *draft, Lines *lines, GError **error)
{
    gsize length = 0;
    const char *text = lines_peek(lines, LARGEST_YAML + 1, &length, error);
    g_autoptr(YamlTree) tree = text != NULL ? yaml_tree_parse(lines_name(lines), text, length, error) : NULL;
    g_autoptr(GString) place = g_string_new(NULL);
    if (tree != NULL && is_topology_yaml(tree))
        return read_topology_yaml(draft, tree, error);
    return tree != NULL && read_root(&(YamlReader){draft, tree->name, place, error}, tree->root) &&
           read_fitted_yaml(draft, tree, error);
}
