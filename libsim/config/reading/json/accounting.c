/* QOS, associations, usage and reservations. */
#include "config/reading/json/records.h"

#include "base/duration.h"
#include "base/words.h"
#include "model/trace.h"

enum {
    SHARES_OF_PARENT = 0x7FFFFFFF
};

/* From [{"type": "gres", "name": "gpu", "count": 4}] to gres/gpu=4. */
static char *spell_tres(const json_t *value)
{
    GString *list = g_string_new(NULL);
    append_tres_list(list, value);
    return g_string_free(list, list->len == 0);
}

static char *spell_seconds(const json_t *value)
{
    g_autofree char *number = spell_if_not_empty(value);
    return number != NULL ? format_slurm_duration(CLAMP(integer_of(value, 0), 0, G_MAXINT32)) : NULL;
}

static char *spell_qos_flags(const json_t *value)
{
    return spell_words(
        value, "DENY_LIMIT=DenyOnLimit|OVERRIDE_PARTITION_QOS=OverPartQOS|NO_RESERVE=NoReserve|"
               "NO_DECAY=NoDecay|PARTITION_TIME_LIMIT=PartitionTimeLimit|"
               "PARTITION_MAXIMUM_NODE=PartitionMaxNodes|PARTITION_MINIMUM_NODE=PartitionMinNodes|"
               "ENFORCE_USAGE_THRESHOLD=EnforceUsageThreshold|REQUIRED_RESERVATION=RequiresReservation|"
               "USAGE_FACTOR_SAFE=UsageFactorSafe|NOT_SET=|ADD=|REMOVE=|DELETED=|PARTITION_QOS=");
}

/* What the JSON calls DISABLED is sacctmgr's "cluster". */
static char *spell_qos_preempt_mode(const json_t *value)
{
    return spell_words(value, "DISABLED=");
}

static const JsonField qos_fields[] = {
    {"priority", "Priority", NULL},
    {"flags", "Flags", spell_qos_flags},
    {"usage_factor", "UsageFactor", NULL},
    {"usage_threshold", "UsageThreshold", spell_if_not_zero},
    {"preempt.list", "Preempt", NULL},
    {"preempt.mode", "PreemptMode", spell_qos_preempt_mode},
    {"preempt.exempt_time", "PreemptExemptTime", spell_seconds},
    {"limits.grace_time", "GraceTime", spell_seconds},
    {"limits.factor", "LimitFactor", spell_if_not_zero},
    {"limits.max.active_jobs.count", "GrpJobs", NULL},
    {"limits.max.active_jobs.accruing", "GrpJobsAccrue", NULL},
    {"limits.max.jobs.count", "GrpSubmitJobs", NULL},
    {"limits.max.jobs.active_jobs.per.account", "MaxJobsPerAccount", NULL},
    {"limits.max.jobs.active_jobs.per.user", "MaxJobsPerUser", NULL},
    {"limits.max.jobs.per.account", "MaxSubmitJobsPerAccount", NULL},
    {"limits.max.jobs.per.user", "MaxSubmitJobsPerUser", NULL},
    {"limits.max.accruing.per.account", "MaxJobsAccruePerAccount", NULL},
    {"limits.max.accruing.per.user", "MaxJobsAccruePerUser", NULL},
    {"limits.max.wall_clock.per.qos", "GrpWall", NULL},
    {"limits.max.wall_clock.per.job", "MaxWall", NULL},
    {"limits.max.tres.total", "GrpTRES", spell_tres},
    {"limits.max.tres.per.account", "MaxTRESPerAccount", spell_tres},
    {"limits.max.tres.per.job", "MaxTRES", spell_tres},
    {"limits.max.tres.per.node", "MaxTRESPerNode", spell_tres},
    {"limits.max.tres.per.user", "MaxTRESPerUser", spell_tres},
    {"limits.max.tres.minutes.total", "GrpTRESMins", spell_tres},
    {"limits.max.tres.minutes.per.qos", "GrpTRESRunMins", spell_tres},
    {"limits.max.tres.minutes.per.job", "MaxTRESMins", spell_tres},
    {"limits.max.tres.minutes.per.account", "MaxTRESRunMinsPerAccount", spell_tres},
    {"limits.max.tres.minutes.per.user", "MaxTRESRunMinsPerUser", spell_tres},
    {"limits.min.tres.per.job", "MinTRES", spell_tres},
    {"limits.min.priority_threshold", "MinPrioThreshold", spell_if_not_zero},
    {0},
};

