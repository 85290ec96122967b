#include "engine/tryout/refusals.h"

#include "base/quantity.h"
#include "base/words.h"
#include "traces/tried/options.h"

enum {
    DEFAULT_ARRAY_SIZE = 1001
};

/* The reasons of admission for which Slurm accepts a job unless EnforcePartLimits is set. */
static const struct {
    const char *pattern, *pending_reason;
} partition_limits[] = {
    {"has MaxTime=", "PartitionTimeLimit"},   {"has M(ax|in)Nodes=", "PartitionNodeLimit"},
    {"has MaxMemPerNode=", "MaxMemPerLimit"}, {"does not allow account", "AccountNotAllowed"},
    {"does not allow QOS", "QOSNotAllowed"},
};

typedef struct {
    Replay *replay;
    const GpusimCluster *cluster;
    const Job *job;
    const Request *request;
    const SubmitLine *line;
    Tasks tasks;
} Submitted;

static const char *text_of(const Submitted *submitted, Name name)
{
    return trace_text(submitted->replay->trace, name);
}

/* The first that the job names, or else the default one. */
static guint find_partition(const Submitted *submitted)
{
    const char *names = text_of(submitted, submitted->request->partitions);
    g_autofree char *first = g_strndup(names, strcspn(names, ","));
    int partition = cluster_find_partition(submitted->cluster, first);
    return partition >= 0 ? (guint)partition : submitted->cluster->default_partition;
}

static gboolean denies_on_limit(const Submitted *submitted)
{
    const Qos *own = clients_find_qos(&submitted->replay->admission->clients, submitted->job);
    int of_partition = submitted->cluster->partitions[find_partition(submitted)].own_qos;
    QosFlags flags = own != NULL ? own->flags : 0;
    if (of_partition >= 0)
        flags |= g_array_index(submitted->cluster->accounting.qos, Qos, of_partition).flags;
    return (flags & QOS_DENY_ON_LIMIT) != 0;
}

/* What a job pends with that is larger than its whole partition, or NULL. `has_down` is of its nodes. */
static const char *find_excess(const Submitted *submitted, gboolean *has_down)
{
    const GpusimCluster *cluster = submitted->cluster;
    gint64 nodes = 0;
    gint64 cpus = 0;
    BITSET_FOREACH (node, cluster->partitions[find_partition(submitted)].nodes, cluster->node_count) {
        nodes++;
        cpus += cluster->nodes[node].cpus;
        *has_down |= cluster->nodes[node].down;
    }
    return submitted->request->nodes_min > nodes ? "PartitionNodeLimit"
           : submitted->request->cpus > cpus     ? "PartitionConfig"
                                                 : NULL;
}

static Refusal classify(const Submitted *submitted, const char *reason)
{
    if (g_str_has_prefix(reason, "on its own")) {
        gboolean denies = denies_on_limit(submitted);
        return (Refusal){g_strdup(reason), denies,
                         denies ? NULL : "With Flags=DenyOnLimit on its QOS, Slurm would refuse it."};
    }
    if (g_str_has_suffix(reason, "is not up"))
        return (Refusal){g_strdup(reason), TRUE,
                         "A partition that is DOWN, and not DRAIN or INACTIVE, keeps it pending instead."};
    gboolean has_down = FALSE;
    const char *pending_reason = find_excess(submitted, &has_down);
    for (gsize i = 0; i < G_N_ELEMENTS(partition_limits); i++)
        if (g_regex_match_simple(partition_limits[i].pattern, reason, G_REGEX_RAW, 0))
            pending_reason = partition_limits[i].pending_reason;
    if (pending_reason != NULL && is_one_of(cluster_setting(submitted->cluster, "EnforcePartLimits"), "|NO"))
        return (Refusal){g_strdup_printf("%s (%s)", reason, pending_reason), FALSE,
                         "With EnforcePartLimits=ALL, Slurm would refuse it."};
    return (Refusal){g_strdup(reason), TRUE,
                     has_down && pending_reason == NULL
                         ? "Nodes that are down or drained are left out. If it would fit on them, Slurm "
                           "keeps it pending instead."
                         : NULL};
}

