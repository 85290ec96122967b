/* The statements of nodes and partitions. */
#include "config/writing/statements.h"

#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/words.h"

static void put_for_each_gpu(Statement *statement, const char *key, const Node *node, const gint32 *numbers)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (gint32 i = 0; numbers != NULL && i < node->gpus; i++)
        g_string_append_printf(list, "%s%d", i > 0 ? "," : "", numbers[i]);
    put_text(statement, key, list->str, "");
}

static void put_gpus(Statement *statement, const GpusimCluster *cluster, const Node *node)
{
    g_autoptr(GString) gres = g_string_new(NULL);
    for (guint i = 0; i < node->group_count; i++) {
        const char *type = names_text(cluster->gpu_types, node->groups[i].type);
        g_string_append_printf(gres, "%sgpu:%s%s%d", i > 0 ? "," : "", type, *type != '\0' ? ":" : "",
                               node->groups[i].count);
    }
    if (node->shards + node->mps > 0)
        g_string_append_printf(gres, ",%s:%" G_GINT64_FORMAT, node->shards > 0 ? "shard" : "mps",
                               node_count_parts(node));
    put_text(statement, "Gres", gres->str, "");
    put_for_each_gpu(statement, "GpuSockets", node, node->gpu_sockets);
    put_count(statement, "RestrictedCoresPerGPU", node->restricted_cores, 0);
    put_for_each_gpu(statement, "GpuShards", node, node->gpu_parts);
}

static void put_power(Statement *statement, PowerTimes times)
{
    if (times.idle_s == GPUSIM_UNLIMITED)
        put_text(statement, "SuspendTime", "INFINITE", NULL);
    else
        put_count(statement, "SuspendTime", times.idle_s, NOT_STATED);
    put_count(statement, "SuspendTimeout", times.shutdown_s, NOT_STATED);
    put_count(statement, "BootTime", times.boot_s, NOT_STATED);
}

static void put_hardware(Statement *statement, const GpusimCluster *cluster, const Node *node)
{
    put_count(statement, "CPUs", node->cpus, 0);
    if (node->sockets != node->cpus) {
        put_count(statement, "Sockets", node->sockets, 0);
        put_count(statement, "CoresPerSocket", node->cpus / node->sockets / node->threads, 0);
        put_count(statement, "ThreadsPerCore", node->threads, 0);
    }
    put_count(statement, "RealMemory", node->mem_mb, 0);
    put_count(statement, "CoreSpecCount", node->system_cpus / node->threads, 0);
    put_count(statement, "MemSpecLimit", node->system_mem_mb, 0);
    put_gpus(statement, cluster, node);
    put_text(statement, "Features", node->features, "");
    put_count(statement, "Weight", node->weight, 1);
    put_power(statement, node->power);
    put_text(statement, "State", node->down ? "DOWN" : node->is_cloud ? "CLOUD" : "", "");
}

/* One for each kind of node. */
void state_nodes(const GpusimCluster *cluster, GPtrArray *statements)
{
    guint first = statements->len;
    g_autoptr(Names) kinds = names_new();
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < cluster->node_count; i++) {
        Statement *statement = statement_add(statements, SCOPE_NODE, "");
        put_hardware(statement, cluster, &cluster->nodes[i]);
        g_autoptr(GString) hardware = g_string_new(NULL);
        for (guint word = 0; word < statement->words->len; word++)
            g_string_append_c(g_string_append(hardware, statement->words->pdata[word]), '\n');
        guint kind = names_intern(kinds, hardware->str) - 1;
        if (kind == members->len)
            g_ptr_array_add(members, g_ptr_array_new());
        else
            g_ptr_array_remove_index(statements, statements->len - 1);
        g_ptr_array_add(members->pdata[kind], (gpointer)cluster->nodes[i].name);
    }
    for (guint kind = 0; kind < members->len; kind++) {
        const GPtrArray *names = members->pdata[kind];
        Statement *statement = statements->pdata[first + kind];
        GString *list = g_string_new(NULL);
        hostlist_append(list, (const char *const *)names->pdata, names->len);
        g_free(statement->name);
        statement->name = g_string_free(list, FALSE);
    }
}

/* What a partition has unless it says otherwise. */
static gint64 global_amount(GHashTable *settings, const char *key)
{
    const char *text = settings != NULL ? g_hash_table_lookup(settings, key) : NULL;
    gint64 amount = 0;
    return text != NULL && parse_size(text, &amount) ? amount : 0;
}

static void put_memory_rule(Statement *statement, GHashTable *settings, MemoryRule rule, const char *per_node,
                            const char *per_cpu)
{
    const char *key = rule.per_cpu ? per_cpu : per_node;
    gboolean global_is_hidden = rule.per_cpu && global_amount(settings, per_node) > 0;
    put_count(statement, key, rule.mb, global_is_hidden ? 0 : global_amount(settings, key));
}

