/* Remedies that change the order of the queue. */
#include "analysis/advice/remedies.h"

#include "base/duration.h"
#include "base/words.h"

#include <math.h>

enum {
    USUAL_WEIGHT = 1000,
    HEAVIEST_WEIGHT = 1000000000, /* the sum must fit in 32 bits */
    MOST_TIERS_TRIED = 4
};

/* Of the weights that order the jobs of one partition. */
static double top_weight(const Scene *scene)
{
    const PriorityRules *rules = &scene->cluster->priority;
    double top =
        MAX(MAX(rules->age, rules->fair_share), MAX(MAX(rules->size, rules->qos), rules->association));
    return top > 0 ? top : USUAL_WEIGHT;
}

static void set_weight(const Scene *scene, Proposal *proposal, const char *factor, double weight)
{
    if (!cluster_baseline(scene->cluster)->priority.multifactor)
        add_line(proposal, "PriorityType=priority/multifactor");
    add_line(proposal, "PriorityWeight%s%ld", factor, lround(MIN(weight, HEAVIEST_WEIGHT)));
    if (is_one_of(factor, "Age=|Fairshare="))
        need_slurmdbd(scene, proposal);
}

static gboolean has_fair_share(const Scene *scene)
{
    return scene->cluster->priority.multifactor && scene->cluster->priority.fair_share > 0;
}

void weigh_fair_share(const Scene *scene)
{
    const char *title = has_fair_share(scene) ? "give fair-share more weight" : "turn fair-share on";
    set_weight(scene, propose(scene, "%s", title), "Fairshare=", 10 * top_weight(scene));
}

void change_half_life(const Scene *scene)
{
    static const gint64 days[] = {1, 14};
    gint64 now_s = scene->cluster->priority.half_life_s;
    for (gsize i = 0; i < G_N_ELEMENTS(days) && has_fair_share(scene); i++)
        if (days[i] * DAY_S != now_s)
            add_line(propose(scene, now_s == 0 || days[i] * DAY_S < now_s ? "let fair-share forget sooner"
                                                                          : "let fair-share remember longer"),
                     "PriorityDecayHalfLife=%" G_GINT64_FORMAT "-0", days[i]);
}

/* The CPUs that a partition's GPU nodes have for each GPU; 0 if it has none, or bills them already. */
static gint64 price_of_gpu(const GpusimCluster *cluster, const Partition *partition)
{
    gint64 cpus = 0;
    gint64 gpus = 0;
    for (guint i = 0; i < partition->billing->len; i++)
        if (g_str_has_prefix(g_array_index(partition->billing, TresAmount, i).tres, "gres/gpu"))
            return 0;
    BITSET_FOREACH (node, partition->nodes, cluster->node_count) {
        cpus += cluster->nodes[node].gpus > 0 ? cluster->nodes[node].cpus : 0;
        gpus += cluster->nodes[node].gpus;
    }
    return gpus > 0 ? MAX(1, cpus / gpus) : 0;
}

void bill_gpus(const Scene *scene)
{
    Proposal *proposal = NULL;
    if (!has_fair_share(scene) || scene->cluster->takes_any_partition)
        return;
    for (guint i = 0; i < scene->profile->partition_count; i++) {
        const Partition *partition = &scene->cluster->partitions[i];
        gint64 price = price_of_gpu(scene->cluster, partition);
        if (price == 0 || !scene->profile->partitions[i].has_gpu_jobs)
            continue;
        if (proposal == NULL)
            proposal = propose(scene, "bill a GPU as its share of a node's CPUs");
        g_autoptr(GPtrArray) words = partition_words(scene, i);
        const char *others = "CPU=1";
        for (guint key = 0; key < words->len; key += 2)
            others = same_word(words->pdata[key], "TRESBillingWeights") ? words->pdata[key + 1] : others;
        add_line(proposal, "PartitionName=%s TRESBillingWeights=%s,GRES/gpu=%" G_GINT64_FORMAT,
                 partition->name, others, price);
    }
    if (proposal != NULL)
        need_tracked(scene, proposal, "gres/gpu");
}

/* Size over time is a small fraction, so it takes a far larger weight to count. */
void weigh_size(const Scene *scene)
{
    const PriorityRules *rules = &scene->cluster->priority;
    const char *flags = setting(scene, "PriorityFlags");
    if (rules->flags & (PRIORITY_FAVOR_SMALL | PRIORITY_SMALL_RELATIVE_TO_TIME))
        return;
    Proposal *small = propose(scene, "favour small jobs");
    set_weight(scene, small, "JobSize=", rules->size > 0 ? rules->size : top_weight(scene));
    add_line(small, "PriorityFavorSmall=YES");

    Proposal *brief = propose(scene, "favour jobs with short time limits");
    set_weight(scene, brief, "JobSize=", 1000 * top_weight(scene));
    add_line(brief, "PriorityFlags=%s%sSMALL_RELATIVE_TO_TIME", flags, *flags != '\0' ? "," : "");

    if (rules->multifactor && rules->size > 0)
        set_weight(scene, propose(scene, "stop favouring large jobs"), "JobSize=", 0);
}

void weigh_age(const Scene *scene)
{
    if (scene->cluster->priority.multifactor)
        set_weight(scene, propose(scene, "give age more weight"), "Age=", 10 * top_weight(scene));
}

void weigh_gpus(const Scene *scene)
{
    if (scene->cluster->priority.tres->len > 0)
        return;
    Proposal *proposal = propose(scene, "favour jobs that ask for GPUs");
    set_weight(scene, proposal, "TRES=GRES/gpu=", 100 * top_weight(scene));
    need_slurmdbd(scene, proposal);
    need_tracked(scene, proposal, "gres/gpu");
}

void weigh_rank_less(const Scene *scene)
{
    const PriorityRules *rules = &scene->cluster->priority;
    if (rules->multifactor && rules->qos > 0 && scene->cluster->accounting.qos->len > 1)
        set_weight(scene, propose(scene, "give the QOS less weight"), "QOS=", rules->qos / 10);
    if (rules->multifactor && rules->partition > 0 && scene->cluster->partition_count > 1)
        set_weight(scene, propose(scene, "give the partition less weight"),
                   "Partition=", rules->partition / 10);
}

static int compare_waits(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(const PartitionUse *const *)b)->waited_s, (*(const PartitionUse *const *)a)->waited_s);
}

void change_tiers(const Scene *scene)
{
    g_autoptr(GPtrArray) outranked = g_ptr_array_new();
    if (!may_change_tiers(scene))
        return;
    for (guint i = 0; i < scene->profile->partition_count; i++)
        if (scene->profile->partitions[i].waited_s > 0 &&
            top_rival_tier(scene, i) >= scene->cluster->partitions[i].tier)
            g_ptr_array_add(outranked, &scene->profile->partitions[i]);
    g_ptr_array_sort(outranked, compare_waits);
    for (guint i = 0; i < MIN(outranked->len, MOST_TIERS_TRIED); i++) {
        guint index = (guint)((const PartitionUse *)outranked->pdata[i] - scene->profile->partitions);
        const char *name = scene->cluster->partitions[index].name;
        add_line(propose(scene, "put the partition %s before those that share its nodes", name),
                 "PartitionName=%s PriorityTier=%" G_GINT64_FORMAT, name, top_rival_tier(scene, index) + 1);
    }
}
