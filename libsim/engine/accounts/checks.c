/* Which limits apply to a client. For each limit the first level that sets it decides, even if a later one
 * is stricter: the partition's QOS, the job's QOS, the user's association, its accounts. */
#include "base/copies.h"
#include "engine/accounts/limits.h"

#include "base/duration.h"
#include "base/timestamp.h"
#include "base/words.h"
#include "engine/accounts/allocations.h"

#include <math.h>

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
    [LIMIT_ACCOUNT_TRES_RUN_MINUTES] = {PER_ACCOUNT, "MaxTRESRunMinsPerAccount", "Max*RunMinsPerAccount", "",
                                        ""},
    [LIMIT_USER_TRES_RUN_MINUTES] = {PER_USER, "MaxTRESRunMinsPerUser", "Max*RunMinsPerUser", "", ""},
    [LIMIT_GROUP_ACCRUE] = {PER_HOLDER, "GrpJobsAccrue", "", "GrpJobsAccrue", ""},
    [LIMIT_ACCOUNT_ACCRUE] = {PER_ACCOUNT, "MaxJobsAccruePerAccount", "", "", ""},
    [LIMIT_USER_ACCRUE] = {PER_USER, "MaxJobsAccruePerUser", "", "MaxJobsAccrue", ""},
};

static void counter_clear(gpointer data)
{
    Counter *counter = data;
    g_free(counter->jobs_on_node);
    g_queue_clear(&counter->put_off);
    heap_clear(&counter->not_ageing);
}

static void check_clear(gpointer data)
{
    g_free(((Check *)data)->reason);
    g_free(((Check *)data)->rule);
    g_clear_pointer(&((Check *)data)->times, g_array_unref);
}

static GArray *checks_new(void)
{
    GArray *checks = g_array_new(FALSE, FALSE, sizeof(Check));
    g_array_set_clear_func(checks, check_clear);
    return checks;
}

static void priority_limits_clear(gpointer data)
{
    g_array_unref(((PriorityLimits *)data)->accrual);
}

void limits_init(Limits *limits, const Clients *clients)
{
    *limits = (Limits){
        .clients = clients,
        .checks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .on_priority = g_array_new(FALSE, FALSE, sizeof(PriorityLimits)),
        .counters = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Counter)), 1),
        .counter_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .allocations = checks_new(),
        .next_reset = NEVER,
    };
    g_array_set_clear_func(limits->counters, counter_clear);
    g_array_set_clear_func(limits->on_priority, priority_limits_clear);
    limits_advance(limits, G_MININT64);
}

void limits_copy(Limits *copy, const Limits *limits)
{
    *copy = *limits;
    g_array_ref(copy->on_priority);
    g_ptr_array_ref(copy->checks);
    g_hash_table_ref(copy->counter_index);
    g_array_ref(copy->allocations);
    copy->counters = array_copy(limits->counters);
    g_array_set_clear_func(copy->counters, counter_clear);
    for (guint i = 0; i < copy->counters->len; i++) {
        Counter *counter = &g_array_index(copy->counters, Counter, i);
        counter->jobs_on_node = copy_items(counter->jobs_on_node, limits->clients->cluster->node_count);
        counter->put_off = list_copy(&counter->put_off);
        counter->not_ageing = heap_copy(&counter->not_ageing);
    }
}

void limits_clear(Limits *limits)
{
    g_array_unref(limits->on_priority);
    g_ptr_array_unref(limits->checks);
    g_array_unref(limits->counters);
    g_hash_table_unref(limits->counter_index);
    g_array_unref(limits->allocations);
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

/* Gives a check the counter that it has in common with its sharers. Returns whether that is new. */
static gboolean attach_counter(Limits *limits, Check *check, const char *sharers)
{
    g_autofree char *key = g_strconcat(check->rule, "\n", sharers, NULL);
    if ((check->counter = GPOINTER_TO_UINT(g_hash_table_lookup(limits->counter_index, key))) != 0)
        return FALSE;
    check->counter = limits->counters->len;
    g_array_set_size(limits->counters, check->counter + 1);
    if (check->tres.kind == TRES_NODE && !limit_is_allocation(check->kind) &&
        !limit_counts_run_minutes(check->kind))
        limits_counter(limits, check)->jobs_on_node = g_new0(guint32, limits->clients->cluster->node_count);
    g_hash_table_insert(limits->counter_index, g_steal_pointer(&key), GUINT_TO_POINTER(check->counter));
    return TRUE;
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
        if (same_kind && tres_equal(earlier->tres, check->tres))
            return TRUE;
    }
    return FALSE;
}

