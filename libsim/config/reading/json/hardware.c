/* Nodes and partitions. Where a field has two paths, the second is that of Slurm 21.08 and 22.05.
 * Slurm leaves DefCpuPerGPU, DefMemPerGPU and, in most releases, the default partition and PreemptMode out of
 * its JSON. sinfo's has partitions from 23.02. */
#include "config/reading/json/records.h"

#include "base/words.h"
#include "config/reading/inventory.h"

enum {
    SHARED_FORCE = 0x8000, /* a bit in a partition's number of jobs on a core */
    NO_VAL_16 = 0xFFFE,
};

/* A node without GRES or features must say so, or the listing would seem to lack the column. */
static char *spell_or_empty(const json_t *value)
{
    char *text = spell_value(value);
    return text != NULL ? text : g_strdup("");
}

static const JsonField node_fields[] = {
    {"cpus", "CPUs", NULL},
    {"sockets", "Sockets", NULL},
    {"cores", "CoresPerSocket", NULL},
    {"threads", "ThreadsPerCore", NULL},
    {"real_memory", "RealMemory", NULL},
    {"specialized_cores", "CoreSpecCount", spell_if_not_zero},
    {"specialized_cpus", "CPUSpecList", NULL},
    {"specialized_memory", "MemSpecLimit", spell_if_not_zero},
    {"res_cores_per_gpu", "RestrictedCoresPerGPU", spell_if_not_zero},
    {"weight", "Weight", NULL},
    {"features", "Features", spell_or_empty},
    {"gres", "Gres", spell_or_empty},
    {0},
};

/* A path that ends in "minimum" has a "maximum" beside it. */
static const JsonField group_fields[] = {
    {"cpus.minimum", "CPUs", NULL},
    {"sockets.minimum", "Sockets", NULL},
    {"cores.minimum", "CoresPerSocket", NULL},
    {"threads.minimum", "ThreadsPerCore", NULL},
    {"memory.minimum", "RealMemory", NULL},
    {"weight.minimum", "Weight", NULL},
    {"features.total", "Features", spell_or_empty},
    {"gres.total", "Gres", spell_or_empty},
    {0},
};

static char *spell_time_limit(const json_t *value)
{
    char *minutes = spell_if_not_empty(value);
    return minutes != NULL ? minutes : g_strdup("UNLIMITED");
}

static char *spell_overrun(const json_t *value)
{
    return integer_of(value, 0) == NO_VAL_16 ? NULL : spell_if_not_zero(value);
}

static char *spell_jobs_per_core(const json_t *value)
{
    gint64 shares = integer_of(value, 1);
    if (shares == 0 || shares == 1)
        return g_strdup(shares == 0 ? "EXCLUSIVE" : "NO");
    return g_strdup_printf("%s:%" G_GINT64_FORMAT, shares & SHARED_FORCE ? "FORCE" : "YES",
                           shares & ~SHARED_FORCE);
}

/* Up to 22.05, "disabled" stands for a mode that is not set too. */
static char *spell_preempt_mode(const json_t *value)
{
    return spell_words(value, "CLUSTER_GLOBAL=|DISABLED=OFF|disabled=|gang_schedule=GANG");
}

static char *spell_state(const json_t *value)
{
    g_autofree char *state = spell_value(value);
    return state != NULL && is_one_of(state, "UP|DOWN|DRAIN|INACTIVE") ? g_steal_pointer(&state) : NULL;
}

