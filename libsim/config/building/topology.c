/* Topologies, and which of them each partition has. */
#include "config/building/build.h"

#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/values.h"

enum {
    DEFAULT_BLOCK_LEVELS = (1 << 5) - 1,
    MOST_TOPOLOGIES = 100,
};

/* The entries of a scope that belong to the named topology; for "", those of topology.conf. */
static GPtrArray *entries_of(const Draft *draft, Scope scope, const char *topology)
{
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < draft->topology->len; i++) {
        Entry *entry = draft->topology->pdata[i];
        if ((entry->scope & scope) && strcmp(entry_text(entry, "Topology"), topology) == 0)
            g_ptr_array_add(entries, entry);
    }
    return entries;
}

static void add_block_size(Topology *topology, Values values, const char *key, gint64 size)
{
    if (topology->base_size == 0)
        topology->base_size = (gint32)size;
    gint64 blocks = size > 0 && size % topology->base_size == 0 ? size / topology->base_size : 0;
    if (blocks == 0 || (blocks & (blocks - 1)) != 0 || blocks >= 1 << MAX_BLOCK_LEVELS)
        values_refuse(values, key, "a number of nodes, and then that number times powers of 2, as in 4,8,32");
    else
        topology->block_levels |= (guint32)blocks;
}

static void read_block_sizes(Topology *topology, Values values)
{
    g_auto(GStrv) sizes = g_strsplit(value_text(values, "BlockSizes", ""), ",", -1);
    for (char **text = sizes; *text != NULL; text++) {
        gint64 size = 0;
        add_block_size(topology, values, "BlockSizes", parse_count(g_strstrip(*text), &size) ? size : 0);
    }
}

/* scontrol lists the larger blocks after the base ones, and gives the size of each. */
static gboolean is_larger_block(Topology *topology, Values values)
{
    gint64 size = value_count(values, "BlockSize", MAX_COUNT, 0);
    if (size > 0)
        add_block_size(topology, values, "BlockSize", size);
    return size > topology->base_size;
}

/* As in Slurm, a name that is no node is passed over. */
static Bitset *read_leaf(const GpusimCluster *cluster, Values values, Bitset *unclaimed, Bitset *repeated)
{
    Bitset *nodes = bitset_new(cluster->node_count);
    g_autoptr(GPtrArray) names = value_hosts(values, "Nodes");
    for (guint i = 0; i < names->len; i++) {
        int node = cluster_find_node(cluster, names->pdata[i]);
        if (node < 0 || bitset_has(nodes, (guint)node))
            continue;
        bitset_add(bitset_has(unclaimed, (guint)node) ? nodes : repeated, (guint)node);
        bitset_remove(unclaimed, (guint)node);
    }
    return nodes;
}

static void link_switches(Topology *topology, const GPtrArray *entries, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_insert(by_name, (gpointer)((const Entry *)entries->pdata[i])->name, &entries->pdata[i]);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        g_autoptr(GPtrArray) names = value_hosts((Values){entry, error}, "Switches");
        for (guint each = 0; each < names->len && *error == NULL; each++) {
            gpointer *child = g_hash_table_lookup(by_name, names->pdata[each]);
            if (child != NULL)
                g_array_append_vals(topology_unit(topology, i)->children,
                                    &(guint){(guint)(child - entries->pdata)}, 1);
            else
                set_input_error(error, "%s: switch %.60s is above %.60s, which no SwitchName line defines",
                                entry->origin.place, entry->name, (const char *)names->pdata[each]);
        }
    }
}

static void read_units(GpusimCluster *cluster, Topology *topology, const GPtrArray *entries, GError **error)
{
    g_autofree Bitset *unclaimed = bitset_new(cluster->node_count);
    g_autofree Bitset *repeated = bitset_new(cluster->node_count);
    for (guint node = 0; node < cluster->node_count; node++)
        bitset_add(unclaimed, node);
    for (guint i = 0; i < entries->len; i++) {
        Values values = {entries->pdata[i], error};
        if (!values_spend(values, 1 + cluster->node_count / 64) || is_larger_block(topology, values))
            continue;
        TopologyUnit unit = {.name = keep_name(cluster, values.entry->name)};
        if (*entry_text(values.entry, "Switches") != '\0')
            unit.children = g_array_new(FALSE, FALSE, sizeof(guint));
        else
            unit.nodes = read_leaf(cluster, values, unclaimed, repeated);
        if (unit.nodes != NULL && topology->kind == TOPOLOGY_BLOCK && topology->base_size == 0)
            topology->base_size = (gint32)bitset_count(unit.nodes, cluster->node_count);
        g_array_append_val(topology->units, unit);
    }
    warn_about_nodes(cluster, repeated, "Several switches or blocks name", ", and only the first counts.");
}