/* Where a limit is set: on a QOS, or else on an association. */
typedef struct {
    const Qos *qos;
    const Association *association;
} Level;

static const GArray *limits_set_at(Level level)
{
    return level.qos != NULL ? level.qos->limits : level.association->limits;
}

static const GArray *dated_limits_at(Level level)
{
    return level.qos != NULL ? level.qos->dated_limits : level.association->dated_limits;
}

/* A client's levels, in the order in which they have the say. */
static GArray *list_levels(const Limits *limits, const Client *client)
{
    const GpusimCluster *cluster = limits->clients->cluster;
    int of_partition = cluster->partitions[client->partition].own_qos;
    const Qos *both[] = {
        of_partition >= 0 ? &g_array_index(cluster->accounting.qos, Qos, of_partition) : NULL, client->qos};
    gboolean swap = client->qos != NULL && (client->qos->flags & QOS_OVER_PART_QOS);
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(Level));
    for (int i = 0; i < 2; i++)
        if (both[i ^ swap] != NULL && (i == 0 || both[0] != both[1]))
            g_array_append_vals(levels, &(Level){.qos = both[i ^ swap]}, 1);
    for (int at = (int)client->association; at >= 0;
         at = clients_association(limits->clients, (guint)at)->parent)
        if (clients_association(limits->clients, (guint)at)->limits != NULL)
            g_array_append_vals(levels,
                                &(Level){.association = clients_association(limits->clients, (guint)at)}, 1);
    return levels;
}

static char *spell_holder(Level level)
{
    if (level.qos != NULL)
        return g_strconcat("QOS ", level.qos->name, NULL);
    if (*level.association->user == '\0')
        return g_strconcat("account ", level.association->account, NULL);
    return g_strconcat("user ", level.association->user, " in account ", level.association->account, NULL);
}

/* What tells the client's counter from the others of the same limit. */
static char *spell_sharers(const Association *own, Level level, Sharers sharers)
{
    if (sharers == PER_ACCOUNT)
        return g_strdup(own->account);
    if (sharers == PER_USER)
        return level.qos != NULL ? g_strdup(own->user)
                                 : g_strjoin("\n", own->account, own->user, own->partition, NULL);
    return g_strdup(level.qos != NULL ? "" : level.association->partition);
}

static Check make_check(Limits *limits, const Client *client, Level level, const Limit *limit)
{
    const PriorityRules *rules = &limits->clients->cluster->priority;
    const Qos *qos = level.qos;
    Check check = {.kind = limit->kind,
                   .tres = tres_named(limits->clients->cluster, limit->tres),
                   .value = limit->value};
    g_autofree char *holder = spell_holder(level);
    check.reason = spell_reason(
        qos != NULL ? kinds[limit->kind].qos_reason : kinds[limit->kind].association_reason, check.tres);
    check.rule = spell_rule(qos != NULL ? kinds[limit->kind].qos_name : kinds[limit->kind].association_name,
                            limit, holder);
    g_autofree char *sharers = spell_sharers(clients_association(limits->clients, client->association), level,
                                             kinds[limit->kind].sharers);
    if (kinds[limit->kind].sharers == PER_JOB || !attach_counter(limits, &check, sharers))
        return check;
    if (limit_is_allocation(check.kind)) {
        limits_counter(limits, &check)->half_life_s =
            qos != NULL && (qos->flags & QOS_NO_DECAY) ? 0 : rules->half_life_s;
        allocation_open(limits, &check, qos, level.association);
    }
    limits->ease_with_time |=
        rules->multifactor && (limit_counts_run_minutes(check.kind) || limit_is_allocation(check.kind));
    return check;
}

/* Under the flag Relative a limit is a percentage: of the partition that has the QOS, or else of the cluster.
 */
