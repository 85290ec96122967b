/* Remedies that change which nodes, and how much of each, a job may take. */
#include "analysis/advice/remedies.h"

#include "base/words.h"

#include <math.h>

static gboolean has_gpus(G_GNUC_UNUSED const GpusimCluster *cluster, const Node *node)
{
    return node->gpus > 0;
}

static gboolean lacks_gpus(G_GNUC_UNUSED const GpusimCluster *cluster, const Node *node)
{
    return node->gpus == 0;
}

static gboolean has_slices(const GpusimCluster *cluster, const Node *node)
{
    for (guint i = 0; i < node->group_count; i++)
        if (is_slice(names_text(cluster->gpu_types, node->groups[i].type)))
            return TRUE;
    return FALSE;
}

/* A host list of the partition's nodes that pass the test; empty if there are none. The caller frees it. */
static char *list_nodes(const GpusimCluster *cluster, guint partition,
                        gboolean (*passes)(const GpusimCluster *, const Node *))
{
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    BITSET_FOREACH (node, cluster->partitions[partition].nodes, cluster->node_count)
        if (passes(cluster, &cluster->nodes[node]))
            bitset_add(nodes, node);
    GString *list = g_string_new(NULL);
    cluster_append_nodes(cluster, nodes, list);
    return g_string_free(list, FALSE);
}

/* A cluster without partitions gets one, so that others can be set beside it. */
static const char *name_partition(const Scene *scene, Proposal *proposal, guint index)
{
    if (!scene->cluster->takes_any_partition)
        return scene->cluster->partitions[index].name;
    add_line(proposal, "PartitionName=all Nodes=ALL Default=YES");
    add_line(proposal, "Jobs=ALL SetPartition=all");
    return "all";
}

/* Sends those jobs of a partition that pass `test` to a copy of it, which differs in `settings`. */
static const char *split_off(const Scene *scene, Proposal *proposal, guint index, const char *suffix,
                             const char *test, const char *settings)
{
    const char *old = name_partition(scene, proposal, index);
    g_autoptr(GString) name = g_string_new(NULL);
    for (g_string_printf(name, "%s_%s", old, suffix); cluster_find_partition(scene->cluster, name->str) >= 0;)
        g_string_append_c(name, '2');
    g_autoptr(GString) inherited = g_string_new(scene->cluster->takes_any_partition ? " Nodes=ALL" : "");
    g_autoptr(GPtrArray) words = partition_words(scene, index);
    for (guint i = 0; i < words->len; i += 2) {
        g_autofree char *key = g_strconcat(" ", words->pdata[i], "=", NULL);
        if (!same_word(words->pdata[i], "Default") && strstr(settings, key) == NULL)
            g_string_append_printf(inherited, "%s%s", key, (const char *)words->pdata[i + 1]);
    }
    add_line(proposal, "PartitionName=%s%s%s", name->str, inherited->str, settings);
    add_line(proposal, "Jobs=ALL%s%s %s SetPartition=%s",
             scene->cluster->partition_count > 1 ? " Partition=" : "",
             scene->cluster->partition_count > 1 ? old : "", test, name->str);
    return old;
}

/* Puts settings, each after a blank, on a partition's jobs without GPUs. With `yields`, the GPU jobs on the
 * same nodes also go first, since Slurm keeps a blocked job's nodes from all others of its tier. */
static void confine(const Scene *scene, Proposal *proposal, guint index, const char *settings,
                    gboolean yields)
{
    const GpusimCluster *cluster = scene->cluster;
    const Partition *own = &cluster->partitions[index];
    const char *name = own->name;
    if (scene->profile->partitions[index].has_gpu_jobs)
        name = split_off(scene, proposal, index, "cpu", "GPUs=0", settings);
    else if (*settings != '\0')
        add_line(proposal, "PartitionName=%s%s", name, settings);
    for (guint i = 0; yields && i < scene->profile->partition_count; i++)
        if (scene->profile->partitions[i].has_gpu_jobs && cluster->partitions[i].tier <= own->tier &&
            bitset_overlaps(cluster->partitions[i].nodes, own->nodes, cluster->node_count))
            add_line(proposal, "PartitionName=%s PriorityTier=%" G_GINT64_FORMAT,
                     i == index ? name : cluster->partitions[i].name, own->tier + 1);
}

/* What is left of the tightest GPU node of a partition, if `part` of its GPUs have their usual company. */
typedef struct {
    double cpus, mem_mb;
    gint64 node_cpus;
} Spare;

