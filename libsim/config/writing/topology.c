/* The statements of topologies, with their switches and blocks. */
#include "config/writing/statements.h"

#include "base/hostlist.h"

static void put_block_sizes(Statement *statement, const Topology *topology)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    for (guint level = 0; level < MAX_BLOCK_LEVELS && topology->kind == TOPOLOGY_BLOCK; level++)
        if (topology->block_levels >> level & 1)
            g_string_append_printf(sizes, "%s%" G_GINT64_FORMAT, level > 0 ? "," : "",
                                   (gint64)topology->base_size << level);
    put_text(statement, "BlockSizes", sizes->str, "");
}

static void put_children(Statement *statement, const Topology *topology, const GArray *children)
{
    g_autofree const char **names = g_new(const char *, children->len);
    for (guint i = 0; i < children->len; i++)
        names[i] = topology_unit(topology, g_array_index(children, guint, i))->name;
    g_autoptr(GString) list = g_string_new(NULL);
    hostlist_append(list, names, children->len);
    put_text(statement, "Switches", list->str, NULL);
}

void state_topologies(const GpusimCluster *cluster, Statement *settings, GPtrArray *statements)
{
    static const char *const kinds[] = {"flat", "tree", "block"};
    for (guint i = 0; i < cluster->topologies->len; i++) {
        const Topology *topology = cluster->topologies->pdata[i];
        if (topology->name != NULL) {
            Statement *statement = statement_add(statements, SCOPE_TOPOLOGY, topology->name);
            put_text(statement, "Type", kinds[topology->kind], NULL);
            put_block_sizes(statement, topology);
        } else if (settings != NULL && *cluster_setting(cluster, "BlockSizes") == '\0') {
            put_block_sizes(settings, topology);
        }
        for (guint each = 0; each < topology->units->len; each++) {
            const TopologyUnit *unit = topology_unit(topology, each);
            Statement *statement = statement_add(
                statements, topology->kind == TOPOLOGY_TREE ? SCOPE_SWITCH : SCOPE_BLOCK, unit->name);
            put_text(statement, "Topology", topology->name, NULL);
            if (unit->nodes != NULL)
                put_nodes(statement, cluster, unit->nodes);
            else
                put_children(statement, topology, unit->children);
        }
    }
}