static double find_whole(const Limits *limits, const Qos *qos, Tres tres)
{
    const GpusimCluster *cluster = limits->clients->cluster;
    for (guint p = 0; p < cluster->partition_count; p++)
        if (cluster->partitions[p].own_qos == qos - (const Qos *)cluster->accounting.qos->data)
            return tres_in_partition(tres, cluster, p, limits->clients->billing->pdata[p]);
    return tres_in_cluster(tres, cluster, limits->clients->billing);
}

static void scale_check(Check *check, double value, const char *cause, const Qos *qos)
{
    g_autofree char *rule = check->rule;
    check->value = floor(value);
    check->rule = g_strdup_printf("%s, which is %.0f by %s of QOS %s", rule, check->value, cause, qos->name);
}

static void add_limits_at(Limits *limits, const Client *client, const GArray *levels, gint64 time,
                          GArray *checks)
{
    const Qos *with_factor = NULL;
    guint qos_checks = 0;
    for (guint l = 0; l < levels->len; l++) {
        Level level = g_array_index(levels, Level, l);
        guint earlier = checks->len;
        g_autoptr(GArray) in_force = limits_in_force(limits_set_at(level), dated_limits_at(level), time);
        for (guint i = 0; i < in_force->len; i++) {
            const Limit *limit = &g_array_index(in_force, Limit, i);
            if (limit->kind >= LIMIT_GROUP_ACCRUE ||
                tres_named(limits->clients->cluster, limit->tres).kind == TRES_NONE)
                continue;
            Check check = make_check(limits, client, level, limit);
            gboolean holds_at_every_level = level.qos == NULL && kinds[limit->kind].sharers == PER_HOLDER;
            check.enforced = !is_set(checks, holds_at_every_level ? qos_checks : earlier, &check);
            if (level.qos != NULL && (level.qos->flags & QOS_RELATIVE) && check.tres.kind != TRES_JOB)
                scale_check(&check, MIN(check.value, 100) * find_whole(limits, level.qos, check.tres) / 100,
                            "the flag Relative", level.qos);
            if (level.qos == NULL && with_factor != NULL &&
                (check.kind == LIMIT_GROUP_TRES || check.kind == LIMIT_JOB_TRES))
                scale_check(&check, check.value * with_factor->limit_factor, "the LimitFactor", with_factor);
            g_array_append_val(checks, check);
        }
        if (level.qos != NULL) {
            qos_checks = checks->len;
            with_factor = with_factor == NULL && level.qos->limit_factor > 0 ? level.qos : with_factor;
        }
    }
}

static gint64 next_change_of(const GArray *levels, gint64 time)
{
    gint64 next = NEVER;
    for (guint l = 0; l < levels->len; l++) {
        gint64 own = dated_limits_next_change(dated_limits_at(g_array_index(levels, Level, l)), time);
        next = MIN(next, own);
    }
    return next;
}

/* Takes over a check that holds in a period, which follows those of all the others. */
static void merge_check(GArray *checks, Check *added, TimeRange period)
{
    guint place = 0;
    while (place < checks->len && (g_array_index(checks, Check, place).counter != added->counter ||
                                   strcmp(g_array_index(checks, Check, place).rule, added->rule) != 0))
        place++;
    gboolean is_enforced = added->enforced;
    if (place == checks->len) {
        added->times = g_array_new(FALSE, FALSE, sizeof(TimeRange));
        g_array_append_vals(checks, added, 1);
        *added = (Check){0};
    }
    if (!is_enforced)
        return;
    Check *check = &g_array_index(checks, Check, place);
    TimeRange *last =
        check->times->len > 0 ? &g_array_index(check->times, TimeRange, check->times->len - 1) : NULL;
    check->enforced = TRUE;
    if (last != NULL && last->to == period.from)
        last->to = period.to;
    else
        g_array_append_val(check->times, period);
}

