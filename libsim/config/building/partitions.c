/* Partitions: their nodes, defaults and maxima. */
#include "config/building/build.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/tres-values.h"
#include "config/inferring/infer.h"

static const Entry *find_node_set(const Draft *draft, const char *name)
{
    for (guint i = draft->node_sets->len; i-- > 0;) {
        const Entry *set = g_ptr_array_index(draft->node_sets, i);
        if (strcmp(set->name, name) == 0)
            return set;
    }
    return NULL;
}

/* Adds the nodes that a partition or a NodeSet names. */
/* NOLINTNEXTLINE(misc-no-recursion): a NodeSet holds no NodeSet */
static void add_members(const GpusimCluster *cluster, const Draft *draft, Values values, Bitset *members)
{
    const char *feature = value_text(values, "Features", NULL);
    gboolean all = same_word(value_text(values, "Nodes", ""), "ALL");
    gboolean scans = (all || feature != NULL) && values_spend(values, cluster->node_count / (all ? 64 : 8));
    for (guint i = 0; i < cluster->node_count && scans; i++)
        if (all || word_index(cluster->nodes[i].features, ',', feature) >= 0)
            bitset_add(members, i);

    g_autoptr(GPtrArray) names = value_hosts(values, "Nodes");
    for (guint i = 0; i < names->len && !all && values_ok(values); i++) {
        const char *name = g_ptr_array_index(names, i);
        gboolean is_partition = values.entry->scope == SCOPE_PARTITION;
        int node = cluster_find_node(cluster, name);
        if (node >= 0)
            bitset_add(members, (guint)node);
        else if (is_partition && find_node_set(draft, name) != NULL)
            add_members(cluster, draft, (Values){find_node_set(draft, name), values.error}, members);
        else
            set_input_error(values.error,
                            "%s: %s %s names node %s, which is not defined; check its spelling "
                            "and leading zeros against the NodeName lines",
                            entry_get(values.entry, "Nodes")->origin.place,
                            is_partition ? "partition" : "NodeSet", values.entry->name, name);
    }
}

gboolean add_node_or_set(const GpusimCluster *cluster, const Draft *draft, const char *name, Bitset *nodes,
                         GError **error)
{
    int node = cluster_find_node(cluster, name);
    const Entry *set = node < 0 ? find_node_set(draft, name) : NULL;
    if (node >= 0)
        bitset_add(nodes, (guint)node);
    else if (set != NULL)
        add_members(cluster, draft, (Values){set, error}, nodes);
    return node >= 0 || set != NULL;
}

/* The partition's own rule, or else the cluster's. An amount per node wins over one per CPU. */
static MemoryRule read_memory_rule(Values own, Values global, const char *per_node, const char *per_cpu)
{
    Values values = value_size(own, per_node) > 0 || value_size(own, per_cpu) > 0 ? own : global;
    gint64 node_mb = value_size(values, per_node);
    return node_mb > 0 ? (MemoryRule){node_mb, FALSE} : (MemoryRule){value_size(values, per_cpu), TRUE};
}

static void read_sharing(Partition *partition, Values values)
{
    g_auto(GStrv) parts = g_strsplit(value_text(values, "OverSubscribe", "NO"), ":", 2);
    int mode = parts[0] != NULL ? word_index("NO|YES|FORCE|EXCLUSIVE|FALSE|TRUE", '|', parts[0]) : -1;
    gint64 jobs = 4;
    if (mode < 0 ||
        (parts[1] != NULL && (!parse_count(parts[1], &jobs) || jobs < 1 || jobs > MAX_JOBS_PER_CORE)))
        values_refuse(values, "OverSubscribe", "NO, EXCLUSIVE, YES[:1-64] or FORCE[:1-64]");
    partition->oversubscribe = (OverSubscribe)(MAX(mode, 0) % 4);
    partition->jobs_per_core = (gint32)jobs;

    int exclusive = value_choice(values, "Exclusive", "NO|USER|NODE|TOPO", 0);
    partition->exclusive_user = value_flag(values, "ExclusiveUser") || exclusive == 1;
    partition->exclusive_topo = value_flag(values, "ExclusiveTopo") || exclusive == 3;
    if (exclusive > 1)
        partition->oversubscribe = SHARE_EXCLUSIVE;
}

static AccessList read_access(GpusimCluster *cluster, Values values, const char *allow_key,
                              const char *deny_key)
{
    const char *allow = value_text(values, allow_key, "ALL");
    const char *deny = value_text(values, deny_key, NULL);
    if (!same_word(allow, "ALL"))
        return (AccessList){.allow = g_string_chunk_insert(cluster->text, allow)};
    return (AccessList){.deny = deny != NULL ? g_string_chunk_insert(cluster->text, deny) : NULL};
}

/* The old Priority= overrides both the tier and the job factor, unless a change sets one of them. */
static gint64 read_rank(Values values, const char *key)
{
    const Item *item = entry_get(values.entry, key);
    gint64 rank = value_count(values, key, G_MAXINT32, 1);
    return item != NULL && item->origin.change ? rank : value_count(values, "Priority", G_MAXINT32, rank);
}

