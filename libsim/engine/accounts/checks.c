/* Which limits apply to a client. For each limit the first level that sets it decides, even if a later one
 * is stricter: the partition's QOS, the job's QOS, the user's association, its accounts. */
#include "engine/accounts/limits.h"

#include "base/duration.h"
#include "base/words.h"

typedef enum {
    PER_JOB,
    PER_HOLDER,
    PER_USER,
    PER_ACCOUNT
} Sharers;

/* In a reason, * is the TRES, and ~ is "Limit" where Slurm spells it so: for CPUs and nodes. */
static const struct {
    Sharers sharers;
    const char *qos_name, *qos_reason, *association_name, *association_reason;
} kinds[LIMIT_KIND_COUNT] = {
    [LIMIT_GROUP_SUBMIT] = {PER_HOLDER, "GrpSubmitJobs", "QOSGrpSubmitJobsLimit", "GrpSubmitJobs",
                            "AssocGrpSubmitJobsLimit"},
    [LIMIT_USER_SUBMIT] = {PER_USER, "MaxSubmitJobsPerUser", "QOSMaxSubmitJobPerUserLimit", "MaxSubmitJobs",
                           "AssocMaxSubmitJobLimit"},
    [LIMIT_ACCOUNT_SUBMIT] = {PER_ACCOUNT, "MaxSubmitJobsPerAccount", "MaxSubmitJobsPerAccount", "", ""},
    [LIMIT_GROUP_JOBS] = {PER_HOLDER, "GrpJobs", "QOSGrpJobsLimit", "GrpJobs", "AssocGrpJobsLimit"},
    [LIMIT_GROUP_WALL] = {PER_HOLDER, "GrpWall", "QOSGrpWallLimit", "GrpWall", "AssocGrpWallLimit"},
    [LIMIT_ACCOUNT_JOBS] = {PER_ACCOUNT, "MaxJobsPerAccount", "MaxJobsPerAccount", "", ""},
    [LIMIT_USER_JOBS] = {PER_USER, "MaxJobsPerUser", "QOSMaxJobsPerUserLimit", "MaxJobs",
                         "AssocMaxJobsLimit"},
    [LIMIT_JOB_WALL] = {PER_JOB, "MaxWall", "QOSMaxWallDurationPerJobLimit", "MaxWall",
                        "AssocMaxWallDurationPerJobLimit"},
    [LIMIT_GROUP_TRES_MINUTES] = {PER_HOLDER, "GrpTRESMins", "QOSGrp*Minutes~", "GrpTRESMins",
                                  "AssocGrp*Minutes~"},
    [LIMIT_GROUP_TRES] = {PER_HOLDER, "GrpTRES", "QOSGrp*~", "GrpTRES", "AssocGrp*~"},
    [LIMIT_GROUP_TRES_RUN_MINUTES] = {PER_HOLDER, "GrpTRESRunMins", "QOSGrp*RunMinutes~", "GrpTRESRunMins",
                                      "AssocGrp*RunMinutes~"},
    [LIMIT_JOB_TRES_MINUTES] = {PER_JOB, "MaxTRESMinsPerJob", "QOSMax*MinutesPerJob~", "MaxTRESMins",
                                "AssocMax*MinutesPerJob~"},
    [LIMIT_JOB_TRES] = {PER_JOB, "MaxTRESPerJob", "QOSMax*PerJob~", "MaxTRES", "AssocMax*PerJob~"},
    [LIMIT_NODE_TRES] = {PER_JOB, "MaxTRESPerNode", "QOSMax*PerNode", "MaxTRESPerNode", "AssocMax*PerNode"},
    [LIMIT_JOB_LEAST_TRES] = {PER_JOB, "MinTRESPerJob", "QOSMin*", "", ""},
    [LIMIT_ACCOUNT_TRES] = {PER_ACCOUNT, "MaxTRESPerAccount", "Max*PerAccount", "", ""},
    [LIMIT_USER_TRES] = {PER_USER, "MaxTRESPerUser", "QOSMax*PerUser~", "", ""},
};

static void counter_free(gpointer data)
{
    Counter *counter = data;
    g_free(counter->jobs_on_node);
    g_queue_clear(&counter->put_off);
    g_free(counter);
}

static void check_clear(gpointer data)
{
    g_free(((Check *)data)->reason);
    g_free(((Check *)data)->rule);
}

void limits_init(Limits *limits, const Clients *clients)
{
    *limits = (Limits){clients, FALSE, FALSE, g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, counter_free)};
}

void limits_clear(Limits *limits)
{
    g_ptr_array_unref(limits->checks);
    g_hash_table_unref(limits->counters);
}