static Spare find_spare(const Scene *scene, guint index, double part)
{
    const GpusimCluster *cluster = scene->cluster;
    Spare spare = {INFINITY, INFINITY, 0};
    BITSET_FOREACH (each, cluster->partitions[index].nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[each];
        if (node->gpus == 0)
            continue;
        double gpus = part * node->gpus;
        spare.cpus = MIN(spare.cpus, node->cpus - node->system_cpus - ceil(gpus * scene->profile->gpu_cpus));
        if (cluster->tracks_memory && node->mem_mb > 0)
            spare.mem_mb =
                MIN(spare.mem_mb, node->mem_mb - node->system_mem_mb - gpus * scene->profile->gpu_mem_mb);
        spare.node_cpus = MAX(spare.node_cpus, node->cpus);
    }
    return spare;
}

/* Slurm has no cap on a partition's memory in a node. It follows from the cap on CPUs, and from MaxMemPerCPU
 * where the jobs are hungrier than that allows. */
static void cap_guests(const Scene *scene, guint index, double part, GHashTable *tried)
{
    const PartitionUse *use = &scene->profile->partitions[index];
    Spare spare = find_spare(scene, index, part);
    gint64 cap = MAX((gint64)spare.cpus, use->widest_cpus);
    gboolean is_hungry = use->guest_mem_s / use->guest_cpu_s * (double)cap > spare.mem_mb && spare.mem_mb > 0;
    gint64 cap_for_memory =
        is_hungry ? MAX((gint64)(spare.mem_mb * use->guest_cpu_s / use->guest_mem_s), use->widest_cpus) : cap;
    for (int with_memory = FALSE; with_memory <= is_hungry; with_memory++) {
        gint64 cpus = with_memory ? cap : cap_for_memory;
        GString *settings = g_string_new(NULL);
        g_string_printf(settings, " MaxCPUsPerNode=%" G_GINT64_FORMAT, cpus);
        if (with_memory)
            g_string_append_printf(settings, " MaxMemPerCPU=%.0f", ceil(spare.mem_mb / (double)cpus));
        char *text = g_string_free(settings, FALSE);
        if (!g_hash_table_add(tried, text) || cpus >= spare.node_cpus)
            continue;
        for (int yields = FALSE; yields <= may_change_tiers(scene); yields++)
            confine(scene,
                    propose(scene, "keep %s for GPU jobs%s", is_hungry ? "CPUs and memory" : "CPUs",
                            yields ? ", and let them go first" : ""),
                    index, text, yields);
    }
}

/* Keeps beside each GPU a `part` of the cores that a GPU job usually has. Slurm needs the GPUs' sockets for
 * it.
 */
static void restrict_cores(const Scene *scene, guint index, double part)
{
    const GpusimCluster *cluster = scene->cluster;
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    double cores = INFINITY;
    BITSET_FOREACH (each, cluster->partitions[index].nodes, cluster->node_count) {
        const Node *node = &cluster->nodes[each];
        if (node->gpu_sockets == NULL || node->restricted_cores > 0)
            continue;
        double spare =
            (double)(node->cpus - node->system_cpus - scene->profile->partitions[index].widest_cpus);
        cores = MIN(cores, floor(part * MIN(scene->profile->gpu_cpus, spare / node->gpus) / node->threads));
        bitset_add(nodes, each);
    }
    if (!(cores >= 1 && isfinite(cores)))
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    cluster_append_nodes(cluster, nodes, list);
    for (int yields = FALSE; yields <= may_change_tiers(scene); yields++) {
        Proposal *proposal = propose(scene, "keep cores beside each GPU (from Slurm 24.05)%s",
                                     yields ? ", and let GPU jobs go first" : "");
        add_line(proposal, "NodeName=%s RestrictedCoresPerGPU=%.0f", list->str, cores);
        if (yields)
            confine(scene, proposal, index, "", TRUE);
    }
}

/* For the partition whose jobs without GPUs hold the most of GPU nodes. */
void keep_room_for_gpus(const Scene *scene)
{
    const PartitionUse *uses = scene->profile->partitions;
    guint index = 0;
    for (guint i = 1; i < scene->profile->partition_count; i++)
        index = uses[i].guest_cpu_s > uses[index].guest_cpu_s ? i : index;
    g_autofree char *gpu_nodes = list_nodes(scene->cluster, index, has_gpus);
    if (uses[index].guest_cpu_s == 0 || scene->profile->gpu_cpus == 0 || *gpu_nodes == '\0')
        return;
    restrict_cores(scene, index, 1);
    restrict_cores(scene, index, 0.5);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cap_guests(scene, index, 1, tried);
    cap_guests(scene, index, 0.5, tried);

    g_autofree char *others = list_nodes(scene->cluster, index, lacks_gpus);
    g_autofree char *settings = g_strconcat(" Nodes=", others, NULL);
    if (*others != '\0')
        confine(scene, propose(scene, "keep jobs without GPUs off the GPU nodes"), index, settings, FALSE);
}

