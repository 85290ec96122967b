#include "whatif/new-nodes.h"

#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"

typedef enum {
    KEY_CPUS,
    KEY_SOCKETS,
    KEY_CORES,
    KEY_THREADS,
    KEY_MEMORY,
    KEY_WEIGHT,
    KEY_GRES,
    KEY_FEATURES,
    KEY_PARTITIONS,
    KEY_COUNT,
} NodeKey;

static const struct {
    const char *name, *aliases;
    gsize offset;
    gint64 most; /* 0 for text */
    const char *expected;
} keys[KEY_COUNT] = {
    {"CPUs", "Procs", offsetof(NodeSpec, cpus), 1 << 20, "a number of CPUs"},
    {"Sockets", "", offsetof(NodeSpec, sockets), 64, "a number from 1 to 64"},
    {"CoresPerSocket", "Cores", offsetof(NodeSpec, cores), 1024, "a number from 1 to 1024"},
    {"ThreadsPerCore", "Threads", offsetof(NodeSpec, threads), 16, "a number from 1 to 16"},
    {"RealMemory", "Mem", offsetof(NodeSpec, mem_mb), MAX_NODE_MEM_MB,
     "a size such as 500G, or a number of MiB"},
    {"Weight", "", offsetof(NodeSpec, weight), G_MAXUINT32, "a number from 1"},
    {"Gres", "GPUs", offsetof(NodeSpec, gres), 0, "a form such as gpu:h100:4, with at most 4096 GPUs"},
    {"Features", "Feature", offsetof(NodeSpec, features), 0, NULL},
    {"Partition", "Partitions|PartitionName", offsetof(NodeSpec, partitions), 0, NULL},
};

const char *node_key_name(guint index)
{
    return index < KEY_COUNT ? keys[index].name : NULL;
}

static NodeKey find_key(const Term *term)
{
    NodeKey key = 0;
    while (key < KEY_COUNT && !term_has_key(term, keys[key].name) && !term_has_key(term, keys[key].aliases))
        key++;
    return key;
}

gboolean is_node_key(const Term *term)
{
    return term->relation == IS && find_key(term) < KEY_COUNT;
}

/* How many there are of a GRES, and of a type unless that is NULL. -1 if the list is malformed. */
static gint64 count_gres(const char *list, const char *name, const char *type)
{
    g_autofree char *copy = g_strdup(list);
    g_autoptr(GArray) resources = gres_parse(copy);
    gint64 count = resources != NULL ? 0 : -1;
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (!is_one_of(resource->name, "gpu|shard|mps"))
            return -1;
        if (same_word(resource->name, name) && (type == NULL || same_word(resource->type, type)))
            count = MIN(count + resource->count, MAX_COUNT);
    }
    return count;
}

gboolean node_spec_read(NodeSpec *spec, const Term *term, GError **error)
{
    NodeKey key = find_key(term);
    if (key == KEY_COUNT || (spec->given & 1U << key))
        return fail(error, "%.60s is given twice; a ; ends a line", term->key);
    spec->given |= 1U << key;
    if (keys[key].most > 0) {
        gint64 *number = G_STRUCT_MEMBER_P(spec, keys[key].offset);
        return ((key == KEY_MEMORY ? parse_size : parse_count)(term->value, number) && *number >= 1 &&
                *number <= keys[key].most) ||
               term_refuse(term, keys[key].expected, error);
    }
    gboolean lacks_name = term_has_key(term, "GPUs") && !starts_with_word(term->value, "gpu");
    G_STRUCT_MEMBER(char *, spec, keys[key].offset) =
        g_strconcat(lacks_name ? "gpu:" : "", term->value, NULL);
    gint64 gpus = key == KEY_GRES ? count_gres(spec->gres, "gpu", NULL) : 0;
    return (gpus >= 0 && gpus <= MAX_NODE_GPUS) || term_refuse(term, keys[key].expected, error);
}

void node_spec_clear(NodeSpec *spec)
{
    g_free(spec->gres);
    g_free(spec->features);
    g_free(spec->partitions);
}

static gboolean is_in_named_partition(const GpusimCluster *cluster, const NodeSpec *spec, guint node)
{
    for (guint i = 0; i < cluster->partition_count; i++)
        if (bitset_has(cluster->partitions[i].nodes, node) &&
            (spec->partitions == NULL || word_index(spec->partitions, ',', cluster->partitions[i].name) >= 0))
            return TRUE;
    return FALSE;
}

guint find_most_similar_node(const GpusimCluster *cluster, const NodeSpec *spec)
{
    const char *gres = spec->gres != NULL ? spec->gres : "";
    gboolean has_gpus = count_gres(gres, "gpu", NULL) > 0;
    guint best = 0;
    int best_rating = -1;
    for (guint i = 0; i < cluster->node_count; i++) {
        const Node *node = &cluster->nodes[i];
        gboolean has_type = node->gpus > 0 &&
                            count_gres(gres, "gpu", names_text(cluster->gpu_types, node->groups[0].type)) > 0;
        int rating =
            4 * is_in_named_partition(cluster, spec, i) + 2 * ((node->gpus > 0) == has_gpus) + has_type;
        best = rating > best_rating ? i : best;
        best_rating = MAX(best_rating, rating);
    }
    return best;
}

