/* Power saving: SuspendTime and its kin, and the time that a node takes to boot. */
#include "config/building/build.h"

#include "base/quantity.h"
#include "base/words.h"
#include "config/draft/values.h"
#include "model/power.h"
#include "model/trace.h"

/* Slurm's defaults. The rates are in nodes a minute. */
enum {
    SUSPEND_TIMEOUT_S = 30,
    RESUME_TIMEOUT_S = 60,
    SUSPEND_RATE = 60,
    RESUME_RATE = 300,
};

PowerTimes read_power_times(const Entry *entry, GError **error)
{
    Values values = {entry, error};
    gboolean has_idle_time = entry_get(entry, "SuspendTime") != NULL;
    return (PowerTimes){
        .idle_s = value_duration(values, "SuspendTime", 1, has_idle_time ? GPUSIM_UNLIMITED : NOT_STATED),
        .shutdown_s = value_duration(values, "SuspendTimeout", 1, NOT_STATED),
        .boot_s = value_duration(values, "BootTime", 1, NOT_STATED),
    };
}

/* Keeps the first `count` nodes of a list of hosts and node sets powered up. */
static void keep_nodes_up(GpusimCluster *cluster, const Draft *draft, Origin origin, const char *list,
                          gint64 count, GError **error)
{
    g_autofree Bitset *nodes = bitset_new(cluster->node_count);
    g_autoptr(GPtrArray) names = entry_expand(draft->global, list, origin, error);
    for (guint i = 0; names != NULL && i < names->len && *error == NULL; i++)
        if (!add_node_or_set(cluster, draft, names->pdata[i], nodes, error) && origin.strict)
            set_input_error(error, "%s: SuspendExcNodes names node %s, which is not defined", origin.place,
                            (const char *)names->pdata[i]);
    BITSET_FOREACH (node, nodes, cluster->node_count)
        if (count-- > 0)
            cluster->nodes[node].power.idle_s = GPUSIM_UNLIMITED;
}

/* "a[1-9]:2,b[1-4]" spares two of the first nine nodes, and all of the rest. */
static void read_spared_nodes(GpusimCluster *cluster, const Draft *draft, Values values)
{
    g_auto(GStrv) pieces = g_strsplit(value_text(values, "SuspendExcNodes", ""), ":", -1);
    const char *list = pieces[0];
    for (char **next = pieces + (list != NULL); list != NULL && values_ok(values); next++) {
        char *comma = *next != NULL ? strchr(*next, ',') : NULL;
        gint64 count = MAX_NODES;
        if (comma != NULL)
            *comma = '\0';
        if (*next != NULL && (!parse_count(*next, &count) || (comma == NULL && next[1] != NULL)))
            values_refuse(values, "SuspendExcNodes", "a form such as a[1-9]:2,b[1-4]");
        else if (values_spend(values, cluster->node_count / 64))
            keep_nodes_up(cluster, draft, entry_get(values.entry, "SuspendExcNodes")->origin, list, count,
                          values.error);
        list = comma != NULL ? comma + 1 : NULL;
    }
}

static void read_spared_partitions(GpusimCluster *cluster, Values values)
{
    g_auto(GStrv) names = g_strsplit(value_text(values, "SuspendExcParts", ""), ",", -1);
    for (char **name = names; *name != NULL && values_spend(values, cluster->node_count / 64); name++) {
        int partition = cluster_find_partition(cluster, g_strstrip(*name));
        if (partition < 0)
            values_refuse_or_warn(values, "SuspendExcParts", "names of partitions", GPUSIM_KIND_DETAIL,
                                  "SuspendExcParts names the partition %.60s, which is not defined.", *name);
        else
            BITSET_FOREACH (node, cluster->partitions[partition].nodes, cluster->node_count)
                cluster->nodes[node].power.idle_s = GPUSIM_UNLIMITED;
    }
}

/* Slurm saves power if a SuspendTime is set anywhere. */
static gboolean has_suspend_time(const GpusimCluster *cluster)
{
    gboolean is_set = powers_down(cluster->power.times);
    for (guint i = 0; i < cluster->partition_count; i++)
        is_set |= powers_down(cluster->partitions[i].power);
    for (guint i = 0; i < cluster->node_count; i++)
        is_set |= powers_down(cluster->nodes[i].power);
    return is_set;
}

static gint64 read_resume_timeout(const Draft *draft, Values global)
{
    gint64 longest_s = value_duration(global, "ResumeTimeout", 1, RESUME_TIMEOUT_S);
    for (guint i = 0; i < draft->partitions->len; i++) {
        gint64 own_s =
            value_duration((Values){draft->partitions->pdata[i], global.error}, "ResumeTimeout", 1, 0);
        longest_s = MAX(longest_s, own_s);
    }
    return longest_s;
}

