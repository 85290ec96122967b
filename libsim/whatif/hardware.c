/* What a line does to the cluster: GPUs that are split, shared or faster, and nodes that come or go. */
#include "whatif/what-if.h"

#include "base/hostlist.h"
#include "base/words.h"
#include "whatif/line.h"
#include "whatif/mig.h"
#include "whatif/nodes.h"
#include "whatif/term.h"

enum {
    MOST_WHAT_IFS = 1000,
    MPS_PER_GPU = 100,
    LARGEST_CARD_MB = 480 * 1024,
};

/* The GPUs that a line names: all on some nodes, or those of one type there. */
typedef struct {
    Bitset *nodes;
    Name type;
} Target;

static void target_clear(Target *target)
{
    g_free(target->nodes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

static gboolean is_target(const Target *target, const GpuGroup *group)
{
    return target->type == 0 || group->type == target->type;
}

static gboolean no_such_node(const GpusimCluster *cluster, const char *name, GError **error)
{
    Suggestion suggestion = {.typed = name};
    for (Name type = 1; type < names_count(cluster->gpu_types); type++)
        suggestion_consider(&suggestion, names_text(cluster->gpu_types, type));
    for (guint i = 0; i < cluster->partition_count; i++)
        suggestion_consider(&suggestion, cluster->partitions[i].name);
    for (guint i = 0; i < cluster->node_count; i++)
        suggestion_consider(&suggestion, cluster->nodes[i].name);
    g_autofree char *hint = suggestion_or(&suggestion, "; gpusim inspect lists them");
    return fail(error, "there is no node, GPU type or partition %.60s%s", name, hint);
}

/* A host list, in which a name may also be ALL or a partition; or one type of GPU. */
static gboolean find_target(const GpusimCluster *cluster, const char *text, Target *target, GError **error)
{
    target->nodes = bitset_new(cluster->node_count);
    target->type = cluster_find_node(cluster, text) < 0 ? cluster_find_gpu_type(cluster, text) : 0;
    for (guint node = 0; node < cluster->node_count && target->type != 0; node++)
        if (node_count_gpus(&cluster->nodes[node], target->type) > 0)
            bitset_add(target->nodes, node);
    if (target->type != 0)
        return TRUE;

    g_autoptr(GPtrArray) names = hostlist_expand(text, error);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        int node = cluster_find_node(cluster, name);
        int partition = node < 0 ? cluster_find_partition(cluster, name) : -1;
        if (node >= 0)
            bitset_add(target->nodes, (guint)node);
        else if (partition < 0 && !same_word(name, "ALL"))
            return no_such_node(cluster, name, error);
        for (guint each = 0; node < 0 && each < cluster->node_count; each++)
            if (partition < 0 || bitset_has(cluster->partitions[partition].nodes, each))
                bitset_add(target->nodes, each);
    }
    return names != NULL;
}

/* Returns how many groups there are. */
static guint state_gpus(GpusimCluster *cluster, const Target *target, double speed, gint64 mem_mb)
{
    guint count = 0;
    BITSET_FOREACH (index, target->nodes, cluster->node_count) {
        Node *node = &cluster->nodes[index];
        for (guint g = 0; g < node->group_count; g++) {
            GpuGroup *group = &node->groups[g];
            if (!is_target(target, group))
                continue;
            group->speed = speed > 0 ? speed : group->speed;
            if (mem_mb > 0 && !is_mig_type(names_text(cluster->gpu_types, group->type)))
                group->mem_mb = mem_mb;
            count++;
        }
    }
    return count;
}

static gboolean fit_layout(GpusimCluster *cluster, const Node *node, const GpuGroup *cards, GArray *layout,
                           GError **error)
{
    const CardModel *model = card_model_of(cluster, node, cards);
    gboolean is_guess = FALSE;
    gint64 known_mb = card_memory_mb(cluster, node, cards, &is_guess);
    gint64 mem_mb = is_guess ? 0 : known_mb;
    if (!mig_fit_layout(layout, model, &mem_mb, error)) {
        g_prefix_error(error, "node %s: ", node->name);
        return FALSE;
    }
    const char *type = names_text(cluster->gpu_types, cards->type);
    if (is_guess || model == NULL)
        warn_as(
            cluster->warnings, GPUSIM_KIND_GUESS,
            "The GPUs%s%s are taken to have MIG and %" G_GINT64_FORMAT " GB each, as the layout implies.%s",
            *type != '\0' ? " of type " : "", type, mem_mb / 1024,
            model == NULL ? " Their model is not known, so check the layout with nvidia-smi mig -lgip." : "");
    return TRUE;
}

/* Appends to `groups` the instances that some cards become. */
static void split_cards(GpusimCluster *cluster, WhatIf *what_if, GpuGroup cards, const GArray *layout,
                        GArray *groups)
{
    const char *card = names_text(cluster->gpu_types, cards.type);
    for (guint i = 0; i < layout->len; i++) {
        const Instances *instances = &g_array_index(layout, Instances, i);
        g_autofree char *name = g_strdup_printf("%s%s%dg.%dgb", card, *card != '\0' ? "_" : "",
                                                instances->compute, instances->gb);
        Name known = cluster_find_gpu_type(cluster, name);
        GpuGroup group = {
            .type = known != 0 ? known : names_intern(cluster->gpu_types, name),
            .count = cards.count * instances->count,
            .speed = cards.speed,
            .mem_mb = (gint64)instances->gb * 1024,
            .divided_by = what_if->number,
            .by_name = TRUE,
        };
        g_array_append_val(groups, group);
        what_if_add_piece(what_if, (Piece){group.type, card, instances->share, instances->speeds});
    }
}

/* The instances come after the cards that stay whole. */
static gboolean split_node(GpusimCluster *cluster, WhatIf *what_if, const Target *target, Node *node,
                           GArray *layout, GError **error)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    gint64 left = what_if->cards > 0 ? what_if->cards : node->gpus;
    for (guint i = 0; i < node->group_count; i++) {
        GpuGroup whole = node->groups[i];
        GpuGroup cards = whole;
        gboolean splits =
            is_target(target, &whole) && !is_mig_type(names_text(cluster->gpu_types, whole.type));
        cards.count = splits ? (gint32)MIN(whole.count, left) : 0;
        whole.count -= cards.count;
        left -= cards.count;
        if (whole.count > 0)
            g_array_append_val(groups, whole);
        if (cards.count > 0 && !fit_layout(cluster, node, &cards, layout, error))
            return FALSE;
        if (cards.count > 0)
            split_cards(cluster, what_if, cards, layout, instances);
    }
    if (instances->len == 0)
        return TRUE;
    if (what_if->cards > 0 && left > 0)
        return fail(error, "Cards=%" G_GINT64_FORMAT ", but node %s has only %" G_GINT64_FORMAT " to split",
                    what_if->cards, node->name, what_if->cards - left);
    if (node->shards > 0 || node->mps > 0)
        return fail(error, "node %s has shards or mps, and cannot have MIG too; choose other nodes",
                    node->name);

    g_array_append_vals(groups, instances->data, instances->len);
    g_clear_pointer(&node->gpu_sockets, g_free);
    g_free(node->groups);
    node->group_count = groups->len;
    node->groups = (GpuGroup *)g_array_free(g_steal_pointer(&groups), FALSE);
    node->gpus = node_count_gpus(node, 0);
    return node->gpus <= MAX_NODE_GPUS ||
           fail(error, "node %s would have more than %d GPUs", node->name, MAX_NODE_GPUS);
}

