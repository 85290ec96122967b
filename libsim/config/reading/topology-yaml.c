#include "config/reading/topology-yaml.h"

#include "base/words.h"

typedef struct {
    Draft *draft;
    const char *file;
    GError **error;
} TopologyReader;

gboolean is_topology_yaml(const YamlTree *tree)
{
    return tree->root->kind == YAML_LIST && tree->root->count > 0 &&
           yaml_node_find(tree->root->items[0], "topology") != NULL;
}

/* The entry for a mapping that `name_key` names, or NULL. */
static Entry *open_entry(const TopologyReader *reader, const YamlNode *map, Scope scope, const char *name_key)
{
    g_autofree char *place = g_strdup_printf("%s:%u", reader->file, map->line);
    const YamlNode *name = yaml_node_find(map, name_key);
    if (name != NULL && name->text != NULL && *name->text != '\0')
        return draft_new_entry(reader->draft, scope, name->text, (Origin){.place = place, .strict = TRUE});
    set_input_error(reader->error, "%s: expected an item with \"%s: NAME\"; see man topology.yaml", place,
                    name_key);
    return NULL;
}

static gboolean set(const TopologyReader *reader, Entry *entry, const char *key, const char *value)
{
    return draft_set(reader->draft, entry, key, value, entry->origin, reader->error);
}

/* From a word or a list of words. `value` may be NULL. */
static gboolean set_from(const TopologyReader *reader, Entry *entry, const char *key, const YamlNode *value)
{
    g_autoptr(GString) text = g_string_new(value != NULL ? value->text : NULL);
    for (guint i = 0; value != NULL && i < value->count; i++) {
        if (value->kind == YAML_MAP || value->items[i]->text == NULL)
            return fail(reader->error, "%s:%u: expected a word, a number or a list of them", reader->file,
                        value->line);
        g_string_append_printf(text, "%s%s", i > 0 ? "," : "", value->items[i]->text);
    }
    return is_one_of(text->str, "|null|~") || set(reader, entry, key, text->str);
}

static gboolean read_units(const TopologyReader *reader, const YamlNode *list, Scope scope,
                           const char *topology)
{
    for (guint i = 0; i < list->count; i++) {
        const YamlNode *map = list->items[i];
        Entry *entry = open_entry(reader, map, scope, scope == SCOPE_SWITCH ? "switch" : "block");
        if (entry == NULL || !set(reader, entry, "Topology", topology) ||
            !set_from(reader, entry, "Nodes", yaml_node_find(map, "nodes")) ||
            !set_from(reader, entry, "Switches", yaml_node_find(map, "children")) ||
            !draft_add(reader->draft, entry, reader->error))
            return FALSE;
    }
    return TRUE;
}

/* NULL unless the topology has that kind, with something in its list. */
static const YamlNode *units_in(const YamlNode *map, const char *kind, const char *list)
{
    const YamlNode *section = yaml_node_find(map, kind);
    const YamlNode *units = section != NULL ? yaml_node_find(section, list) : NULL;
    return units != NULL && units->count > 0 ? units : NULL;
}

static gboolean read_topology(const TopologyReader *reader, const YamlNode *map)
{
    Entry *entry = open_entry(reader, map, SCOPE_TOPOLOGY, "topology");
    if (entry == NULL || !set_from(reader, entry, "Default", yaml_node_find(map, "cluster_default")))
        return FALSE;
    const YamlNode *switches = units_in(map, "tree", "switches");
    const YamlNode *blocks = units_in(map, "block", "blocks");
    const YamlNode *flat = yaml_node_find(map, "flat");
    if (switches == NULL && blocks == NULL && (flat == NULL || g_strcmp0(flat->text, "false") == 0))
        warn_as(reader->draft->warnings, GPUSIM_KIND_NOT_MODELLED,
                "%s: topology %.60s has neither switches nor blocks, so it is taken as flat.",
                entry->origin.place, entry->name);
    return set(reader, entry, "Type",
               switches != NULL ? "tree"
               : blocks != NULL ? "block"
                                : "flat") &&
           (blocks == NULL || set_from(reader, entry, "BlockSizes",
                                       yaml_node_find(yaml_node_find(map, "block"), "block_sizes"))) &&
           draft_add(reader->draft, entry, reader->error) &&
           (switches == NULL || read_units(reader, switches, SCOPE_SWITCH, entry->name)) &&
           (blocks == NULL || read_units(reader, blocks, SCOPE_BLOCK, entry->name));
}

gboolean read_topology_yaml(Draft *draft, const YamlTree *tree, GError **error)
{
    /* Where topology.conf is in use, scontrol shows one topology with nothing in it. */
    const YamlNode *first = tree->root->items[0];
    if (tree->root->count == 1 && g_strcmp0(yaml_node_find(first, "topology")->text, "default") == 0 &&
        units_in(first, "tree", "switches") == NULL && units_in(first, "block", "blocks") == NULL)
        return TRUE;
    draft_forget_topology(draft);
    for (guint i = 0; i < tree->root->count; i++)
        if (!read_topology(&(TopologyReader){draft, tree->name, error}, tree->root->items[i]))
            return FALSE;
    return TRUE;
}
