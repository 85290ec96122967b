#include "analysis/causes/scopes.h"

#include "analysis/causes/cause.h"
#include "base/words.h"

#include <math.h>

#define EACH_USER "MaxJobsPerUser", "MaxTRESPerUser", LIMIT_USER_JOBS, LIMIT_USER_TRES
#define TOGETHER "GrpJobs", "GrpTRES", LIMIT_GROUP_JOBS, LIMIT_GROUP_TRES

const LimitScope limit_scopes[] = {
    {PARTY_QOS, PARTY_USER, "QOS", EACH_USER, "No user of QOS"},
    {PARTY_PARTITION, PARTY_USER, "QOS", EACH_USER, "No user of partition"},
    {PARTY_QOS, PARTY_ACCOUNT, "QOS", "MaxJobsPerAccount", "MaxTRESPerAccount", LIMIT_ACCOUNT_JOBS,
     LIMIT_ACCOUNT_TRES, "No account of QOS"},
    {PARTY_USER, PARTY_USER, "User", "MaxJobs", "GrpTRES", LIMIT_USER_JOBS, LIMIT_GROUP_TRES, "User"},
    {PARTY_ACCOUNT, PARTY_ACCOUNT, "Account", TOGETHER, "Account"},
    {PARTY_QOS, PARTY_QOS, "QOS", TOGETHER, "QOS"},
    {PARTY_SITE, PARTY_SITE, "Account", TOGETHER, "The whole site, which is account"},
    {0},
};

static const struct {
    const char *tres, *noun;
} resources[LIMITED_RESOURCES] = {
    [RESOURCE_GPUS] = {"gres/gpu", "GPU"},
    [RESOURCE_JOBS] = {"", "running job"},
    [RESOURCE_NODES] = {"node", "node"},
    [RESOURCE_CPUS] = {"cpu", "CPU"},
};

guint32 stay_party(const Stay *stay, Party party)
{
    const guint32 numbers[] = {0, stay->job->user, stay->job->account, stay->job->qos, stay->partition};
    return numbers[party];
}

const char *party_name(const GpusimSchedule *schedule, Party party, guint32 number)
{
    if (party == PARTY_SITE)
        return "root";
    if (party == PARTY_PARTITION)
        return schedule->cluster->partitions[number].name;
    return party == PARTY_QOS && number == 0 ? "normal" : trace_text(schedule->trace, number);
}

gboolean can_be_named(const char *name)
{
    return *name != '\0' && strpbrk(name, "\";,\n") == NULL;
}

/* Numbers the keys from 0, as they come. */
static guint number_of(GHashTable *numbers, guint64 key)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(numbers, &key, NULL, &number)) {
        guint64 *kept = g_new(guint64, 1);
        *kept = key;
        number = GUINT_TO_POINTER(g_hash_table_size(numbers));
        g_hash_table_insert(numbers, kept, number);
    }
    return GPOINTER_TO_UINT(number);
}

static guint *number_holders(const LimitScope *scope, const History *history)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    guint *holders = g_new(guint, history->count + 1);
    for (guint i = 0; i < history->count; i++)
        holders[i] = number_of(numbers, (guint64)stay_party(&history->stays[i], scope->owner) << 32 |
                                            stay_party(&history->stays[i], scope->holder));
    return holders;
}

static void owner_clear(gpointer data)
{
    Owner *owner = data;
    g_array_unref(owner->real);
    g_array_unref(owner->replayed);
}

static Owner *owner_of(GArray *owners, GHashTable *numbers, const LimitScope *scope,
                       const GpusimSchedule *schedule, const Stay *stay)
{
    guint32 party = stay_party(stay, scope->owner);
    guint number = number_of(numbers, party);
    if (number == owners->len)
        g_array_append_vals(owners,
                            &(Owner){scope, party_name(schedule, scope->owner, party),
                                     g_array_new(FALSE, FALSE, sizeof(guint)),
                                     g_array_new(FALSE, FALSE, sizeof(guint))},
                            1);
    return &g_array_index(owners, Owner, number);
}

ScopeView *scope_view_new(const LimitScope *scope, const GpusimSchedule *schedule, const History *real,
                          const History *replayed)
{
    ScopeView *view = g_new(ScopeView, 1);
    g_autofree guint *replayed_holders = number_holders(scope, replayed);
    view->holders = number_holders(scope, real);
    view->real = history_find_holdings(real, view->holders);
    view->replayed = history_find_holdings(replayed, replayed_holders);
    view->owners = g_array_new(FALSE, FALSE, sizeof(Owner));
    g_array_set_clear_func(view->owners, owner_clear);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < real->count; i++)
        g_array_append_val(owner_of(view->owners, numbers, scope, schedule, &real->stays[i])->real, i);
    for (guint i = 0; i < replayed->count; i++)
        g_array_append_val(owner_of(view->owners, numbers, scope, schedule, &replayed->stays[i])->replayed,
                           i);
    return view;
}