static gboolean split(GpusimCluster *cluster, WhatIf *what_if, const Target *target, GError **error)
{
    g_autoptr(GArray) layout = mig_parse_layout(what_if->layout, error);
    if (layout == NULL)
        return FALSE;
    BITSET_FOREACH (node, target->nodes, cluster->node_count)
        if (!split_node(cluster, what_if, target, &cluster->nodes[node], layout, error))
            return FALSE;
    return what_if->pieces->len > 0 || fail(error,
                                            "%.60s has no whole GPU left to split; a NodeName line with "
                                            "Gres= before this one can put the cards back",
                                            what_if->subject);
}

/* As with Gres=, all the GPUs of a node get shards. Jobs go only to those that the line names. */
static gboolean share(GpusimCluster *cluster, WhatIf *what_if, const Target *target, GError **error)
{
    BITSET_FOREACH (index, target->nodes, cluster->node_count) {
        Node *node = &cluster->nodes[index];
        for (guint g = 0; g < node->group_count; g++) {
            GpuGroup *group = &node->groups[g];
            if (group->divided_by != 0)
                return fail(error, "an earlier line splits or shares the GPUs of node %s; choose other nodes",
                            node->name);
            if (!is_target(target, group))
                continue;
            group->divided_by = what_if->number;
            what_if_add_piece(what_if,
                              (Piece){group->type, names_text(cluster->gpu_types, group->type), 1, NULL});
        }
        g_clear_pointer(&node->gpu_parts, g_free);
        node->shards = node->gpus > 0 && what_if->kind == WHAT_IF_SHARD ? (gint32)what_if->per_gpu : 0;
        node->mps = node->gpus > 0 && what_if->kind == WHAT_IF_MPS ? MPS_PER_GPU : 0;
    }
    return TRUE;
}