void part_slices(const Scene *scene)
{
    const Profile *profile = scene->profile;
    for (guint i = 0; i < profile->partition_count && may_change_tiers(scene); i++) {
        g_autofree char *nodes = list_nodes(scene->cluster, i, has_slices);
        if (*nodes == '\0' || !profile->partitions[i].has_slice_jobs || !profile->partitions[i].has_card_jobs)
            continue;
        g_autofree char *settings =
            g_strdup_printf(" Nodes=%s PriorityTier=%" G_GINT64_FORMAT, nodes,
                            MAX(top_rival_tier(scene, i), scene->cluster->partitions[i].tier) + 1);
        split_off(scene, propose(scene, "give MIG jobs a partition of their own, which goes first"), i, "mig",
                  "GPUType=*g.*gb", settings);
    }
}

static int compare_hardware(const Node *a, const Node *b)
{
    return a->gpus != b->gpus       ? COMPARE(a->gpus, b->gpus)
           : a->mem_mb != b->mem_mb ? COMPARE(a->mem_mb, b->mem_mb)
                                    : COMPARE(a->cpus, b->cpus);
}

static int compare_nodes(gconstpointer a, gconstpointer b)
{
    return compare_hardware(*(const Node *const *)a, *(const Node *const *)b);
}

/* Slurm takes light nodes first, which keeps the better ones for jobs that need them. */
void weigh_nodes(const Scene *scene)
{
    const GpusimCluster *cluster = scene->cluster;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < cluster->node_count; i++)
        g_ptr_array_add(sorted, &cluster->nodes[i]);
    g_ptr_array_sort(sorted, compare_nodes);
    const Node **nodes = (const Node **)sorted->pdata;
    if (compare_hardware(nodes[0], nodes[sorted->len - 1]) == 0)
        return;
    Proposal *proposal = propose(scene, "take the nodes with the fewest GPUs and the least memory first");
    for (guint first = 0, next = 0; first < sorted->len; first = next) {
        g_autofree Bitset *alike = bitset_new(cluster->node_count);
        for (; next < sorted->len && compare_hardware(nodes[first], nodes[next]) == 0; next++)
            bitset_add(alike, (guint)(nodes[next] - cluster->nodes));
        g_autoptr(GString) list = g_string_new(NULL);
        cluster_append_nodes(cluster, alike, list);
        add_line(proposal, "NodeName=%s Weight=%u", list->str, 10 * (proposal->lines->len + 1));
    }
}

static void set_least_loaded(const Scene *scene, gboolean spreads)
{
    Proposal *proposal = NULL;
    for (guint i = 0; i < scene->profile->partition_count; i++) {
        const Partition *partition = &scene->cluster->partitions[i];
        if (partition->least_loaded == spreads ||
            bitset_count(partition->nodes, scene->cluster->node_count) < 2)
            continue;
        if (proposal == NULL)
            proposal = propose(scene, spreads ? "spread jobs over the nodes" : "pack jobs onto few nodes");
        add_line(proposal, "PartitionName=%s LLN=%s",
                 scene->cluster->takes_any_partition ? "DEFAULT" : partition->name, spreads ? "YES" : "NO");
    }
}

void pack_or_spread(const Scene *scene)
{
    g_auto(GStrv) words = g_strsplit(setting(scene, "SelectTypeParameters"), ",", -1);
    g_autoptr(GString) others = g_string_new(NULL);
    gboolean always_spreads = FALSE;
    for (char **word = words; *word != NULL; word++) {
        always_spreads |= same_word(*word, "CR_LLN");
        if (!same_word(*word, "CR_LLN"))
            g_string_append_printf(others, ",%s", *word);
    }
    if (always_spreads) {
        add_line(propose(scene, "pack jobs onto few nodes"), "SelectTypeParameters=%s",
                 others->len > 0 ? others->str + 1 : "CR_Core_Memory");
    } else {
        set_least_loaded(scene, FALSE);
        set_least_loaded(scene, TRUE);
    }
}