static void put_sharing(Statement *statement, const GpusimCluster *cluster, const Partition *partition)
{
    g_autofree char *counted = g_strdup_printf(
        "%s:%d", partition->oversubscribe == SHARE_YES ? "YES" : "FORCE", partition->jobs_per_core);
    if (partition->oversubscribe != SHARE_NO)
        put_text(statement, "OverSubscribe",
                 partition->oversubscribe == SHARE_EXCLUSIVE ? "EXCLUSIVE" : counted, NULL);
    put_text(statement, "ExclusiveUser", partition->exclusive_user ? "YES" : "", "");
    put_text(statement, "ExclusiveTopo", partition->exclusive_topo ? "YES" : "", "");
    if (partition->topology != NULL && partition->topology != cluster->topologies->pdata[0])
        put_text(statement, "Topology", partition->topology->name, NULL);
    if (partition->least_loaded &&
        word_index(cluster_setting(cluster, "SelectTypeParameters"), ',', "CR_LLN") < 0)
        put_text(statement, "LLN", "YES", NULL);
    put_count(statement, "MaxCPUsPerNode", partition->max_node_cpus, 0);
}

static void put_accounting(Statement *statement, const GpusimCluster *cluster, const Partition *partition)
{
    put_text(statement, "AllowAccounts", partition->accounts.allow, NULL);
    put_text(statement, "DenyAccounts", partition->accounts.deny, NULL);
    put_text(statement, "AllowQos", partition->qos.allow, NULL);
    put_text(statement, "DenyQos", partition->qos.deny, NULL);
    put_text(statement, "RootOnly", partition->root_only ? "YES" : "", "");
    put_text(statement, "ReqResv", partition->needs_reservation ? "YES" : "", "");
    if (partition->own_qos >= 0)
        put_text(statement, "QOS", g_array_index(cluster->accounting.qos, Qos, partition->own_qos).name,
                 NULL);
    put_count(statement, "PriorityJobFactor", partition->job_factor, 1);
    g_autoptr(GString) weights = g_string_new(NULL);
    for (guint i = 0; i < partition->billing->len; i++) {
        const TresAmount *weight = &g_array_index(partition->billing, TresAmount, i);
        append_tres(weights, weight->tres, weight->amount);
    }
    put_text(statement, "TRESBillingWeights", weights->str, "");
    if (partition->preempt_mode != PREEMPT_INHERIT)
        put_words(statement, "PreemptMode", SCOPE_PREEMPT_MODE, 1U << partition->preempt_mode);
    put_count(statement, "GraceTime", partition->grace_s, 0);
}

static void put_rules(Statement *statement, const GpusimCluster *cluster, GHashTable *settings,
                      const Partition *partition)
{
    put_count(statement, "PriorityTier", partition->tier, 1);
    put_duration(statement, "DefaultTime", partition->default_limit_s, 0);
    put_duration(statement, "MaxTime", partition->max_limit_s, GPUSIM_UNLIMITED);
    put_count(statement, "MinNodes", partition->min_nodes, 0);
    put_count(statement, "MaxNodes", partition->max_nodes, MAX_COUNT);
    put_memory_rule(statement, settings, partition->default_mem, "DefMemPerNode", "DefMemPerCPU");
    put_memory_rule(statement, settings, partition->max_mem, "MaxMemPerNode", "MaxMemPerCPU");
    put_count(statement, "DefMemPerGPU", partition->default_gpu_mem_mb,
              global_amount(settings, "DefMemPerGPU"));
    put_count(statement, "DefCpuPerGPU", partition->default_gpu_cpus,
              global_amount(settings, "DefCpuPerGPU"));
    put_sharing(statement, cluster, partition);
    put_accounting(statement, cluster, partition);
    put_power(statement, partition->power);
    put_text(statement, "State", partition->up ? "" : "DOWN", "");
}

void state_partitions(const GpusimCluster *cluster, GHashTable *settings, GPtrArray *statements)
{
    if (cluster->takes_any_partition) {
        Statement *defaults = statement_add(statements, SCOPE_PARTITION, "DEFAULT");
        put_rules(defaults, cluster, settings, cluster->partitions);
        if (defaults->words->len == 0)
            g_ptr_array_remove_index(statements, statements->len - 1);
        return;
    }
    for (guint i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        Statement *statement = statement_add(statements, SCOPE_PARTITION, partition->name);
        put_nodes(statement, cluster, partition->nodes);
        if (cluster->has_default_partition && i == cluster->default_partition)
            put_text(statement, "Default", "YES", NULL);
        put_rules(statement, cluster, settings, partition);
    }
}
