#include "whatif/declared.h"

#include "whatif/change.h"
#include "whatif/mig.h"
#include "whatif/moves.h"
#include "whatif/places.h"
#include "whatif/selection.h"
#include "whatif/site-gpus.h"
#include "whatif/speed.h"

enum {
    JOBS_PER_MPS_GPU = 4 /* mps are percentages, so their count does not tell */
};

static gboolean has_same_gpus(const Node *a, const Node *b)
{
    gboolean same = strcmp(a->name, b->name) == 0 && a->group_count == b->group_count &&
                    a->shards == b->shards && a->mps == b->mps;
    for (guint i = 0; same && i < a->group_count; i++)
        same = a->groups[i].type == b->groups[i].type;
    return same;
}

/* Whether the same partitions have the same nodes with the same types of GPU. */
static gboolean offers_same_gpus(const GpusimCluster *a, const GpusimCluster *b)
{
    gboolean same = a->node_count == b->node_count && a->partition_count == b->partition_count &&
                    a->default_partition == b->default_partition &&
                    names_count(a->gpu_types) == names_count(b->gpu_types);
    for (Name type = 1; same && type < names_count(a->gpu_types); type++)
        same = strcmp(names_text(a->gpu_types, type), names_text(b->gpu_types, type)) == 0;
    for (guint i = 0; same && i < a->node_count; i++)
        same = has_same_gpus(&a->nodes[i], &b->nodes[i]);
    for (guint i = 0; same && i < a->partition_count; i++)
        same = strcmp(a->partitions[i].name, b->partitions[i].name) == 0 &&
               memcmp(a->partitions[i].nodes, b->partitions[i].nodes,
                      bitset_words(a->node_count) * sizeof(Bitset)) == 0;
    return same;
}

gboolean may_have_new_devices(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    gboolean has_instances = FALSE;
    gboolean has_parts = FALSE;
    for (Name type = 1; type < names_count(cluster->gpu_types); type++)
        has_instances |= is_mig_type(names_text(cluster->gpu_types, type));
    for (guint i = 0; i < cluster->node_count; i++)
        has_parts |= cluster->nodes[i].shards + cluster->nodes[i].mps > 0;
    if (!offers_same_gpus(cluster, cluster_site(cluster)))
        return has_instances || has_parts || knows_gpu_memory(trace);
    return has_instances && any_job_outgrows_instances(cluster, trace);
}

void reserve_new_instances(GpusimCluster *cluster)
{
    for (Node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++)
        for (guint i = 0; i < node->group_count; i++) {
            const char *type = names_text(cluster->gpu_types, node->groups[i].type);
            node->groups[i].by_name |=
                is_mig_type(type) && cluster_find_gpu_type(cluster_site(cluster), type) == 0;
        }
}

static const Node *node_named(const GpusimCluster *cluster, const char *name)
{
    int index = cluster_find_node(cluster, name);
    return index >= 0 ? &cluster->nodes[index] : NULL;
}

/* The whole cards that a node had on the site, if a change has given it this type in their place. */
static const GpuGroup *cards_replaced(const GpusimCluster *site, const Node *before, const char *type)
{
    Name known = cluster_find_gpu_type(site, type);
    if (before == NULL || (known != 0 && node_count_gpus(before, known) > 0))
        return NULL;
    for (guint i = 0; i < before->group_count; i++)
        if (!is_mig_type(names_text(site->gpu_types, before->groups[i].type)))
            return &before->groups[i];
    return NULL;
}

static void add_instances(WhatIf *what_if, const GpusimCluster *cluster, const Node *node,
                          const GpuGroup *group)
{
    const GpusimCluster *site = cluster_site(cluster);
    const char *type = names_text(cluster->gpu_types, group->type);
    const Node *before = node_named(site, node->name);
    const GpuGroup *cards = cards_replaced(site, before, type);
    gboolean is_guess = TRUE;
    gint64 card_mb = cards != NULL ? card_memory_mb(site, before, cards, &is_guess) : 0;
    Instances instance = {0};
    if (mig_identify(type, card_model_of(cluster, node, group), is_guess ? 0 : card_mb, &instance))
        what_if_add_piece(what_if, (Piece){group->type,
                                           cards != NULL ? names_text(site->gpu_types, cards->type) : NULL,
                                           instance.share, instance.speeds});
}

static gboolean move_all(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GError **error)
{
    g_autoptr(GArray) jobs = select_jobs(schedule, what_if, error);
    return jobs != NULL && move_jobs(schedule, what_if, seed, jobs, error);
}

/* Slows the jobs that a line has told to ask for a type of instance. Returns whether there are any. */
static gboolean slow_on_named_instances(GpusimSchedule *schedule, const WhatIf *what_if)
{
    gboolean any = FALSE;
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        const Request *request = trace_request(schedule->trace, trace_job(schedule->trace, i));
        Name type =
            cluster_find_gpu_type(schedule->cluster, trace_text(schedule->trace, request->gpus[0].type));
        const Piece *piece = what_if_find_piece(what_if, type);
        if (piece == NULL || (schedule->variant->paces[i].site_types & type_bit(type)))
            continue;
        Subject subject = subject_of(schedule->cluster, schedule->variant, i);
        slow_on_instance(&subject, what_if, piece);
        subject_keep(&subject);
        any = TRUE;
    }
    return any;
}

