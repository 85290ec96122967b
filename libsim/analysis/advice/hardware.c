/* Remedies beyond settings, for the bottleneck: more nodes, GPUs that are shared or split, and jobs that take
 * any type. Their lines are what-ifs, and the variants of each go from the least to the most. */
#include "analysis/advice/remedies.h"

#include "whatif/cards.h"

#include <math.h>

/* Only jobs that keep a GPU busy for at most this many percent of their time are put on a part of one. */
#define LIGHT_JOBS " GPUUtil<=50"

static const Pool *tightest(const Scene *scene)
{
    return scene->profile->bottleneck.tightest;
}

static guint count_nodes(const Scene *scene)
{
    return bitset_count(tightest(scene)->nodes, scene->cluster->node_count);
}

static const Node *find_largest_node(const Scene *scene)
{
    const Node *largest = NULL;
    BITSET_FOREACH (index, tightest(scene)->nodes, scene->cluster->node_count) {
        const Node *node = &scene->cluster->nodes[index];
        /* A pool of CPUs grows by nodes without GPUs, if it has any. */
        gboolean is_plainer = largest != NULL && !tightest(scene)->is_of_gpus && node->gpus != largest->gpus;
        if (largest == NULL ||
            (is_plainer ? node->gpus < largest->gpus
                        : pool_count_on(tightest(scene), node) > pool_count_on(tightest(scene), largest)))
            largest = node;
    }
    return largest;
}

/* A host list of the pool's last nodes. The caller frees it. */
static char *list_last_nodes(const Scene *scene, guint count)
{
    g_autofree Bitset *nodes = bitset_new(scene->cluster->node_count);
    guint left = count_nodes(scene);
    BITSET_FOREACH (node, tightest(scene)->nodes, scene->cluster->node_count)
        if (left-- <= count)
            bitset_add(nodes, node);
    GString *list = g_string_new(NULL);
    cluster_append_nodes(scene->cluster, nodes, list);
    return g_string_free(list, FALSE);
}

static const char *type_of(const Scene *scene, const Pool *pool)
{
    return names_text(scene->cluster->gpu_types, pool->gpu_type);
}

static gboolean has_whole_cards(const Scene *scene, const Pool *pool)
{
    return pool != NULL && pool->is_of_gpus && !is_mig_type(type_of(scene, pool));
}

static gboolean may_divide_cards(const Scene *scene)
{
    const Node *node = find_largest_node(scene);
    return node != NULL && has_whole_cards(scene, tightest(scene)) && node->shards + node->mps == 0;
}

static void doubt_unless_measured(const Scene *scene, Proposal *proposal)
{
    if (!scene->profile->knows_gpu_memory)
        proposal->doubt = "the trace does not show which jobs would fit into a part of a GPU's memory";
}

void add_nodes(const Scene *scene)
{
    static const double growth[] = {0.1, 0.25, 0.5, 1};
    const Node *like = find_largest_node(scene);
    guint last = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(growth) && like != NULL && is_plain_name(like->name); i++) {
        guint count = (guint)ceil(growth[i] * count_nodes(scene));
        if (count > last)
            add_line(propose(scene, "add %u node%s like %s", count, plural(count), like->name),
                     "AddNodes=%u Like=%s", count, like->name);
        last = count;
    }
}

void share_cards(const Scene *scene)
{
    if (!may_divide_cards(scene))
        return;
    g_autofree char *nodes = list_last_nodes(scene, count_nodes(scene));
    Proposal *proposal = propose(scene, "let two %sjobs share each of the %s",
                                 scene->profile->knows_gpu_use ? "light " : "", tightest(scene)->name);
    add_line(proposal, "Shard=%s PerGPU=2%s", nodes, scene->profile->knows_gpu_use ? LIGHT_JOBS : "");
    doubt_unless_measured(scene, proposal);
}

static const GpuGroup *find_group(const Node *node, Name type)
{
    const GpuGroup *group = node->groups;
    while (group->type != type)
        group++;
    return group;
}

/* A quarter of the nodes, for the light jobs or, if the trace does not show which those are, a quarter of the
 * jobs. */
void split_cards(const Scene *scene)
{
    static const struct {
        int card_slices, compute, slices, count;
    } layouts[] = {{8, 3, 4, 2}, {8, 2, 2, 3}, {4, 2, 2, 2}};
    if (!may_divide_cards(scene))
        return;
    const Node *node = find_largest_node(scene);
    const GpuGroup *group = find_group(node, tightest(scene)->gpu_type);
    const CardModel *model = card_model_of(scene->cluster, node, group);
    gboolean is_guess = FALSE;
    double card_gb = (double)card_memory_mb(scene->cluster, node, group, &is_guess) / 1024;
    guint count = MAX(1, count_nodes(scene) / 4);
    g_autofree char *nodes = list_last_nodes(scene, count);
    g_autofree char *cards =
        count_nodes(scene) < 3 ? g_strdup_printf(" Cards=%d", MAX(1, group->count / 2)) : g_strdup("");
    for (gsize i = 0; i < G_N_ELEMENTS(layouts) && model != NULL; i++) {
        if (layouts[i].card_slices != model->mig_slices)
            continue;
        Proposal *proposal = propose(scene, "split some of the %s by MIG", tightest(scene)->name);
        add_line(proposal, "MIG=%s%s Layout=%dg.%.0fgb:%d%s", nodes, cards, layouts[i].compute,
                 round(card_gb * layouts[i].slices / layouts[i].card_slices), layouts[i].count,
                 scene->profile->knows_gpu_use ? LIGHT_JOBS : " Jobs=25%");
        doubt_unless_measured(scene, proposal);
    }
}

void take_any_type(const Scene *scene)
{
    const Pool *other = scene->profile->bottleneck.easiest;
    const char *type = type_of(scene, tightest(scene));
    if (has_whole_cards(scene, tightest(scene)) && has_whole_cards(scene, other) && is_plain_name(type) &&
        other->gpu_type != tightest(scene)->gpu_type)
        add_line(propose(scene, "let the jobs that ask for %s take any type of GPU", type),
                 "Jobs=ALL GPUType=%s SetGPUType=ANY", type);
}