static char *spell_reason(const char *pattern, Tres tres)
{
    static const char *const words[] = {
        [TRES_CPU] = "Cpu",  [TRES_MEMORY] = "Memory", [TRES_NODE] = "Node", [TRES_BILLING] = "Billing",
        [TRES_GPU] = "GRES", [TRES_SHARD] = "GRES",    [TRES_MPS] = "GRES",  [TRES_LICENSE] = "License",
    };
    gboolean is_group_memory = tres.kind == TRES_MEMORY && g_str_has_suffix(pattern, "Grp*~");
    GString *reason = g_string_new(NULL);
    for (const char *at = pattern; *at != '\0'; at++) {
        if (*at == '*')
            g_string_append(reason, is_group_memory ? "Mem" : words[tres.kind]);
        else if (*at != '~')
            g_string_append_c(reason, *at);
        else if (tres.kind == TRES_CPU || (tres.kind == TRES_NODE && strstr(pattern, "Minutes") == NULL) ||
                 is_group_memory)
            g_string_append(reason, "Limit");
    }
    return g_string_free(reason, FALSE);
}

static char *spell_rule(const char *name, const Limit *limit, const char *holder)
{
    if (limit->kind != LIMIT_JOB_WALL && limit->kind != LIMIT_GROUP_WALL)
        return g_strdup_printf("%s=%s%s%.0f of %s", name, limit->tres, *limit->tres != '\0' ? "=" : "",
                               limit->value, holder);
    g_autofree char *duration = format_slurm_duration((gint64)limit->value * MINUTE_S);
    return g_strdup_printf("%s=%s of %s", name, duration, holder);
}

static Counter *find_counter(Limits *limits, const Check *check, const char *sharers, gboolean decays)
{
    const GpusimCluster *cluster = limits->clients->cluster;
    char *key = g_strconcat(check->rule, "\n", sharers, NULL);
    Counter *counter = g_hash_table_lookup(limits->counters, key);
    if (counter != NULL) {
        g_free(key);
        return counter;
    }
    counter = g_new0(Counter, 1);
    counter->half_life_s = decays ? (double)cluster->priority.half_life_s : 0;
    gboolean accrues = check->kind == LIMIT_GROUP_WALL || check->kind == LIMIT_GROUP_TRES_MINUTES;
    limits->ease_with_time |= cluster->priority.multifactor && (check->kind == LIMIT_GROUP_TRES_RUN_MINUTES ||
                                                                (accrues && counter->half_life_s > 0));
    if (check->tres.kind == TRES_NODE && check->kind != LIMIT_GROUP_TRES_MINUTES &&
        check->kind != LIMIT_GROUP_TRES_RUN_MINUTES)
        counter->jobs_on_node = g_new0(guint32, cluster->node_count);
    g_hash_table_insert(limits->counters, key, counter);
    return counter;
}

static gboolean is_set(const GArray *checks, guint among_first, const Check *check)
{
    for (guint i = 0; i < among_first; i++) {
        const Check *earlier = &g_array_index(checks, Check, i);
        gboolean same_kind = earlier->kind == check->kind ||
                             (earlier->kind == LIMIT_ACCOUNT_JOBS && check->kind == LIMIT_USER_JOBS &&
                              *check->reason == 'A') ||
                             (earlier->kind == LIMIT_ACCOUNT_SUBMIT && check->kind == LIMIT_USER_SUBMIT &&
                              *check->reason == 'A');
        if (same_kind && earlier->tres.kind == check->tres.kind &&
            earlier->tres.gpu_type == check->tres.gpu_type &&
            g_strcmp0(earlier->tres.license, check->tres.license) == 0)
            return TRUE;
    }
    return FALSE;
}

/* One level's limits. `qos` is NULL for an association's, whose group limits hold at every level. */
static void add_level(Limits *limits, const Client *client, GArray *checks, guint qos_checks, const Qos *qos,
                      const Association *association)
{
    const Association *own = clients_association(limits->clients, client->association);
    const GArray *set = qos != NULL ? qos->limits : association->limits;
    g_autofree char *holder =
        qos != NULL ? g_strconcat("QOS ", qos->name, NULL)
        : *association->user != '\0'
            ? g_strconcat("user ", association->user, " in account ", association->account, NULL)
            : g_strconcat("account ", association->account, NULL);
    g_autofree char *own_key = g_strjoin("\n", own->account, own->user, own->partition, NULL);
    guint earlier = checks->len;
    for (guint i = 0; set != NULL && i < set->len; i++) {
        const Limit *limit = &g_array_index(set, Limit, i);
        Check check = {.kind = limit->kind,
                       .tres = tres_named(limits->clients->cluster, limit->tres),
                       .value = limit->value};
        if (check.tres.kind == TRES_NONE)
            continue;
        Sharers sharers = kinds[limit->kind].sharers;
        check.reason = spell_reason(
            qos != NULL ? kinds[limit->kind].qos_reason : kinds[limit->kind].association_reason, check.tres);
        check.rule = spell_rule(
            qos != NULL ? kinds[limit->kind].qos_name : kinds[limit->kind].association_name, limit, holder);
        check.enforced = !is_set(checks, qos == NULL && sharers == PER_HOLDER ? qos_checks : earlier, &check);
        const char *among = sharers == PER_ACCOUNT ? own->account
                            : sharers != PER_USER  ? (qos != NULL ? "" : association->partition)
                            : qos != NULL          ? own->user
                                                   : own_key;
        if (sharers != PER_JOB)
            check.counter = find_counter(limits, &check, among, qos == NULL || !(qos->flags & QOS_NO_DECAY));
        g_array_append_val(checks, check);
    }
}

