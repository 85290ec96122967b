/* Nodes: their CPUs, memory and state. */
#include "config/building/build.h"

#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/values.h"

#define DOWN_STATES "DOWN|DRAIN|DRAINED|DRAINING|FAIL|FAILING|FUTURE"

void warn_about_nodes(GpusimCluster *cluster, const Bitset *nodes, const char *before, const char *after)
{
    g_autoptr(GString) list = g_string_new(NULL);
    cluster_append_nodes(cluster, nodes, list);
    if (list->len > 0)
        warn(cluster->warnings, "%s %.120s%s%s", before, list->str, list->len > 120 ? "..." : "", after);
}

/* Fills in whichever of CPUs and sockets is missing, as Slurm does. */
static void read_layout(GpusimCluster *cluster, Node *node, Values values)
{
    gint64 cpus = value_count(values, "CPUs", MAX_COUNT, 0);
    gint64 boards = MAX(1, value_count(values, "Boards", 1024, 1));
    gint64 cores = MAX(1, value_count(values, "CoresPerSocket", G_MAXUINT16, 1));
    gint64 threads = MAX(1, value_count(values, "ThreadsPerCore", 1024, 1));
    gint64 sockets = value_count(values, "Sockets", G_MAXUINT16, 0);
    if (sockets == 0)
        sockets = boards * value_count(values, "SocketsPerBoard", G_MAXUINT16, 0);
    if (sockets == 0)
        sockets = cpus > 0 && cpus % (cores * threads) == 0 ? cpus / (cores * threads) : boards;

    /* Slurm would take "cpus: 64, sockets: 2" as two CPUs. Only its own files must be read that way. */
    if (cpus > 0 && entry_get(values.entry, "CPUs")->origin.strict &&
        entry_get(values.entry, "CoresPerSocket") == NULL && cpus % (sockets * threads) == 0)
        cores = cpus / (sockets * threads);

    gint64 all_threads = sockets * cores * threads;
    if (all_threads > MAX_COUNT && values_ok(values))
        set_input_error(values.error, "%s: a node has more than %d CPUs", values.entry->origin.place,
                        MAX_COUNT);
    if (cpus != sockets && cpus != sockets * cores && cpus != all_threads) {
        if (cpus > 0)
            warn(cluster->warnings,
                 "%s: CPUs=%" G_GINT64_FORMAT " does not match the sockets, cores and threads; like Slurm, "
                 "gpusim takes %" G_GINT64_FORMAT ".",
                 values.entry->origin.place, cpus, all_threads);
        cpus = all_threads;
    }
    node->cpus = (gint32)MIN(cpus, MAX_COUNT);
    node->sockets = (gint32)sockets;
    node->threads = cpus == all_threads ? (gint32)threads : 1;
}

static gint64 count_system_cpus(const Node *node, Values values)
{
    gint64 cpus = value_count(values, "CoreSpecCount", G_MAXUINT16, 0) * node->threads;
    const char *ids = value_text(values, "CPUSpecList", NULL);
    if (ids == NULL)
        return cpus;
    g_autofree char *ranges = g_strdup_printf("[%s]", ids);
    g_autoptr(GPtrArray) each = hostlist_expand(ranges, NULL);
    if (each == NULL)
        values_refuse(values, "CPUSpecList", "CPU numbers such as 0-1,32");
    return each != NULL && values_spend(values, each->len / 8)
               ? divide_up(each->len, node->threads) * node->threads
               : 0;
}

static void read_node(GpusimCluster *cluster, Node *node, Values values)
{
    read_layout(cluster, node, values);
    gint64 mem_mb = value_size(values, "RealMemory");
    if (mem_mb > MAX_NODE_MEM_MB)
        values_refuse(values, "RealMemory", "a number of MiB up to 1073741824");
    node->mem_mb = mem_mb > 1 ? (gint32)MIN(mem_mb, MAX_NODE_MEM_MB) : 0; /* 1 is Slurm's word for unknown */
    node->system_cpus = (gint32)MIN(count_system_cpus(node, values), node->cpus);
    node->system_mem_mb = (gint32)MIN(value_size(values, "MemSpecLimit"), node->mem_mb);
    node->restricted_cores = (gint32)value_count(values, "RestrictedCoresPerGPU", G_MAXUINT16, 0);
    node->weight = value_count(values, "Weight", G_MAXUINT32, 1);
    node->features = g_string_chunk_insert_const(cluster->text, value_text(values, "Features", ""));
    node->down = value_choice(values, "State", "UNKNOWN|IDLE|CLOUD|UP|" DOWN_STATES, 0) > 3;
    node->is_cloud = same_word(value_text(values, "State", ""), "CLOUD");
    node->power = read_power_times(values.entry, values.error);
}

static gboolean mark_down_nodes(GpusimCluster *cluster, const Entry *entry, GError **error)
{
    if (is_outage(entry))
        return TRUE;
    g_autoptr(GPtrArray) names = entry_expand(entry, entry->name, entry->origin, error);
    if (names == NULL)
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        int node = cluster_find_node(cluster, name);
        if (node < 0 && draft_forgives(entry->draft, entry->origin))
            continue;
        if (node < 0)
            return fail(error, "%s: DownNodes names node %s, which no NodeName line defines",
                        entry->origin.place, name);
        cluster->nodes[node].down =
            is_one_of(value_text((Values){entry, error}, "State", "DOWN"), DOWN_STATES);
    }
    return TRUE;
}

static void warn_of_doubtful_nodes(GpusimCluster *cluster, const Draft *draft)
{
    g_autofree Bitset *down = bitset_new(cluster->node_count);
    g_autofree Bitset *unsized = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->node_count; i++) {
        const Node *node = &cluster->nodes[i];
        if (node->down)
            bitset_add(down, i);
        if (node->cpus == 1 && entry_get(g_hash_table_lookup(draft->nodes, node->name), "CPUs") == NULL)
            bitset_add(unsized, i);
    }
    warn_about_nodes(cluster, down, "By their State, these nodes run no jobs:", ".");
    warn_about_nodes(cluster, unsized, "No CPUs are given for", "; as in Slurm, each has one.");
}

gboolean build_nodes(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    guint count = 0;
    g_autofree gpointer *names = g_hash_table_get_keys_as_array(draft->nodes, &count);
    qsort(names, count, sizeof *names, compare_names_at);
    cluster->nodes = g_new0(Node, count);
    cluster->node_count = count;

    const Entry *previous = NULL;
    for (guint i = 0; i < count && *error == NULL; i++) {
        Node *node = &cluster->nodes[i];
        const Entry *entry = g_hash_table_lookup(draft->nodes, names[i]);
        g_assert(entry != NULL);
        if (entry == previous)
            *node = node[-1];
        else
            read_node(cluster, node, (Values){entry, error});
        previous = entry;
        node->name = keep_name(cluster, names[i]);
        g_hash_table_insert(cluster->node_index, (gpointer)node->name, node);
        if (strcmp(node->name, names[i]) != 0)
            return fail(error, "%s: the node name %s is not UTF-8 text", entry->origin.place, node->name);
    }
    for (guint i = 0; i < draft->down_nodes->len && *error == NULL; i++)
        mark_down_nodes(cluster, g_ptr_array_index(draft->down_nodes, i), error);
    if (*error == NULL)
        warn_of_doubtful_nodes(cluster, draft);
    return *error == NULL;
}