static gboolean use_instances(GpusimSchedule *schedule, guint32 seed, GError **error)
{
    const GpusimCluster *cluster = schedule->cluster;
    g_autoptr(WhatIf) what_if = what_if_new(WHAT_IF_MIG, "Gres= with MIG types", "");
    for (const Node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++)
        for (guint i = 0; i < node->group_count; i++)
            if (node->groups[i].divided_by == 0)
                add_instances(what_if, cluster, node, &node->groups[i]);
    return what_if->pieces->len == 0 || slow_on_named_instances(schedule, what_if) ||
           move_all(schedule, what_if, seed, error);
}

static gint32 most_parts(const GpusimCluster *cluster, gboolean mps)
{
    gint32 most = 0;
    for (guint i = 0; i < cluster->node_count; i++)
        most = MAX(most, mps ? cluster->nodes[i].mps : cluster->nodes[i].shards);
    return most;
}

/* The site, unless its files lack the shards or mps that jobs really had: then the baseline's lines supply
 * them. */
static const GpusimCluster *site_of_parts(const GpusimSchedule *schedule, gboolean mps)
{
    const GpusimCluster *site = cluster_site(schedule->cluster);
    const GPtrArray *requests = schedule->original->requests;
    gboolean any_had = FALSE;
    for (guint i = 0; i < requests->len; i++) {
        const Request *request = g_ptr_array_index(requests, i);
        any_had |= request->shards.count > 0 && ((request->flags & REQUEST_MPS) != 0) == mps;
    }
    return any_had && most_parts(site, mps) == 0 ? cluster_baseline(schedule->cluster) : site;
}

/* The line that would have given shards or mps to the nodes that have none on the site. */
static WhatIf *line_for_new_parts(const GpusimSchedule *schedule, WhatIfKind kind)
{
    const GpusimCluster *cluster = schedule->cluster;
    const GpusimCluster *site = site_of_parts(schedule, kind == WHAT_IF_MPS);
    WhatIf *what_if = what_if_new(kind, kind == WHAT_IF_MPS ? "Gres= with mps" : "Gres= with shard", "");
    what_if->only_on = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->node_count; i++) {
        const Node *node = &cluster->nodes[i];
        const Node *before = node_named(site, node->name);
        gint32 parts = kind == WHAT_IF_MPS ? node->mps : node->shards;
        if (parts < 2 || (before != NULL && before->shards + before->mps > 0))
            continue;
        for (const GpuGroup *group = node->groups; group < node->groups + node->group_count; group++) {
            if (group->divided_by != 0)
                continue;
            bitset_add(what_if->only_on, i);
            what_if->per_gpu =
                MAX(what_if->per_gpu, kind == WHAT_IF_MPS ? MIN(parts, JOBS_PER_MPS_GPU) : parts);
            what_if_add_piece(what_if,
                              (Piece){group->type, names_text(cluster->gpu_types, group->type), 1, NULL});
        }
    }
    return what_if;
}

/* A job that was recorded on shards has paid for as many neighbours as a GPU then held. Where GPUs now have
 * more shards, it is slowed by the further ones. */
static void crowd_recorded_shards(GpusimSchedule *schedule)
{
    const GpusimCluster *cluster = schedule->cluster;
    gint32 before[2];
    gint32 now[2];
    for (int mps = 0; mps < 2; mps++) {
        before[mps] = most_parts(site_of_parts(schedule, mps), mps);
        now[mps] = most_parts(cluster, mps);
    }
    for (guint32 i = 0; i < schedule->trace->jobs->len && (now[0] > before[0] || now[1] > before[1]); i++) {
        Subject subject = subject_of(cluster, schedule->variant, i);
        Request *request = &subject.request;
        int mps = (request->flags & REQUEST_MPS) != 0;
        if (request->shards.count == 0 || request->gpus[0].count > 0 ||
            (request->flags & REQUEST_TIME_SLICED) || before[mps] == 0 || now[mps] <= before[mps])
            continue;
        request->flags |= REQUEST_TIME_SLICED;
        subject.pace.gpu_share = 1.0 / MAX(1, before[mps] / request->shards.count);
        subject.pace.stretch *= (double)now[mps] / before[mps];
        subject_keep(&subject);
    }
}

static gboolean lines_give_parts(const GpusimCluster *cluster)
{
    for (guint i = 0; cluster->what_ifs != NULL && i < cluster->what_ifs->len; i++)
        if (changes_give_parts(((const WhatIf *)g_ptr_array_index(cluster->what_ifs, i))->changes))
            return TRUE;
    return FALSE;
}

gboolean use_declared_devices(GpusimSchedule *schedule, guint32 seed, GError **error)
{
    crowd_recorded_shards(schedule);
    if (!use_instances(schedule, seed, error))
        return FALSE;
    for (int mps = 0; mps < 2 && !lines_give_parts(schedule->cluster); mps++) {
        g_autoptr(WhatIf) what_if = line_for_new_parts(schedule, mps ? WHAT_IF_MPS : WHAT_IF_SHARD);
        if (what_if->pieces->len > 0 && !move_all(schedule, what_if, seed, error))
            return FALSE;
    }
    return TRUE;
}