static void add_accounting_limits(Limits *limits, const Client *client, GArray *checks)
{
    const GpusimCluster *cluster = limits->clients->cluster;
    int of_partition = cluster->partitions[client->partition].own_qos;
    const Qos *levels[] = {
        of_partition >= 0 ? &g_array_index(cluster->accounting.qos, Qos, of_partition) : NULL, client->qos};
    gboolean swap = client->qos != NULL && (client->qos->flags & QOS_OVER_PART_QOS);
    for (int i = 0; i < 2; i++)
        if (levels[i ^ swap] != NULL && (i == 0 || levels[0] != levels[1]))
            add_level(limits, client, checks, 0, levels[i ^ swap],
                      clients_association(limits->clients, client->association));

    guint qos_checks = checks->len;
    for (int at = (int)client->association; at >= 0;
         at = clients_association(limits->clients, (guint)at)->parent)
        add_level(limits, client, checks, qos_checks, NULL, clients_association(limits->clients, (guint)at));
}

/* `prefix` and `name` are as for maui_credential(). */
static void add_throttles(Limits *limits, GArray *checks, const char *prefix, const char *name)
{
    static const char *const counted[] = {"", "cpu", "node"};
    const GpusimCluster *cluster = limits->clients->cluster;
    Credential credential = maui_credential(cluster->maui, prefix, name);
    for (int kind = 0; kind < THROTTLE_KINDS && *name != '\0'; kind++) {
        Ceiling throttle = credential.throttles[kind];
        for (int soft = FALSE; throttle.hard > 0 && soft <= (throttle.soft < throttle.hard); soft++) {
            Check check = {.kind = kind == THROTTLE_JOBS ? LIMIT_GROUP_JOBS : LIMIT_GROUP_TRES,
                           .tres = tres_named(cluster, counted[kind]),
                           .value = (double)(soft ? throttle.soft : throttle.hard),
                           .enforced = !soft,
                           .reason = g_strdup(throttle_keys[kind]),
                           .soft = soft};
            check.rule = g_strdup_printf("%s=%.0f of %s %s", throttle_keys[kind], check.value, prefix, name);
            check.counter = find_counter(limits, &check, "", FALSE);
            g_array_append_val(checks, check);
        }
    }
}

/* In Maui, all of a job's credentials must pass. */
static void add_maui_limits(Limits *limits, const Client *client, GArray *checks)
{
    for (CredentialKind kind = 0; kind < CREDENTIAL_KINDS; kind++)
        add_throttles(limits, checks, credential_kinds[kind],
                      clients_credential(limits->clients, client, kind));
    g_autofree char *in_class =
        g_strdup_printf("class %s user", clients_credential(limits->clients, client, CREDENTIAL_CLASS));
    add_throttles(limits, checks, in_class, clients_credential(limits->clients, client, CREDENTIAL_USER));
}

/* Limits on jobs come before those on TRES; otherwise the order of levels stands. */
static int compare_stages(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Check *)a)->kind > LIMIT_JOB_WALL, ((const Check *)b)->kind > LIMIT_JOB_WALL);
}

void limits_add_client(Limits *limits, const Client *client)
{
    const GpusimCluster *cluster = limits->clients->cluster;
    GArray *checks = g_array_new(FALSE, FALSE, sizeof(Check));
    g_array_set_clear_func(checks, check_clear);
    if (cluster->accounting.enforces_limits)
        add_accounting_limits(limits, client, checks);
    if (cluster->maui != NULL)
        add_maui_limits(limits, client, checks);
    g_array_sort(checks, compare_stages);

    for (guint i = 0; i < cluster->licenses->len; i++) {
        const TresAmount *license = &g_array_index(cluster->licenses, TresAmount, i);
        const char *name = license->tres + strlen("license/");
        Check check = {LIMIT_GROUP_TRES,
                       {.kind = TRES_LICENSE, .license = name},
                       license->amount,
                       TRUE,
                       NULL,
                       g_strdup("Licenses"),
                       g_strdup_printf("Licenses=%s:%.0f", name, license->amount),
                       FALSE};
        check.counter = find_counter(limits, &check, "", FALSE);
        g_array_append_val(checks, check);
    }
    limits->any |= checks->len > 0;
    g_ptr_array_add(limits->checks, checks);
}