gboolean read_json_qos(JsonReader *reader, const json_t *record)
{
    const char *name = name_of_record(reader, record, "name", "a QOS");
    Entry *qos = name != NULL ? draft_new_entry(reader->draft, SCOPE_QOS, name, reader->origin) : NULL;
    if (first_member(record, "limits.max.jobs.count") == NULL)
        warn_as(reader->draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s: this release of Slurm leaves GrpSubmitJobs and GrpTRESMins out of its JSON; sacctmgr -P "
                "show qos "
                "has them.",
                reader->origin.place);
    return qos != NULL && read_json_fields(reader, record, qos_fields, qos) &&
           draft_add(reader->draft, qos, reader->error);
}

static char *spell_shares(const json_t *value)
{
    return integer_of(value, 0) == SHARES_OF_PARENT ? g_strdup("parent") : spell_if_not_empty(value);
}

static const JsonField association_fields[] = {
    {"account", "Account", NULL},
    {"user", "User", NULL},
    {"partition", "Partition", NULL},
    {"shares_raw", "Fairshare", spell_shares},
    {"priority", "Priority", NULL},
    {"default.qos", "DefaultQOS", NULL},
    {"max.jobs.per.count", "GrpJobs", NULL},
    {"max.jobs.per.accruing", "GrpJobsAccrue", NULL},
    {"max.jobs.per.submitted", "GrpSubmitJobs", NULL},
    {"max.jobs.per.wall_clock", "MaxWall", NULL},
    {"max.jobs.active", "MaxJobs", NULL},
    {"max.jobs.accruing", "MaxJobsAccrue", NULL},
    {"max.jobs.total", "MaxSubmitJobs", NULL},
    {"max.per.account.wall_clock", "GrpWall", NULL},
    {"max.tres.total", "GrpTRES", spell_tres},
    {"max.tres.group.minutes", "GrpTRESMins", spell_tres},
    {"max.tres.group.active", "GrpTRESRunMins", spell_tres},
    {"max.tres.minutes.total", "MaxTRESRunMins", spell_tres},
    {"max.tres.minutes.per.job", "MaxTRESMins", spell_tres},
    {"max.tres.per.job", "MaxTRES", spell_tres},
    {"max.tres.per.node", "MaxTRESPerNode", spell_tres},
    {"min.priority_threshold", "MinPrioThreshold", spell_if_not_zero},
    {0},
};

static gboolean is_of_another_cluster(const JsonReader *reader, const json_t *record)
{
    const char *cluster = json_string_value(first_member(record, "cluster"));
    return cluster != NULL && reader->cluster != NULL && !same_word(cluster, reader->cluster);
}

gboolean read_json_association(JsonReader *reader, const json_t *record)
{
    const char *account = name_of_record(reader, record, "account", "an association");
    if (account == NULL || is_of_another_cluster(reader, record))
        return account != NULL;
    Entry *entry = draft_new_entry(reader->draft, SCOPE_ASSOCIATION, account, reader->origin);
    if (!read_json_fields(reader, record, association_fields, entry))
        return FALSE;
    const json_t *is_default = first_member(record, "is_default");
    g_autofree char *parent = spell_if_not_empty(first_member(record, "parent_account"));
    gboolean ok =
        entry_get(entry, "User") == NULL
            ? offer_key(reader, entry, "Parent", parent)
            : offer_key(reader, entry, "DefaultAccount",
                        json_is_true(is_default) || integer_of(is_default, 0) == 1 ? account : NULL);
    return ok && draft_add(reader->draft, entry, reader->error);
}

/* From [{"name": "gres/gpu", "value": 600.0}], in seconds, to gres/gpu=10. */
static char *spell_used_minutes(const json_t *value)
{
    GString *list = g_string_new(NULL);
    for (gsize i = 0; i < json_array_size(value); i++) {
        const char *name = json_string_value(first_member(json_array_get(value, i), "name"));
        double seconds = json_number_value(first_member(json_array_get(value, i), "value"));
        if (name != NULL)
            g_string_append_printf(list, "%s%s=%.0f", list->len > 0 ? "," : "", name, seconds / MINUTE_S);
    }
    return g_string_free(list, list->len == 0);
}

