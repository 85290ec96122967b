/* Each node's devices. Gres= in slurm.conf gives their number; gres.conf may add their order and types. */
#include "config/building/build.h"

#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"
#include "config/draft/values.h"

enum {
    MOST_TYPES = 256,
    BYTES_PER_HOST = 64 /* reading so much of a node's Gres is as much work as naming the node */
};

static Name intern_type(GpusimCluster *cluster, Values values, const char *type)
{
    if (!values_ok(values))
        return 0;
    Name known = cluster_find_gpu_type(cluster, type);
    if (known == 0 && *type != '\0' && names_count(cluster->gpu_types) > MOST_TYPES)
        set_input_error(values.error, "%s: the cluster has more than %d types of GPU; is %.60s one?",
                        values.entry->origin.place, MOST_TYPES, type);
    return known != 0 ? known : names_intern(cluster->gpu_types, type);
}

static void add_devices(Node *node, Name type, gint64 count)
{
    count = MIN(count, MAX_NODE_GPUS + 1 - node->gpus);
    if (count == 0)
        return;
    if (node->group_count == 0 || node->groups[node->group_count - 1].type != type) {
        node->groups = g_renew(GpuGroup, node->groups, node->group_count + 1);
        node->groups[node->group_count++] = (GpuGroup){.type = type};
    }
    node->groups[node->group_count - 1].count += (gint32)count;
    node->gpus += (gint32)count;
}

/* They are dropped if a change has given the node another number of GPUs. */
static void read_gpu_sockets(Node *node, Values values)
{
    g_auto(GStrv) sockets = g_strsplit(value_text(values, "GpuSockets", ""), ",", -1);
    if (node->gpus == 0 || g_strv_length(sockets) != (guint)node->gpus)
        return;
    node->gpu_sockets = g_new0(gint32, node->gpus);
    for (gint32 i = 0; i < node->gpus; i++) {
        gint64 socket = 0;
        if (g_ascii_string_to_signed(sockets[i], 10, 0, node->sockets - 1, &socket, NULL))
            node->gpu_sockets[i] = (gint32)socket;
        else
            values_refuse(values, "GpuSockets", "one of the node's sockets for each GPU, such as 0,0,1,1");
    }
}

/* Slurm's listings name the sockets of each type, as in gpu:a100:4(S:0-1). They are taken to have equal
 * numbers of the GPUs. */
static void read_listed_sockets(Node *node, const char *gres)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("(?:^|,)gpu(?::[^:,(]+)?:(\\d{1,4})\\(S:([\\d,-]{1,64})\\)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GArray) sockets = g_array_new(FALSE, FALSE, sizeof(gint32));
    for (g_regex_match(pattern, gres, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *ranges = g_strdup_printf("[%s]", parts[2]);
        g_autoptr(GPtrArray) each = hostlist_expand(ranges, NULL);
        guint64 count = g_ascii_strtoull(parts[1], NULL, 10);
        for (guint64 i = 0; each != NULL && each->len > 0 && count % each->len == 0 && i < count; i++) {
            gint64 socket = g_ascii_strtoll(each->pdata[i * each->len / count], NULL, 10);
            if (socket < node->sockets)
                g_array_append_vals(sockets, &(gint32){(gint32)socket}, 1);
        }
    }
    if (node->gpus > 0 && sockets->len == (guint)node->gpus)
        node->gpu_sockets = (gint32 *)(void *)g_array_free(g_steal_pointer(&sockets), FALSE);
}

static void read_node_gres(GpusimCluster *cluster, Node *node, Values values)
{
    g_autofree char *text = g_strdup(value_text(values, "Gres", ""));
    if (!values_spend(values, (gint64)strlen(text) / BYTES_PER_HOST))
        return;
    g_autoptr(GArray) resources = gres_parse(text);
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (same_word(resource->name, "gpu"))
            add_devices(node, intern_type(cluster, values, resource->type), resource->count);
        else if (!is_one_of(resource->name, "shard|mps"))
            warn_as(cluster->warnings, GPUSIM_KIND_NOT_MODELLED,
                    "The GRES %s is not modelled; jobs never wait for it.", resource->name);
    }
    if (resources == NULL || node->gpus > MAX_NODE_GPUS)
        values_refuse(values, "Gres", "a form such as gpu:a100:4, with at most 4096 GPUs");
    read_gpu_sockets(node, values);
}