static int read_own_qos(GpusimCluster *cluster, Values values)
{
    const char *name = value_text(values, "QOS", "");
    int qos = accounting_find_qos(&cluster->accounting, name);
    if (qos >= 0 || *name == '\0' || is_one_of(name, "N/A|NONE"))
        return qos;
    values_refuse_or_warn(values, "QOS", "a QOS that a file or a QOS= line defines, or NONE",
                          GPUSIM_KIND_DOUBTFUL_INPUT,
                          "A partition has the QOS %s, which is not defined, so its limits are missing; "
                          "give the output of sacctmgr -P show qos as another --cluster.",
                          name);
    return -1;
}

static void read_accounting(GpusimCluster *cluster, Partition *partition, Values values)
{
    partition->job_factor = read_rank(values, "PriorityJobFactor");
    partition->max_node_cpus = value_count(values, "MaxCPUsPerNode", MAX_COUNT, 0) % MAX_COUNT;
    partition->own_qos = read_own_qos(cluster, values);
    partition->billing = g_array_new(FALSE, FALSE, sizeof(TresAmount));
    value_tres_weights(cluster, values, "TRESBillingWeights", partition->billing);
    partition->preempt_mode = value_preempt_mode(cluster, values);
    partition->grace_s = value_duration(values, "GraceTime", 1, 0);
}

static void read_partition(GpusimCluster *cluster, const Draft *draft, Partition *partition, Values values)
{
    Values global = {draft->global, values.error};
    partition->up = value_choice(values, "State", "UP|DOWN|DRAIN|INACTIVE", 0) == 0;
    partition->tier = read_rank(values, "PriorityTier");
    partition->max_limit_s = value_limit(values, "MaxTime", GPUSIM_UNLIMITED);
    partition->default_limit_s = value_limit(values, "DefaultTime", 0);
    if (partition->default_limit_s > partition->max_limit_s)
        partition->default_limit_s = 0;
    partition->min_nodes = value_count(values, "MinNodes", MAX_COUNT, 0);
    partition->max_nodes = value_count(values, "MaxNodes", MAX_COUNT, MAX_COUNT);
    partition->default_mem = read_memory_rule(values, global, "DefMemPerNode", "DefMemPerCPU");
    partition->max_mem = read_memory_rule(values, global, "MaxMemPerNode", "MaxMemPerCPU");
    partition->default_gpu_mem_mb =
        value_size(entry_get(values.entry, "DefMemPerGPU") != NULL ? values : global, "DefMemPerGPU");
    partition->default_gpu_cpus =
        value_count(values, "DefCpuPerGPU", G_MAXUINT16, value_count(global, "DefCpuPerGPU", G_MAXUINT16, 0));
    partition->least_loaded = value_flag(values, "LLN") ||
                              word_index(value_text(global, "SelectTypeParameters", ""), ',', "CR_LLN") >= 0;
    partition->accounts = read_access(cluster, values, "AllowAccounts", "DenyAccounts");
    partition->qos = read_access(cluster, values, "AllowQos", "DenyQos");
    Values overtime = entry_get(values.entry, "OverTimeLimit") != NULL ? values : global;
    gint64 overtime_s = 0;
    if (parse_slurm_limit(value_text(overtime, "OverTimeLimit", "0"), &overtime_s))
        cluster->overtime_s = MAX(cluster->overtime_s, overtime_s);
    partition->root_only = value_flag(values, "RootOnly");
    partition->needs_reservation = value_flag(values, "ReqResv");
    partition->power = read_power_times(values.entry, values.error);
    read_sharing(partition, values);
    read_accounting(cluster, partition, values);
}

/* The last that says Default=YES, with changes counting as later than files. */
static void choose_default(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    gboolean by_change = FALSE;
    for (guint i = 0; i < draft->partitions->len; i++) {
        const Entry *entry = g_ptr_array_index(draft->partitions, i);
        if (!value_flag((Values){entry, error}, "Default") ||
            (by_change && !entry_get(entry, "Default")->origin.change))
            continue;
        by_change = entry_get(entry, "Default")->origin.change;
        cluster->default_partition = i;
        cluster->has_default_partition = TRUE;
    }
}

gboolean build_partitions(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    cluster->takes_any_partition = draft->partitions->len == 0;
    cluster->partition_count = MAX(1, draft->partitions->len);
    cluster->partitions = g_new0(Partition, cluster->partition_count);

    g_autofree Bitset *unused = bitset_new(cluster->node_count);
    for (guint node = 0; node < cluster->node_count; node++)
        bitset_add(unused, node);
    for (guint i = 0; i < cluster->partition_count; i++) {
        Partition *partition = &cluster->partitions[i];
        Values values = {
            cluster->takes_any_partition ? draft->partition_default : draft->partitions->pdata[i], error};
        partition->name = keep_name(cluster, cluster->takes_any_partition ? "all" : values.entry->name);
        partition->nodes = bitset_new(cluster->node_count);
        add_members(cluster, draft, values, partition->nodes);
        read_partition(cluster, draft, partition, values);
        for (guint word = 0; word < bitset_words(cluster->node_count); word++) {
            partition->nodes[word] |= cluster->takes_any_partition ? unused[word] : 0;
            unused[word] &= ~partition->nodes[word];
        }
    }
    choose_default(cluster, draft, error);
    join_inferred_partitions(cluster, draft, unused);
    warn_about_nodes(cluster, unused, "No partition holds", ", so no job runs there.");
    return *error == NULL;
}