static gboolean states_cpus(const NodeSpec *spec)
{
    return spec->cpus > 0 || spec->cores > 0;
}

static gboolean set_cpus(Node *node, const NodeSpec *spec, GError **error)
{
    if (!states_cpus(spec))
        return spec->sockets + spec->threads == 0 || fail(error, "CPUs= or CoresPerSocket= is missing");
    gint64 threads = MAX(1, spec->threads);
    gint64 sockets = spec->sockets > 0 ? spec->sockets
                     : spec->cores > 0 ? MAX(1, spec->cpus / (spec->cores * threads))
                                       : 1;
    gint64 cpus = spec->cpus > 0 ? spec->cpus : sockets * spec->cores * threads;
    if (cpus % (sockets * threads) != 0 || (spec->cores > 0 && cpus != sockets * spec->cores * threads))
        return fail(error, "CPUs= is not the product of sockets, cores and threads; leave one of them out");
    node->cpus = (gint32)cpus;
    node->sockets = (gint32)sockets;
    node->threads = (gint32)threads;
    node->system_cpus = node->restricted_cores = 0;
    g_clear_pointer(&node->gpu_sockets, g_free);
    return TRUE;
}

static void set_gpus(GpusimCluster *cluster, Node *node, const char *gres)
{
    g_autofree char *copy = g_strdup(gres);
    g_autoptr(GArray) resources = gres_parse(copy);
    g_clear_pointer(&node->gpu_sockets, g_free);
    g_clear_pointer(&node->gpu_parts, g_free);
    node->groups = g_renew(GpuGroup, node->groups, resources->len + 1);
    node->group_count = 0;
    node->gpus = node->restricted_cores = 0;
    for (guint i = 0; i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (!same_word(resource->name, "gpu") || resource->count == 0)
            continue;
        Name known = cluster_find_gpu_type(cluster, resource->type);
        node->groups[node->group_count++] =
            (GpuGroup){.type = known != 0 ? known : names_intern(cluster->gpu_types, resource->type),
                       .count = (gint32)resource->count};
        node->gpus += (gint32)resource->count;
    }
    node->shards = node->gpus > 0 ? (gint32)(count_gres(gres, "shard", NULL) / node->gpus) : 0;
    node->mps =
        node->gpus > 0 && node->shards == 0 ? (gint32)(count_gres(gres, "mps", NULL) / node->gpus) : 0;
}

static gboolean move_to_partitions(GpusimCluster *cluster, const Bitset *nodes, const char *list,
                                   GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name != NULL; name++)
        if (cluster_find_partition(cluster, *name) < 0)
            return fail(error, "there is no partition %.60s; gpusim inspect lists them", *name);
    for (guint i = 0; i < cluster->partition_count; i++) {
        gboolean is_named = g_strv_contains((const char *const *)names, cluster->partitions[i].name);
        BITSET_FOREACH (node, nodes, cluster->node_count)
            (is_named ? bitset_add : bitset_remove)(cluster->partitions[i].nodes, node);
    }
    return TRUE;
}

static void warn_of_borrowed(GpusimCluster *cluster, const NodeSpec *spec, const char *model)
{
    const struct {
        const char *name;
        gboolean is_stated;
    } parts[] = {{"CPUs=", states_cpus(spec)},
                 {"RealMemory=", spec->mem_mb > 0},
                 {"Partition=", spec->partitions != NULL}};
    g_autoptr(GString) missing = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!parts[i].is_stated)
            g_string_append_printf(missing, "%s %s", missing->len > 0 ? " or" : "", parts[i].name);
    if (missing->len > 0)
        warn(cluster->warnings, "AddNodes gives no%s, so in that the new nodes are like node %s.",
             missing->str, model);
}

gboolean equip_nodes(GpusimCluster *cluster, const Bitset *nodes, const NodeSpec *spec, const char *model,
                     GError **error)
{
    const char *features =
        g_string_chunk_insert_const(cluster->text, spec->features != NULL ? spec->features : "");
    BITSET_FOREACH (index, nodes, cluster->node_count) {
        Node *node = &cluster->nodes[index];
        if (!set_cpus(node, spec, error))
            return FALSE;
        if (spec->gres != NULL || model != NULL)
            set_gpus(cluster, node, spec->gres != NULL ? spec->gres : "");
        if (spec->mem_mb > 0) {
            node->mem_mb = (gint32)spec->mem_mb;
            node->system_mem_mb = 0;
        }
        node->weight = spec->weight > 0 ? spec->weight : node->weight;
        node->features = spec->features != NULL || model != NULL ? features : node->features;
    }
    if (model != NULL)
        warn_of_borrowed(cluster, spec, model);
    return spec->partitions == NULL || move_to_partitions(cluster, nodes, spec->partitions, error);
}