/* `settings` has its BlockSizes. */
static void add_topology(GpusimCluster *cluster, const Draft *draft, Topology *topology, Values settings)
{
    gboolean is_tree = topology->kind == TOPOLOGY_TREE;
    g_ptr_array_add(cluster->topologies, topology);
    g_autoptr(GPtrArray) entries =
        entries_of(draft, is_tree ? SCOPE_SWITCH : SCOPE_BLOCK, topology->name != NULL ? topology->name : "");
    if (topology->kind != TOPOLOGY_FLAT && entries->len == 0) {
        warn_as(cluster->warnings, GPUSIM_KIND_NOT_MODELLED,
                "The topology's %s were not given, so nodes are chosen as on a flat network; put "
                "topology.conf beside slurm.conf, or give the output of scontrol show topology as another "
                "--cluster.",
                is_tree ? "switches" : "blocks");
        topology->kind = TOPOLOGY_FLAT;
    }
    if (topology->kind == TOPOLOGY_FLAT)
        return;

    if (!is_tree)
        read_block_sizes(topology, settings);
    read_units(cluster, topology, entries, settings.error);
    topology->base_size = MAX(1, topology->base_size);
    topology->block_levels = topology->block_levels != 0 ? topology->block_levels : DEFAULT_BLOCK_LEVELS;
    if (is_tree && values_ok(settings))
        link_switches(topology, entries, settings.error);
    const TopologyUnit *looped = values_ok(settings) ? topology_index(topology, cluster->node_count) : NULL;
    if (looped != NULL)
        set_input_error(settings.error,
                        "%s: the switches below %.60s form a loop, or more than %d levels; Switches= names "
                        "only the switches one level down",
                        ((const Entry *)entries->pdata[looped - topology_unit(topology, 0)])->origin.place,
                        looped->name, MAX_SWITCH_LEVELS);
}

/* Slurm reads topology.conf only for a TopologyPlugin. Gpusim's own files need not name one. */
static TopologyKind kind_of_plugin(GpusimCluster *cluster, const Draft *draft, Values global)
{
    g_autoptr(GPtrArray) entries = entries_of(draft, SCOPE_SWITCH | SCOPE_BLOCK, "");
    const Entry *last = entries->len > 0 ? entries->pdata[entries->len - 1] : NULL;
    const char *plugin = value_text(global, "TopologyPlugin", NULL);
    TopologyKind implied = last == NULL                  ? TOPOLOGY_FLAT
                           : last->scope == SCOPE_SWITCH ? TOPOLOGY_TREE
                                                         : TOPOLOGY_BLOCK;
    if (plugin == NULL && !draft->from_slurm_conf)
        return implied;
    if (plugin == NULL && last != NULL)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "As in Slurm, switches and blocks have no effect without a TopologyPlugin; "
                "--set TopologyPlugin=topology/%s turns them on.",
                implied == TOPOLOGY_TREE ? "tree" : "block");
    if (plugin == NULL)
        return TOPOLOGY_FLAT;
    plugin += starts_with_word(plugin, "topology/") ? strlen("topology/") : 0;
    if (is_one_of(plugin, "3d_torus|torus3d|ring|hypercube|node_rank"))
        warn_as(cluster->warnings, GPUSIM_KIND_NOT_MODELLED,
                "topology/%s is not modelled, so nodes are chosen as on a flat network.", plugin);
    else if (!is_one_of(plugin, TOPOLOGY_KINDS "|none|default"))
        values_refuse(global, "TopologyPlugin", "topology/flat, topology/tree or topology/block");
    return (TopologyKind)MAX(0, word_index(TOPOLOGY_KINDS, '|', plugin));
}