static gboolean change_gpus(GpusimCluster *cluster, WhatIf *what_if, GError **error)
{
    g_auto(Target) target = {0};
    if (!find_target(cluster, what_if->subject, &target, error))
        return FALSE;
    if (state_gpus(cluster, &target, what_if->kind == WHAT_IF_GPUS ? what_if->speeds[0] : 0,
                   what_if->mem_mb) == 0)
        return fail(error, "%.60s has no GPUs", what_if->subject);
    if (what_if->kind == WHAT_IF_GPUS)
        return TRUE;
    return (what_if->kind == WHAT_IF_MIG ? split : share)(cluster, what_if, &target, error);
}

/* The node that the new ones are copies of, as far as the line does not describe them. */
static gboolean find_original(GpusimCluster *cluster, const WhatIf *what_if, guint *original, GError **error)
{
    if (what_if->like == NULL) {
        *original = find_most_similar_node(cluster, &what_if->node);
        return TRUE;
    }
    g_auto(Target) like = {0};
    if (!find_target(cluster, what_if->like, &like, error))
        return FALSE;
    *original = bitset_next(like.nodes, cluster->node_count, 0);
    if (*original == cluster->node_count)
        return fail(error, "Like=%.60s names no node", what_if->like);
    if (bitset_count(like.nodes, cluster->node_count) > 1)
        warn_as(cluster->warnings, GPUSIM_KIND_DETAIL, "The nodes added like %.60s are copies of %s.",
                what_if->like, cluster->nodes[*original].name);
    return TRUE;
}

static gboolean add_nodes(GpusimCluster *cluster, const WhatIf *what_if, GError **error)
{
    guint original = 0;
    if (!find_original(cluster, what_if, &original, error))
        return FALSE;
    if (cluster->node_count + what_if->nodes > MAX_NODES)
        return fail(error, "the cluster would have more than %d nodes", MAX_NODES);
    if (what_if->mem_mb > LARGEST_CARD_MB)
        return fail(error, "Memory= is that of one GPU; RealMemory= gives a node's");
    const char *model = what_if->like == NULL ? cluster->nodes[original].name : NULL;
    g_auto(Target) added = {add_nodes_like(cluster, original, (guint)what_if->nodes), 0};
    if (!equip_nodes(cluster, added.nodes, &what_if->node, model, error))
        return FALSE;
    state_gpus(cluster, &added, what_if->speeds[0], what_if->mem_mb);
    return TRUE;
}

static gboolean take_nodes_away(GpusimCluster *cluster, const WhatIf *what_if, GError **error)
{
    g_auto(Target) target = {0};
    if (!find_target(cluster, what_if->subject, &target, error))
        return FALSE;
    if (bitset_count(target.nodes, cluster->node_count) == cluster->node_count)
        return fail(error, "no node would be left");
    remove_nodes(cluster, target.nodes);
    return TRUE;
}

static gboolean change_hardware(GpusimCluster *cluster, WhatIf *what_if, GError **error)
{
    if (what_if->kind & (WHAT_IF_DIVIDES | WHAT_IF_GPUS))
        return change_gpus(cluster, what_if, error);
    if (what_if->kind == WHAT_IF_ADD_NODES)
        return add_nodes(cluster, what_if, error);
    if (what_if->kind == WHAT_IF_REMOVE_NODES)
        return take_nodes_away(cluster, what_if, error);
    if (what_if->kind == WHAT_IF_SHARING_SPEED)
        cluster->sharing = what_if->sharing;
    if (what_if->kind == WHAT_IF_OTHER_TYPE_SPEED)
        cluster->other_type_speed = what_if->speeds[0];
    return TRUE;
}

gboolean what_if_add(GpusimCluster *cluster, const char *line, const char *place, GError **error)
{
    if (cluster->what_ifs == NULL)
        cluster->what_ifs = g_ptr_array_new_with_free_func((GDestroyNotify)what_if_free);
    if (cluster->what_ifs->len == MOST_WHAT_IFS)
        return fail(error, "%s: there are more than %d what-if lines; a test takes lists and patterns", place,
                    MOST_WHAT_IFS);
    WhatIf *what_if = what_if_parse(line, place, cluster, error);
    if (what_if != NULL) {
        g_ptr_array_add(cluster->what_ifs, what_if);
        what_if->number = cluster->what_ifs->len;
    }
    if (what_if != NULL && change_hardware(cluster, what_if, error))
        return TRUE;
    g_prefix_error(error, "%s: ", place);
    return FALSE;
}