static const JsonField partition_fields[] = {
    {"maximums.time|max_time_limit", "MaxTime", spell_time_limit},
    {"defaults.time|default_time_limit", "DefaultTime", NULL},
    {"maximums.nodes|maximum_nodes_per_job", "MaxNodes", NULL},
    {"minimums.nodes|min nodes per job", "MinNodes", spell_if_not_zero},
    {"maximums.cpus_per_node|maximum_cpus_per_node", "MaxCPUsPerNode", NULL},
    {"maximums.cpus_per_socket", "MaxCPUsPerSocket", NULL},
    {"maximums.over_time_limit|over_time_limit", "OverTimeLimit", spell_overrun},
    {"maximums.shares", "OverSubscribe", spell_jobs_per_core},
    {"partition.oversubscribe", "OverSubscribe", NULL},
    {"partition.exclusive", "Exclusive", NULL},
    {"partition.state|state", "State", spell_state},
    {"priority.tier|priority_tier", "PriorityTier", NULL},
    {"priority.job_factor|priority_job_factor", "PriorityJobFactor", NULL},
    {"accounts.allowed|allowed_accounts", "AllowAccounts", NULL},
    {"accounts.deny|denied_accounts", "DenyAccounts", NULL},
    {"groups.allowed|allowed_groups", "AllowGroups", NULL},
    {"qos.allowed|allowed_qos", "AllowQos", NULL},
    {"qos.deny|denied_qos", "DenyQos", NULL},
    {"qos.assigned|qos", "QOS", NULL},
    {"tres.billing_weights|billing_weights", "TRESBillingWeights", NULL},
    {"grace_time|preemption_grace_time", "GraceTime", spell_if_not_zero},
    {"preempt_mode|preemption_mode", "PreemptMode", spell_preempt_mode},
    {"alternate|alternative", "Alternate", NULL},
    {0},
};

/* Slurm 21.08 and 23.02 print one number, whose top bit says that it is per CPU. */
static const struct {
    const char *per_cpu, *per_node, *either;
    const char *cpu_key, *node_key;
} memory_rules[] = {
    {"defaults.partition_memory_per_cpu|default_memory_per_cpu",
     "defaults.partition_memory_per_node|default_memory_per_node",
     "defaults.memory_per_cpu|default_memory_per_cpu", "DefMemPerCPU", "DefMemPerNode"},
    {"maximums.partition_memory_per_cpu|maximum_memory_per_cpu",
     "maximums.partition_memory_per_node|maximum_memory_per_node",
     "maximums.memory_per_cpu|maximum_memory_per_node", "MaxMemPerCPU", "MaxMemPerNode"},
};

static const struct {
    const char *flags, *key;
} partition_flags[] = {
    {"DEFAULT", "Default"},
    {"ROOT_ONLY", "RootOnly"},
    {"REQ_RESV|reservation_required", "ReqResv"},
    {"LLN|least_loaded_nodes", "LLN"},
    {"EXCLUSIVE_USER", "ExclusiveUser"},
};