gboolean read_json_share(JsonReader *reader, const json_t *record)
{
    static const JsonField of_account[] = {{"name", "Account", NULL}, {"parent", "Parent", NULL}, {0}};
    static const JsonField of_user[] = {
        {"parent", "Account", NULL}, {"name", "User", NULL}, {"partition", "Partition", NULL}, {0}};
    static const JsonField of_both[] = {{"shares", "Fairshare", spell_shares},
                                        {"usage", "RawUsage", NULL},
                                        {"tres.usage", "GrpTRESRaw", spell_used_minutes},
                                        {0}};
    const char *name = name_of_record(reader, record, "name", "a share");
    if (name == NULL)
        return FALSE;
    g_autofree char *type = spell_value(first_member(record, "type"));
    Entry *entry = draft_new_entry(reader->draft, SCOPE_ASSOCIATION, name, reader->origin);
    g_ptr_array_add(reader->draft->shares, entry);
    return read_json_fields(reader, record, g_strcmp0(type, "USER") == 0 ? of_user : of_account, entry) &&
           read_json_fields(reader, record, of_both, entry);
}

static char *spell_reservation_flags(const json_t *value)
{
    return spell_words(value,
                       "REOCCURRING=|TRES_PER_NODE=|FORCE_START=|SKIP=|DURATION_PLUS=|DURATION_MINUS=");
}

/* Without GRES, it only sums up the nodes and cores. */
static char *spell_reserved_tres(const json_t *value)
{
    return json_is_string(value) && strstr(json_string_value(value), "gres/") != NULL ? spell_value(value)
                                                                                      : NULL;
}

static const JsonField reservation_fields[] = {
    {"node_list", "Nodes", spell_value},
    {"start_time", "StartTime", NULL},
    {"end_time", "EndTime", NULL},
    {"flags", "Flags", spell_reservation_flags},
    {"users", "Users", NULL},
    {"accounts", "Accounts", NULL},
    {"groups", "Groups", NULL},
    {"licenses", "Licenses", NULL},
    {"tres", "TRES", spell_reserved_tres},
    {"max_start_delay", "MaxStartDelay", spell_if_not_zero},
    {0},
};

static gboolean read_reserved_cores(JsonReader *reader, const json_t *record, Entry *reservation)
{
    static const JsonField total[] = {{"core_count", "CoreCnt", NULL}, {0}}; /* all that 22.05 tells */
    const json_t *nodes = first_member(record, "core_specializations");
    for (gsize i = 0; i < json_array_size(nodes); i++) {
        g_autofree char *node = spell_value(first_member(json_array_get(nodes, i), "node"));
        g_autofree char *cores = spell_value(first_member(json_array_get(nodes, i), "core"));
        g_autofree char *ids =
            node != NULL && cores != NULL ? g_strconcat(node, ":", cores, NULL) : g_strdup("?");
        if (!draft_set(reader->draft, reservation, "CoreIDs", ids, reader->origin, reader->error))
            return FALSE;
    }
    return integer_of(first_member(record, "core_spec_cnt"), 0) <= 0 ||
           read_json_fields(reader, record, total, reservation);
}

gboolean read_json_reservation(JsonReader *reader, const json_t *record)
{
    const GpusimTrace *trace = reader->draft->trace;
    if (trace != NULL && trace->has_dates && trace->timezone == NULL)
        warn_as(reader->draft->warnings, GPUSIM_KIND_GUESS,
                "%s: the times of reservations in JSON are in UTC; if the trace's dates are local, give "
                "--timezone.",
                reader->origin.place);
    const char *name = name_of_record(reader, record, "name", "a reservation");
    Entry *entry =
        name != NULL ? draft_new_entry(reader->draft, SCOPE_RESERVATION, name, reader->origin) : NULL;
    if (entry == NULL)
        return FALSE;
    entry->is_listed = TRUE;
    return read_json_fields(reader, record, reservation_fields, entry) &&
           read_reserved_cores(reader, record, entry) && draft_add(reader->draft, entry, reader->error);
}