void scope_view_free(ScopeView *view)
{
    g_array_unref(view->owners);
    g_free(view->holders);
    g_free(view->real);
    g_free(view->replayed);
    g_free(view);
}

/* The QOS that holds an owner's limits, or -1 if the cluster has none yet. */
static int find_qos(const Owner *owner, const GpusimCluster *cluster)
{
    return owner->scope->owner == PARTY_PARTITION
               ? cluster->partitions[cluster_find_partition(cluster, owner->name)].own_qos
               : accounting_find_qos(&cluster->accounting, owner->name);
}

static double find_value(const GArray *limits, LimitKind kind, const char *tres)
{
    for (guint i = 0; limits != NULL && i < limits->len; i++) {
        const Limit *limit = &g_array_index(limits, Limit, i);
        if (limit->kind == kind && strcmp(limit->tres, tres) == 0)
            return limit->value;
    }
    return NAN;
}

double owner_stated_limit(const Owner *owner, const GpusimCluster *cluster, Resource resource)
{
    const Accounting *accounting = &cluster->accounting;
    LimitKind kind = resource == RESOURCE_JOBS ? owner->scope->jobs_kind : owner->scope->tres_kind;
    if (owner->scope->owner >= PARTY_QOS) {
        int qos = find_qos(owner, cluster);
        return qos < 0 ? NAN
                       : find_value(g_array_index(accounting->qos, Qos, qos).limits, kind,
                                    resources[resource].tres);
    }
    double value = NAN;
    for (guint i = 0; i < accounting->associations->len; i++) {
        const Association *own = &g_array_index(accounting->associations, Association, i);
        if (owner->scope->owner == PARTY_USER ? strcmp(own->user, owner->name) == 0
                                              : *own->user == '\0' && same_word(own->account, owner->name))
            value = fmax(value, find_value(own->limits, kind, resources[resource].tres));
    }
    return value;
}

static void append_date(GString *line, const char *key, const GpusimTrace *trace, gint64 time)
{
    g_autofree char *text = time != GPUSIM_NO_TIME ? format_time(trace, time) : NULL;
    if (text != NULL)
        g_string_append_printf(line, " %s=%s", key, text);
}

char *owner_format_limit(const Owner *owner, const GpusimSchedule *schedule, Resource resource, double value,
                         TimeRange dates)
{
    const GpusimCluster *cluster = schedule->cluster;
    const LimitScope *scope = owner->scope;
    int qos = scope->owner == PARTY_PARTITION ? find_qos(owner, cluster) : -1;
    gboolean makes_qos = scope->owner == PARTY_PARTITION && qos < 0;
    g_autofree char *plain = qos >= 0 ? g_strdup(g_array_index(cluster->accounting.qos, Qos, qos).name)
                                      : g_strconcat(makes_qos ? "part_" : "", owner->name, NULL);
    g_autofree char *name = quote_name(plain);
    GString *line = g_string_new(NULL);
    g_string_append_printf(line, "%s=%s ", scope->entity, name);
    if (resource == RESOURCE_JOBS)
        g_string_append_printf(line, "%s=%.0f", scope->jobs_key, value);
    else
        g_string_append_printf(line, "%s=%s=%.0f", scope->tres_key, resources[resource].tres, value);
    append_date(line, "StartTime", schedule->trace, dates.from);
    append_date(line, "EndTime", schedule->trace, dates.to);
    g_autofree char *partition = makes_qos ? quote_name(owner->name) : NULL;
    if (makes_qos)
        g_string_append_printf(line, "; PartitionName=%s QOS=%s", partition, name);
    return g_string_free(line, FALSE);
}

char *format_amount(Resource resource, double amount)
{
    return g_strdup_printf("%.0f %s%s", amount, resources[resource].noun, plural((gint64)amount));
}

char *lines_to_enforce(const GpusimCluster *cluster, const char *limit_lines)
{
    const char *tracked = cluster->accounting.tracked_tres;
    gboolean lacks_gpus = strstr(limit_lines, "=gres/gpu=") != NULL && tracked != NULL &&
                          word_index(tracked, ',', "gres/gpu") < 0;
    return g_strconcat(cluster->accounting.enforces_limits ? "" : "AccountingStorageEnforce+=limits; ",
                       lacks_gpus ? "AccountingStorageTRES+=gres/gpu; " : "", NULL);
}
