/* The table of remedies, and what they share. */
#include "analysis/advice/remedies.h"

#include "base/words.h"
#include "config/writing/statements.h"

/* The shares from which a loss is worth a trial, and from which it is a fault. */
#define LEAST_SHARE 0.01
#define SHARE_OF_FAULT 0.1

enum {
    NO_ROOM = 1 << LOSS_NO_ROOM,
    BLOCKED = 1 << LOSS_BLOCKED,
    AT_LIMIT = 1 << LOSS_AT_LIMIT,
    STRANDED = 1 << LOSS_STRANDED,
    FLOOD = 1 << LOSS_FLOOD,
    ORDER = NO_ROOM | BLOCKED
};

static const Remedy remedies[] = {
    {start_backfilling, BLOCKED, .is_basic = TRUE},
    {change_policy, BLOCKED, .cures = BLOCKED},
    {keep_room_for_gpus, STRANDED, .cures = STRANDED},
    {weigh_fair_share, ORDER | FLOOD, .cures = FLOOD},
    {cap_users, ORDER | FLOOD, .cures = FLOOD},
    {raise_caps, AT_LIMIT, .cures = AT_LIMIT},
    {cap_gpu_types, BLOCKED, .cures = BLOCKED},
    {part_slices, BLOCKED, .cures = BLOCKED},
    {shorten_default_times, BLOCKED, .cures = BLOCKED},
    {look_oftener, BLOCKED, .cures = BLOCKED},
    {look_further, BLOCKED, .cures = BLOCKED},
    {change_tiers, ORDER | STRANDED, .cures = STRANDED},
    {weigh_nodes, NO_ROOM | STRANDED, .cures = STRANDED},
    {weigh_gpus, STRANDED, .cures = STRANDED},
    {plan_less, .losses = BLOCKED},
    {pack_or_spread, .losses = NO_ROOM | STRANDED},
    {weigh_size, .losses = ORDER},
    {weigh_age, .losses = ORDER},
    {weigh_rank_less, .losses = ORDER},
    {change_half_life, .losses = ORDER},
    {bill_gpus, .losses = ORDER},
    {ration_backfill, .losses = BLOCKED},
    {plan_further, .losses = ORDER},
};

static const Remedy beyond_settings[] = {
    {.propose = take_any_type},
    {.propose = share_cards},
    {.propose = split_cards},
    {.propose = add_nodes},
};

void proposal_free(gpointer data)
{
    Proposal *proposal = data;
    g_free(proposal->title);
    g_ptr_array_unref(proposal->lines);
    g_free(proposal);
}

static double share_of(guint losses, const double shares[LOSS_COUNT])
{
    double share = 0;
    for (Loss loss = 0; loss < LOSS_COUNT; loss++)
        share = losses >> loss & 1 ? MAX(share, shares[loss]) : share;
    return share;
}

static int compare_proposals(gconstpointer a, gconstpointer b, gpointer shares)
{
    return COMPARE(share_of((*(const Proposal *const *)b)->remedy->losses, shares),
                   share_of((*(const Proposal *const *)a)->remedy->losses, shares));
}

GPtrArray *propose_all(const GpusimCluster *cluster, const Profile *profile, const char *policy_spec,
                       const double shares[LOSS_COUNT])
{
    g_autofree char *policy = g_strndup(policy_spec, strcspn(policy_spec, ":"));
    GPtrArray *proposals = g_ptr_array_new_with_free_func(proposal_free);
    for (const Remedy *remedy = remedies; remedy < remedies + G_N_ELEMENTS(remedies); remedy++) {
        ProposalKind kind = remedy->is_basic                                    ? BASIC
                            : share_of(remedy->cures, shares) >= SHARE_OF_FAULT ? CURE
                                                                                : TUNING;
        if (share_of(remedy->losses, shares) >= LEAST_SHARE)
            remedy->propose(&(Scene){cluster, profile, policy, remedy, kind, proposals});
    }
    g_ptr_array_sort_with_data(proposals, compare_proposals, (gpointer)shares);
    return proposals;
}