static gboolean read_memory_rules(JsonReader *reader, const json_t *record, Entry *partition)
{
    for (gsize i = 0; i < G_N_ELEMENTS(memory_rules); i++) {
        const json_t *per_cpu = first_member(record, memory_rules[i].per_cpu);
        const json_t *per_node = first_member(record, memory_rules[i].per_node);
        gint64 either = integer_of(first_member(record, memory_rules[i].either), 0);
        gboolean is_split = per_cpu != NULL && per_node != NULL;
        const json_t *raw = first_member(record, memory_rules[i].either);
        if (!is_split && json_is_real(raw) && json_real_value(raw) < -1)
            return fail(reader->error, "%s: %s has been rounded, as jq does; give Slurm's output as it is",
                        reader->origin.place, memory_rules[i].cpu_key);
        gboolean is_per_cpu = is_split ? integer_of(per_cpu, 0) > 0 : either < 0;
        gint64 mb = is_split ? integer_of(is_per_cpu ? per_cpu : per_node, 0) : either & G_MAXINT64;
        g_autofree char *text = mb > 0 && mb <= G_MAXINT32 ? g_strdup_printf("%" G_GINT64_FORMAT, mb) : NULL;
        if (!offer_key(reader, partition, is_per_cpu ? memory_rules[i].cpu_key : memory_rules[i].node_key,
                       text))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_partition_flags(JsonReader *reader, const json_t *flags, Entry *partition)
{
    for (gsize i = 0; json_is_string(json_array_get(flags, i)); i++)
        for (gsize row = 0; row < G_N_ELEMENTS(partition_flags); row++)
            if (is_one_of(json_string_value(json_array_get(flags, i)), partition_flags[row].flags) &&
                !offer_key(reader, partition, partition_flags[row].key, "YES"))
                return FALSE;
    return TRUE;
}

/* "DefCpuPerGPU=6,DefMemPerGPU=4000" */
static gboolean read_job_defaults(JsonReader *reader, const json_t *list, Entry *partition)
{
    g_auto(GStrv) items = g_strsplit(json_is_string(list) ? json_string_value(list) : "", ",", -1);
    for (char **item = items; *item != NULL; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (g_strv_length(parts) == 2 && !offer_key(reader, partition, parts[0], parts[1]))
            return FALSE;
    }
    return TRUE;
}

static Entry *read_partition_rules(JsonReader *reader, const json_t *record)
{
    const char *name = name_of_record(reader, record, "name", "a partition");
    Entry *partition =
        name != NULL ? inventory_get(reader->draft, SCOPE_PARTITION, name, reader->origin, reader->error)
                     : NULL;
    const json_t *flags = first_member(record, "flags");
    if (partition == NULL || !read_json_fields(reader, record, partition_fields, partition) ||
        !read_memory_rules(reader, record, partition) || !read_partition_flags(reader, flags, partition) ||
        !read_job_defaults(reader, first_member(record, "defaults.job"), partition))
        return NULL;
    inventory_note_gap(
        reader->draft, partition,
        flags != NULL
            ? "DefCpuPerGPU and DefMemPerGPU"
            : "the default partition, DefCpuPerGPU, DefMemPerGPU, PreemptMode, LLN and ExclusiveUser");
    return partition;
}

gboolean read_json_partition(JsonReader *reader, const json_t *record)
{
    static const JsonField members[] = {{"nodes.configured|nodes", "Nodes", spell_or_empty}, {0}};
    Entry *partition = read_partition_rules(reader, record);
    if (partition != NULL)
        inventory_put_last(reader->draft, partition);
    return partition != NULL && read_json_fields(reader, record, members, partition);
}

static void note_state(JsonReader *reader, const json_t *value, Entry *node)
{
    g_autofree char *state = spell_or_empty(value);
    inventory_note_state(reader->draft, node, state, reader->origin);
}

gboolean read_json_node(JsonReader *reader, const json_t *record)
{
    const char *name = name_of_record(reader, record, "name", "a node");
    Entry *node =
        name != NULL ? inventory_get(reader->draft, SCOPE_NODE, name, reader->origin, reader->error) : NULL;
    if (node == NULL || !read_json_fields(reader, record, node_fields, node))
        return FALSE;
    note_state(reader, first_member(record, "state"), node);
    note_state(reader, first_member(record, "state_flags"), node);
    g_autofree char *list = spell_or_empty(first_member(record, "partitions"));
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **each = names; *each != NULL; each++) {
        const Entry *partition =
            inventory_get(reader->draft, SCOPE_PARTITION, *each, reader->origin, reader->error);
        if (partition == NULL)
            return FALSE;
        inventory_join(reader->draft, node, partition);
    }
    return TRUE;
}

static gboolean check_alike(JsonReader *reader, const json_t *group)
{
    for (const JsonField *field = group_fields; field->key != NULL; field++) {
        const char *path = field->paths;
        g_autofree char *top = g_strdup_printf("%.*s.maximum", (int)strcspn(path, "."), path);
        if (g_str_has_suffix(path, "minimum") && first_member(group, path) != NULL &&
            !json_equal((json_t *)first_member(group, path), (json_t *)first_member(group, top)))
            return fail(
                reader->error,
                "%s: the nodes of one entry differ in %s; run sinfo with -N, or give scontrol show node",
                reader->origin.place, field->key);
    }
    return TRUE;
}

gboolean read_json_node_group(JsonReader *reader, const json_t *record)
{
    const json_t *names = first_member(record, "nodes.nodes");
    const Entry *partition = first_member(record, "partition.name") != NULL
                                 ? read_partition_rules(reader, first_member(record, "partition"))
                                 : NULL;
    if (*reader->error != NULL || (json_array_size(names) > 0 && !check_alike(reader, record)))
        return FALSE;
    gint64 cost = (gint64)json_array_size(first_member(record, "node.state"));
    for (gsize i = 0; json_is_string(json_array_get(names, i)); i++) {
        Entry *node = inventory_get(reader->draft, SCOPE_NODE, json_string_value(json_array_get(names, i)),
                                    reader->origin, reader->error);
        if (node == NULL || !entry_spend(node, cost, reader->origin, reader->error) ||
            !read_json_fields(reader, record, group_fields, node))
            return FALSE;
        note_state(reader, first_member(record, "node.state"), node);
        if (partition != NULL)
            inventory_join(reader->draft, node, partition);
    }
    return TRUE;
}