/* Those of topology.yaml, with the default one first. Slurm then ignores TopologyPlugin. */
static void add_named_topologies(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    g_autoptr(GPtrArray) entries = entries_of(draft, SCOPE_TOPOLOGY, "");
    guint first = 0;
    for (guint i = entries->len; i-- > 0;)
        first = value_flag((Values){entries->pdata[i], error}, "Default") ? i : first;
    if (entries->len > MOST_TOPOLOGIES && *error == NULL)
        set_input_error(error, "%s: more than %d topologies; is this the right file?",
                        ((const Entry *)entries->pdata[MOST_TOPOLOGIES])->origin.place, MOST_TOPOLOGIES);
    for (guint i = 0; i < entries->len && *error == NULL; i++) {
        Values values = {entries->pdata[i == 0 ? first : i - (i <= first)], error};
        TopologyKind kind = (TopologyKind)value_choice(values, "Type", TOPOLOGY_KINDS, TOPOLOGY_FLAT);
        add_topology(cluster, draft, topology_new(keep_name(cluster, values.entry->name), kind), values);
    }
    const Item *plugin = entry_get(draft->global, "TopologyPlugin");
    if (entries->len > 0 && plugin != NULL && plugin->origin.change)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "As in Slurm, TopologyPlugin has no effect beside topology.yaml; "
                "--set 'TopologyName=%.60s Type=flat' changes a topology there.",
                ((const Entry *)entries->pdata[first])->name);
}

static const Topology *find_topology(GpusimCluster *cluster, Values values)
{
    const char *name = value_text(values, "Topology", "");
    for (guint i = 0; i < cluster->topologies->len; i++)
        if (g_strcmp0(((const Topology *)cluster->topologies->pdata[i])->name, name) == 0)
            return cluster->topologies->pdata[i];
    if (is_one_of(name, "|default"))
        return cluster->topologies->pdata[0];
    values_refuse_or_warn(
        values, "Topology", "the name of a topology in topology.yaml", GPUSIM_KIND_NOT_MODELLED,
        "A partition has the topology %.60s, which is not defined, so it gets the default one; give "
        "topology.yaml as another --cluster.",
        name);
    return cluster->topologies->pdata[0];
}

/* A partition that has no node in any block is a common way to keep other hardware apart. */
static void warn_of_outsiders(GpusimCluster *cluster)
{
    g_autofree Bitset *outsiders = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        const Topology *topology = partition->topology;
        gboolean matters = topology->kind == TOPOLOGY_TREE;
        for (guint unit = 0; unit < topology->units->len && !matters; unit++)
            matters = topology_unit_overlaps(topology_unit(topology, unit), partition->nodes);
        BITSET_FOREACH (node, partition->nodes, matters ? cluster->node_count : 0)
            if (topology->leaf_of[node] < 0)
                bitset_add(outsiders, node);
    }
    warn_about_nodes(cluster, outsiders, "No switch or block holds",
                     ", so a job runs there only if it finds no room on the other nodes, and never on both.");
}

gboolean build_topologies(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    Values global = {draft->global, error};
    cluster->topology_is_optional =
        (value_words(global, "TopologyParam", SCOPE_TOPOLOGY_WORD, cluster->warnings) & WORD_TOPO_OPTIONAL) !=
        0;
    g_auto(GStrv) words = g_strsplit(value_text(global, "SchedulerParameters", ""), ",", -1);
    cluster->max_switch_wait_s = 300;
    for (char **word = words; *word != NULL; word++)
        if (starts_with_word(*word, "max_switch_wait="))
            parse_count(strchr(*word, '=') + 1, &cluster->max_switch_wait_s);

    add_named_topologies(cluster, draft, error);
    if (cluster->topologies->len == 0 && *error == NULL)
        add_topology(cluster, draft, topology_new(NULL, kind_of_plugin(cluster, draft, global)), global);
    for (guint i = 0; i < cluster->partition_count && *error == NULL; i++)
        cluster->partitions[i].topology =
            find_topology(cluster, (Values){cluster->takes_any_partition ? draft->partition_default
                                                                         : draft->partitions->pdata[i],
                                            error});
    if (*error == NULL)
        warn_of_outsiders(cluster);
    return *error == NULL;
}
