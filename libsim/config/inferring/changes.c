/* NodeName lines where no file describes a node: they either are the cluster, or change an inferred one. */
#include "config/inferring/infer.h"

#include "base/hostlist.h"

/* The names on the NodeName lines. */
static GHashTable *list_named_nodes(const char *const *lines)
{
    GHashTable *named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) form = g_regex_new("(?:^|[;\\n])\\s*NodeName\\s*=\\s*\"?(?!DEFAULT\\b)([^\\s;\"]+)",
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (; *lines != NULL; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(form, *lines, 0, &match);
             g_match_info_matches(match) && g_hash_table_size(named) <= MAX_NODES;
             g_match_info_next(match, NULL)) {
            g_autofree char *list = g_match_info_fetch(match, 1);
            g_autoptr(GPtrArray) hosts = hostlist_expand(list, NULL);
            for (guint i = 0; hosts != NULL && i < hosts->len; i++)
                g_hash_table_add(named, g_strdup(g_ptr_array_index(hosts, i)));
        }
    }
    return named;
}

static gboolean has_recorded_nodes(GHashTable *named, const GpusimTrace *trace)
{
    g_autofree Bitset *seen = bitset_new(names_count(trace->names));
    for (guint i = 0; i < trace->jobs->len; i++) {
        Name list = trace_job(trace, i)->node_list;
        if (list == 0 || bitset_has(seen, list))
            continue;
        bitset_add(seen, list);
        g_autoptr(GPtrArray) hosts = hostlist_expand(trace_text(trace, list), NULL);
        for (guint host = 0; hosts != NULL && host < hosts->len; host++)
            if (!g_hash_table_contains(named, g_ptr_array_index(hosts, host)))
                return FALSE;
    }
    return TRUE;
}

static gboolean any_has(const char *const *lines, const char *pattern)
{
    for (; *lines != NULL; lines++)
        if (g_regex_match_simple(pattern, *lines, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return TRUE;
    return FALSE;
}

static gboolean give_cpus(const char *const *lines)
{
    return any_has(lines, "\\s(CPUs|Procs|Sockets|CoresPerSocket)\\s*=");
}

gboolean lines_define_nodes(const char *const *lines)
{
    g_autoptr(GHashTable) named = list_named_nodes(lines);
    return g_hash_table_size(named) > 0 && give_cpus(lines);
}

/* Whether the lines give the CPUs of nodes, and their GPUs if jobs need any. */
static gboolean give_sizes(const char *const *lines, const GpusimTrace *trace)
{
    gboolean needs_gpus = FALSE;
    for (guint i = 0; i < trace->requests->len; i++)
        needs_gpus |= request_held(g_ptr_array_index(trace->requests, i)).gpus[0].count > 0;
    return give_cpus(lines) && (!needs_gpus || any_has(lines, "\\sGres\\s*="));
}

gboolean lines_are_whole_cluster(const char *const *lines, const GpusimTrace *trace)
{
    g_autoptr(GHashTable) named = list_named_nodes(lines);
    return g_hash_table_size(named) > 0 &&
           (!shows_its_nodes(trace) || (has_recorded_nodes(named, trace) && give_sizes(lines, trace)));
}

/* 2 if two nodes have a type of GPU in common or neither has GPUs, 1 if both have some, or else 0. */
static int likeness(const Node *a, const Node *b)
{
    for (guint i = 0; i < a->group_count; i++)
        if (a->groups[i].type != 0 && node_count_gpus(b, a->groups[i].type) > 0)
            return 2;
    return a->gpus == 0 && b->gpus == 0 ? 2 : a->gpus > 0 && b->gpus > 0;
}

/* How like the node a partition's inferred nodes are at best; -1 if a line says which nodes it has. */
static int partition_likeness(const GpusimCluster *cluster, const Draft *draft, guint partition,
                              const Node *node)
{
    const Item *nodes = entry_get(g_ptr_array_index(draft->partitions, partition), "Nodes");
    int best = -1;
    if (nodes != NULL && !changes_site(nodes->origin))
        BITSET_FOREACH (other, cluster->partitions[partition].nodes, cluster->node_count)
            best = MAX(best, likeness(node, &cluster->nodes[other]));
    return best;
}

void join_inferred_partitions(GpusimCluster *cluster, const Draft *draft, Bitset *unused)
{
    if (!cluster->inferred || cluster->unchanged == NULL || cluster->takes_any_partition)
        return;
    g_autofree int *ratings = g_new0(int, cluster->partition_count);
    g_autoptr(GString) joined = g_string_new(NULL);
    const Entry *rated = NULL;
    int best = 0;
    BITSET_FOREACH (index, unused, cluster->node_count) {
        const Node *node = &cluster->nodes[index];
        const Entry *entry = g_hash_table_lookup(draft->nodes, node->name);
        if (cluster_find_node(cluster->unchanged, node->name) >= 0)
            continue;
        for (guint i = 0; entry != rated && i < cluster->partition_count; i++) {
            ratings[i] = partition_likeness(cluster, draft, i, node);
            best = MAX(i > 0 ? best : 0, ratings[i]);
        }
        g_string_truncate(joined, 0);
        for (guint i = 0; i < cluster->partition_count; i++)
            if (ratings[i] == best) {
                bitset_add(cluster->partitions[i].nodes, index);
                bitset_remove(unused, index);
                g_string_append_printf(joined, "%s%s", joined->len > 0 ? ", " : "",
                                       cluster->partitions[i].name);
            }
        if (entry != rated && joined->len > 0)
            warn(cluster->warnings,
                 "NodeName=%.60s joins the partitions with the most similar nodes (%.120s); a line "
                 "PartitionName=... Nodes=... chooses others.",
                 entry->name, joined->str);
        rated = entry;
    }
}