/* Which level has the say can change with each date, so the checks are worked out for each period in turn. */
static void add_accounting_limits(Limits *limits, const Client *client, GArray *checks)
{
    g_autoptr(GArray) levels = list_levels(limits, client);
    if (next_change_of(levels, G_MININT64) == NEVER) {
        add_limits_at(limits, client, levels, G_MININT64, checks);
        return;
    }
    for (TimeRange period = {.to = G_MININT64}; period.to != NEVER;) {
        period = (TimeRange){period.to, next_change_of(levels, period.to)};
        g_autoptr(GArray) found = checks_new();
        add_limits_at(limits, client, levels, period.from, found);
        for (guint i = 0; i < found->len; i++)
            merge_check(checks, &g_array_index(found, Check, i), period);
    }
    for (guint i = 0; i < checks->len; i++) {
        Check *check = &g_array_index(checks, Check, i);
        const TimeRange *first = (const TimeRange *)check->times->data;
        if (!check->enforced || (first->from == G_MININT64 && first->to == NEVER))
            g_clear_pointer(&check->times, g_array_unref);
    }
}

/* Returns the one that is tested: the smallest at the first level that has any. The partition's QOS plays no
 * part, and MaxJobsAccrue counts as set on the user, wherever it is inherited from. */
static const Check *add_accrual_limits(Limits *limits, const Client *client, GArray *checks)
{
    g_autoptr(GArray) levels = list_levels(limits, client);
    const Association *own = clients_association(limits->clients, client->association);
    gboolean has_user_limit = FALSE;
    guint tested = 0;
    guint tested_rank = G_MAXUINT;
    for (guint l = 0; l < levels->len; l++) {
        Level level = g_array_index(levels, Level, l);
        for (guint i = 0; i < limits_set_at(level)->len && (level.qos == NULL || level.qos == client->qos);
             i++) {
            const Limit *limit = &g_array_index(limits_set_at(level), Limit, i);
            gboolean is_inheritable = level.qos == NULL && limit->kind == LIMIT_USER_ACCRUE;
            if (limit->kind < LIMIT_GROUP_ACCRUE || limit->kind > LIMIT_USER_ACCRUE ||
                (is_inheritable && has_user_limit))
                continue;
            has_user_limit |= is_inheritable;
            guint rank = level.qos != NULL ? 0 : is_inheritable || level.association == own ? 1 : 2 + l;
            Check check = make_check(limits, client, level, limit);
            g_array_append_val(checks, check);
            const Check *rival = &g_array_index(checks, Check, tested);
            gboolean is_smaller =
                check.value != rival->value ? check.value < rival->value : check.kind < rival->kind;
            if (rank < tested_rank || (rank == tested_rank && is_smaller)) {
                tested = checks->len - 1;
                tested_rank = rank;
            }
        }
    }
    return checks->len > 0 ? &g_array_index(checks, Check, tested) : NULL;
}

/* A QOS that sets 0 leaves it to the next level. */
static gint64 find_priority_threshold(const Limits *limits, const Client *client)
{
    g_autoptr(GArray) levels = list_levels(limits, client);
    for (guint l = 0; l < levels->len; l++) {
        Level level = g_array_index(levels, Level, l);
        for (guint i = 0; i < limits_set_at(level)->len; i++) {
            const Limit *limit = &g_array_index(limits_set_at(level), Limit, i);
            if (limit->kind == LIMIT_PRIORITY_THRESHOLD && (limit->value > 0 || level.qos == NULL))
                return (gint64)MIN(limit->value, G_MAXUINT32);
        }
    }
    return 0;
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
            attach_counter(limits, &check, "");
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
    GArray *checks = checks_new();
    PriorityLimits on_priority = {checks_new(), NULL, 0};
    if (cluster->accounting.enforces_limits) {
        add_accounting_limits(limits, client, checks);
        on_priority.accrual_limit = add_accrual_limits(limits, client, on_priority.accrual);
        on_priority.priority_threshold = find_priority_threshold(limits, client);
    }
    limits->any_on_accrual |= on_priority.accrual_limit != NULL;
    g_array_append_val(limits->on_priority, on_priority);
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
                       0,
                       g_strdup("Licenses"),
                       g_strdup_printf("Licenses=%s:%.0f", name, license->amount),
                       FALSE,
                       NULL};
        attach_counter(limits, &check, "");
        g_array_append_val(checks, check);
    }
    limits->any |= checks->len > 0;
    g_ptr_array_add(limits->checks, checks);
}