gboolean lacks_default_partition(const GpusimCluster *cluster)
{
    return cluster->from_slurm_conf && !cluster->inferred && !cluster->takes_any_partition &&
           !cluster->has_default_partition && *cluster_setting(cluster, "JobSubmitPlugins") == '\0';
}

static char *check_partitions(const Submitted *submitted)
{
    const GpusimCluster *cluster = submitted->cluster;
    g_auto(GStrv) names = g_strsplit(text_of(submitted, submitted->request->partitions), ",", -1);
    if (names[0] == NULL && submitted->request->reservation == 0 && lacks_default_partition(cluster))
        return g_strdup("names no partition, and none has Default=YES");
    for (char **name = names; *name != NULL && !cluster->takes_any_partition; name++)
        if (cluster_find_partition(cluster, *name) < 0)
            return g_strdup_printf("asks for partition %s, which the cluster does not have", *name);
    return NULL;
}

static gboolean has_reservation(const GpusimCluster *cluster, const char *name)
{
    for (guint i = 0; i < cluster->reservations->len; i++)
        if (strcmp(g_array_index(cluster->reservations, Reservation, i).name, name) == 0)
            return TRUE;
    return FALSE;
}

/* An empty account or user stands for any. */
static gboolean has_association(const Accounting *accounting, const char *account, const char *user)
{
    for (guint i = 0; i < accounting->associations->len; i++) {
        const Association *each = &g_array_index(accounting->associations, Association, i);
        if ((*account == '\0' || same_word(each->account, account)) &&
            (*user == '\0' || strcmp(each->user, user) == 0))
            return TRUE;
    }
    return FALSE;
}

/* A name counts as unknown only if the site's files list those of its kind. */
static char *check_names(const Submitted *submitted)
{
    const GpusimCluster *cluster = submitted->cluster;
    const Accounting *listed = &cluster_site(cluster)->accounting;
    const char *reservation = text_of(submitted, submitted->request->reservation);
    const char *qos = text_of(submitted, submitted->job->qos);
    const char *account = text_of(submitted, submitted->job->account);
    const char *user = text_of(submitted, submitted->job->user);
    if (*reservation != '\0' && cluster->reservations->len > 0 && !has_reservation(cluster, reservation))
        return g_strdup_printf("asks for reservation %s, which the cluster does not have", reservation);
    if (!cluster->accounting.enforces_associations)
        return NULL;
    if (listed->qos->len > 0 && !is_one_of(qos, "|normal") && strchr(qos, ',') == NULL &&
        accounting_find_qos(&cluster->accounting, qos) < 0)
        return g_strdup_printf("asks for QOS %s, which the cluster does not have", qos);
    if (listed->associations->len == 0 || has_association(&cluster->accounting, account, user))
        return NULL;
    return *user == '\0' ? g_strdup_printf("asks for account %s, which the cluster does not have", account)
                         : g_strdup_printf("user %s has no association%s%s", user,
                                           *account != '\0' ? " with account " : "", account);
}

char *respell_gpu_types(const GpusimCluster *cluster, const char *value)
{
    char *respelt = g_strdup(value);
    for (char *at = respelt; *at != '\0'; at += *at != '\0') {
        g_autofree char *word = g_strndup(at, strcspn(at, ":,"));
        Name type = cluster_find_gpu_type(cluster, word);
        if (type != 0 && strlen(names_text(cluster->gpu_types, type)) == strlen(word))
            memcpy(at, names_text(cluster->gpu_types, type), strlen(word));
        at += strlen(word);
    }
    return respelt;
}