/* The socket that holds all the cores of a list such as 0-7,9, or -1. */
static gint32 socket_of(const Node *node, const char *cores)
{
    gint64 socket_cores = MAX(1, node->cpus / node->threads / node->sockets);
    gint64 socket = -1;
    for (gint64 core = 0; scan_digits(&cores, &core) > 0; cores += *cores != '\0') {
        if (socket >= 0 && socket != core / socket_cores)
            return -1;
        socket = core / socket_cores;
    }
    return socket < node->sockets ? (gint32)socket : -1;
}

static void list_devices(Node *listed, Name type, gint64 count, gint32 socket)
{
    gint32 first = listed->gpus;
    add_devices(listed, type, count);
    listed->gpu_sockets = g_renew(gint32, listed->gpu_sockets, listed->gpus + 1);
    for (gint32 i = first; i < listed->gpus; i++)
        listed->gpu_sockets[i] = socket;
}

static gboolean has_all_sockets(const Node *listed)
{
    for (gint32 i = 0; i < listed->gpus; i++)
        if (listed->gpu_sockets[i] < 0)
            return FALSE;
    return TRUE;
}

/* Adds one line of gres.conf to the nodes that it names in `listed`, or to all if it names none. */
static void read_gres_line(GpusimCluster *cluster, Node *listed, Values values)
{
    if (!same_word(value_text(values, "Name", ""), "gpu"))
        return;
    g_autoptr(GPtrArray) files = value_hosts(values, "File");
    g_autoptr(GPtrArray) hosts = value_hosts(values, "NodeName");
    gint64 count = value_count(values, "Count", MAX_NODE_GPUS, MAX(1, files->len));
    Name type = intern_type(cluster, values, value_text(values, "Type", ""));
    if (!values_spend(values, (gint64)(hosts->len > 0 ? hosts->len : cluster->node_count) * (1 + count / 16)))
        return;
    for (guint i = 0; i < (hosts->len > 0 ? hosts->len : cluster->node_count); i++) {
        int node = hosts->len > 0 ? cluster_find_node(cluster, g_ptr_array_index(hosts, i)) : (int)i;
        if (node >= 0)
            list_devices(&listed[node], type, count,
                         socket_of(&cluster->nodes[node], value_text(values, "Cores", "")));
    }
}

static gboolean is_typed(const Node *node)
{
    return node->group_count > 1 || (node->group_count == 1 && node->groups[0].type != 0);
}

static gboolean agree(const Node *node, const Node *listed)
{
    for (guint i = 0; i < node->group_count && is_typed(listed); i++)
        if (node_count_gpus(node, node->groups[i].type) != node_count_gpus(listed, node->groups[i].type))
            return FALSE;
    return node->gpus == listed->gpus;
}

gboolean build_gpus(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    g_autofree Node *listed = g_new0(Node, cluster->node_count);
    g_autofree Bitset *at_odds = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->node_count; i++)
        read_node_gres(cluster, &cluster->nodes[i],
                       (Values){g_hash_table_lookup(draft->nodes, cluster->nodes[i].name), error});
    for (guint i = 0; i < draft->gres->len; i++) {
        Values line = {g_ptr_array_index(draft->gres, i), error};
        read_gres_line(cluster, listed, line);
        value_words(line, "Flags", SCOPE_GRES_FLAG, cluster->warnings);
    }

    for (guint i = 0; i < cluster->node_count; i++) {
        Node *node = &cluster->nodes[i];
        const Item *gres = entry_get(g_hash_table_lookup(draft->nodes, node->name), "Gres");
        if (node->gpu_sockets == NULL && agree(node, &listed[i]) && has_all_sockets(&listed[i]))
            node->gpu_sockets = g_steal_pointer(&listed[i].gpu_sockets);
        if (node->gpu_sockets == NULL && listed[i].gpus == 0 && gres != NULL &&
            strstr(gres->value, "(S:") != NULL)
            read_listed_sockets(node, gres->value);
        if (agree(node, &listed[i]) && is_typed(&listed[i])) {
            g_free(node->groups);
            node->groups = g_steal_pointer(&listed[i].groups);
            node->group_count = listed[i].group_count;
        } else if (!agree(node, &listed[i]) && gres != NULL && !gres->origin.change && listed[i].gpus > 0) {
            bitset_add(at_odds, i);
        }
        g_free(listed[i].groups);
        g_free(listed[i].gpu_sockets);
    }
    warn_about_nodes(cluster, at_odds, "gres.conf and Gres= disagree about the GPUs of", "; Gres= is used.");
    return *error == NULL && build_shards(cluster, draft, error);
}