GPtrArray *propose_hardware(const GpusimCluster *cluster, const Profile *profile)
{
    GPtrArray *proposals = g_ptr_array_new_with_free_func(proposal_free);
    for (gsize i = 0; i < G_N_ELEMENTS(beyond_settings) && profile->bottleneck.tightest != NULL; i++)
        beyond_settings[i].propose(&(Scene){cluster, profile, "", &beyond_settings[i], HARDWARE, proposals});
    return proposals;
}

Proposal *propose(const Scene *scene, const char *title, ...)
{
    const GPtrArray *all = scene->proposals;
    const Proposal *last = all->len > 0 ? g_ptr_array_index(all, all->len - 1) : NULL;
    Proposal *proposal = g_new0(Proposal, 1);
    va_list arguments;
    va_start(arguments, title);
    proposal->title = g_strdup_vprintf(title, arguments);
    va_end(arguments);
    proposal->idea = title;
    proposal->remedy = scene->remedy;
    proposal->kind = scene->kind;
    proposal->variant = last != NULL && last->remedy == scene->remedy ? last->variant + 1 : 0;
    proposal->lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(scene->proposals, proposal);
    return proposal;
}

void add_line(Proposal *proposal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(proposal->lines, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const char *setting(const Scene *scene, const char *key)
{
    return cluster_setting(scene->cluster, key);
}

GPtrArray *partition_words(const Scene *scene, guint index)
{
    g_autoptr(GPtrArray) statements = statements_new();
    state_partitions(scene->cluster, scene->cluster->settings, statements);
    return index < statements->len ? g_ptr_array_ref(((Statement *)statements->pdata[index])->words)
                                   : g_ptr_array_new();
}

gint64 top_rival_tier(const Scene *scene, guint index)
{
    const GpusimCluster *cluster = scene->cluster;
    gint64 top = -1;
    for (guint i = 0; i < cluster->partition_count; i++)
        if (i != index && bitset_overlaps(cluster->partitions[i].nodes, cluster->partitions[index].nodes,
                                          cluster->node_count))
            top = MAX(top, cluster->partitions[i].tier);
    return top;
}

gboolean may_change_tiers(const Scene *scene)
{
    return scene->cluster->preemption.type != PREEMPT_BY_PARTITION;
}

gboolean is_prerequisite(const char *line)
{
    return g_str_has_prefix(line, "AccountingStorage");
}

void need_slurmdbd(const Scene *scene, Proposal *proposal)
{
    const GpusimCluster *today = cluster_baseline(scene->cluster);
    const char *storage = cluster_setting(today, "AccountingStorageType");
    if (*storage != '\0' ? !same_word(storage, "accounting_storage/slurmdbd") : today->from_slurm_conf)
        add_line(proposal, "AccountingStorageType=accounting_storage/slurmdbd");
}

/* The line replaces that of an earlier step, so it keeps what that one added. */
void need_tracked(const Scene *scene, Proposal *proposal, const char *tres)
{
    const char *tracked = cluster_baseline(scene->cluster)->accounting.tracked_tres;
    g_autoptr(GString) list = g_string_new(setting(scene, "AccountingStorageTRES"));
    g_auto(GStrv) names = g_strsplit(tres, ",", -1);
    gboolean is_needed = FALSE;
    for (char **name = names; tracked != NULL && *name != NULL; name++) {
        if (word_index(tracked, ',', *name) >= 0)
            continue;
        is_needed = TRUE;
        if (word_index(list->str, ',', *name) < 0)
            g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", *name);
    }
    if (is_needed)
        add_line(proposal, "AccountingStorageTRES=%s", list->str);
}

void need_limits(const Scene *scene, Proposal *proposal, const char *tres)
{
    const GpusimCluster *today = cluster_baseline(scene->cluster);
    const char *enforced = cluster_setting(today, "AccountingStorageEnforce");
    gboolean has_others = *enforced != '\0' && !is_one_of(enforced, "0|none");
    need_slurmdbd(scene, proposal);
    need_tracked(scene, proposal, tres);
    if (!today->accounting.enforces_limits)
        add_line(proposal, "AccountingStorageEnforce=%s%slimits", has_others ? enforced : "",
                 has_others ? "," : "");
}

gboolean is_plain_name(const char *name)
{
    return g_regex_match_simple("^\\w[\\w.@+-]*\\z", name, G_REGEX_RAW, 0);
}