/* sacct shows types in lower case, but Slurm takes them only as slurm.conf has them. */
static char *check_gpu_types(const Submitted *submitted)
{
    for (SubmitOption option = SUBMIT_GRES; option <= SUBMIT_GPUS_PER_SOCKET; option++) {
        const char *value = submitted->line->value[option];
        g_autofree char *respelt = value != NULL ? respell_gpu_types(submitted->cluster, value) : NULL;
        if (g_strcmp0(value, respelt) != 0 && !submitted->cluster->inferred)
            return g_strdup_printf("asks for %s, but the case of a GPU's type counts: the nodes have %s",
                                   value, respelt);
    }
    return NULL;
}

static const QueueEntry *find_entry(const Replay *replay, guint job)
{
    const QueueEntry *entry = replay->admission->entries;
    while (entry->job != NO_JOB && entry->job != job)
        entry++;
    return entry;
}

/* Admission makes an entry for each partition that can run the job. */
static char *check_all_partitions(const Submitted *submitted)
{
    guint job = submitted->tasks.first;
    g_auto(GStrv) names = g_strsplit(text_of(submitted, submitted->request->partitions), ",", -1);
    const QueueEntry *first = find_entry(submitted->replay, job);
    if (first->job != job || submitted->cluster->takes_any_partition ||
        !same_word(cluster_setting(submitted->cluster, "EnforcePartLimits"), "ALL"))
        return NULL;
    for (char **name = names; *name != NULL; name++) {
        const QueueEntry *entry = first;
        while (entry->job == job &&
               (int)entry->shape->partition != cluster_find_partition(submitted->cluster, *name))
            entry++;
        if (entry->job != job)
            return g_strdup_printf(
                "partition %s cannot run it, and with EnforcePartLimits=ALL each that it names must", *name);
    }
    return NULL;
}

static char *check_array(const Submitted *submitted)
{
    gint64 size = DEFAULT_ARRAY_SIZE;
    if (!parse_count(cluster_setting(submitted->cluster, "MaxArraySize"), &size) &&
        !submitted->cluster->from_slurm_conf)
        return NULL;
    for (guint i = 0; i < submitted->tasks.count; i++) {
        const char *task = strchr(submitted->job[i].id, '_');
        if (task != NULL && g_ascii_strtoll(task + 1, NULL, 10) >= size)
            return g_strdup_printf("asks for task %s; an index must be below MaxArraySize=%" G_GINT64_FORMAT,
                                   task + 1, size);
    }
    return NULL;
}

/* Each returns why Slurm refuses the job, or NULL. */
static char *(*const checks[])(const Submitted *) = {check_partitions, check_names, check_gpu_types,
                                                     check_array, check_all_partitions};

Refusal judge_request(Replay *replay, Tasks tasks, const char *line)
{
    g_auto(SubmitLine) options = {0};
    submit_line_parse(&options, line, 0);
    const Job *job = trace_job(replay->trace, tasks.first);
    Submitted submitted = {replay, replay->cluster, job, trace_request(replay->trace, job), &options, tasks};
    const Run *run = &replay->schedule->runs[tasks.first];
    char *reason = find_contradiction(&options);
    Refusal refusal = {0};
    if (reason == NULL && run->state == RUN_REJECTED)
        refusal = classify(&submitted, names_text(replay->schedule->reasons, run->reason));
    for (gsize i = 0; i < G_N_ELEMENTS(checks) && reason == NULL && !refusal.is_rejected; i++)
        reason = checks[i](&submitted);
    if (reason == NULL)
        return refusal;
    refusal_clear(&refusal);
    return (Refusal){reason, TRUE, NULL};
}

Refusal judge_submission(const Replay *replay, guint job)
{
    const QueueEntry *entry = find_entry(replay, job);
    const Check *check =
        entry->job == job && entry->was_put_off && (entry->awaits & AWAITS_SUBMISSION)
            ? limits_check_submission(&replay->admission->limits, replay_client(replay, entry))
            : NULL;
    if (check == NULL)
        return (Refusal){0};
    return (Refusal){g_strdup_printf("it would go over %s (%s)", check->rule, check->reason), TRUE, NULL};
}