static gboolean lacks_boot_time(const GpusimCluster *cluster)
{
    for (guint node = 0; node < cluster->node_count; node++) {
        PowerTimes times = node_power_times(cluster, node);
        if (times.boot_s == NOT_STATED && (powers_down(times) || cluster->nodes[node].is_cloud))
            return TRUE;
    }
    return FALSE;
}

static void put_setting(GpusimCluster *cluster, const char *key, gint64 seconds)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, seconds);
    g_hash_table_insert(cluster->settings, (gpointer)key, g_string_chunk_insert(cluster->text, text));
}

/* No setting of Slurm has the boot time. The record is read with the settings under which it was made. */
static void choose_boot_time(GpusimCluster *cluster, const GpusimTrace *trace)
{
    const GpusimCluster *site = cluster_site(cluster);
    guint jobs = 0;
    gint64 boot_s = trace != NULL && trace->is_recorded && site->power.is_saved
                        ? estimate_boot_time(site, trace, site->power.longest_boot_s, &jobs)
                        : -1;
    cluster->power.times.boot_s = boot_s >= 0 ? boot_s : cluster->power.longest_boot_s;
    cluster->power.guesses_boot = boot_s < 0;
    if (boot_s >= 0) {
        put_setting(cluster, "BootTime", boot_s);
        warn(cluster->warnings,
             "Nodes are taken to boot in %" G_GINT64_FORMAT
             " s, going by the recorded waits of %u job%s that "
             "found them powered down; --set BootTime=SECONDS states the time.",
             boot_s, jobs, plural(jobs));
    } else {
        warn_about(cluster->warnings, GPUSIM_KIND_GUESS, "BootTime",
                   "No record shows how long nodes take to boot, so they take all of ResumeTimeout, "
                   "%" G_GINT64_FORMAT " s; --set BootTime=SECONDS states the time.",
                   cluster->power.longest_boot_s);
    }
}

gboolean read_power_rules(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    Values values = {draft->global, error};
    PowerRules *rules = &cluster->power;
    rules->times = read_power_times(draft->global, error);
    if (rules->times.idle_s == NOT_STATED)
        rules->times.idle_s = GPUSIM_UNLIMITED;
    if (rules->times.shutdown_s == NOT_STATED)
        rules->times.shutdown_s = SUSPEND_TIMEOUT_S;
    rules->suspend_rate = value_count(values, "SuspendRate", G_MAXUINT16, SUSPEND_RATE);
    rules->resume_rate = value_count(values, "ResumeRate", G_MAXUINT16, RESUME_RATE);
    rules->longest_boot_s = read_resume_timeout(draft, values);
    rules->is_saved = has_suspend_time(cluster);
    if (rules->is_saved) {
        read_spared_nodes(cluster, draft, values);
        read_spared_partitions(cluster, values);
    }
    return values_ok(values);
}

/* Leaves in `settings` only what matters and what the nodes do not show. SuspendTime=INFINITE stays,
 * since released baselines have it in the cluster's digest. */
static void trim_settings(GpusimCluster *cluster)
{
    static const char *const idle_keys[] = {"SuspendTimeout", "SuspendRate", "ResumeRate", "ResumeTimeout"};
    if (cluster->power.longest_boot_s != RESUME_TIMEOUT_S) /* it may have been a partition's */
        put_setting(cluster, "ResumeTimeout", cluster->power.longest_boot_s);
    g_hash_table_remove(cluster->settings, "SuspendExcNodes");
    g_hash_table_remove(cluster->settings, "SuspendExcParts");
    for (gsize i = 0; i < G_N_ELEMENTS(idle_keys) && !cluster->power.is_saved; i++)
        g_hash_table_remove(cluster->settings, idle_keys[i]);
}

gboolean build_power(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    if (!read_power_rules(cluster, draft, error))
        return FALSE;
    trim_settings(cluster);
    if (cluster->power.is_saved && lacks_boot_time(cluster))
        choose_boot_time(cluster, draft->trace);
    if (draft->has_sleeping_nodes && !cluster->power.is_saved && !cluster_site(cluster)->power.is_saved)
        warn_as(
            cluster->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
            "Nodes were powered down, but no SuspendTime is given, so here they never are. Listings may lack "
            "that of a partition or a node; add it with --set, as in 'PartitionName=NAME SuspendTime=600'.");
    return TRUE;
}
