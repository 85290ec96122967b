#include "model/cluster.h"

#include "base/hostlist.h"
#include "base/sized.h"
#include "base/words.h"

#include <gpusim/release.h>

GpusimCluster *cluster_new(void)
{
    GpusimCluster *cluster = g_new0(GpusimCluster, 1);
    cluster->references = 1;
    cluster->gpu_types = names_new();
    cluster->node_index = g_hash_table_new(g_str_hash, g_str_equal);
    cluster->text = g_string_chunk_new(1 << 12);
    cluster->warnings = warnings_new();
    cluster->omissions = warnings_new();
    cluster->what_if_lines = g_new0(char *, 1);
    cluster->priority =
        (PriorityRules){.tres = g_array_new(FALSE, FALSE, sizeof(TresAmount)), .period_s = 300};
    cluster->accounting.qos = g_array_new(FALSE, FALSE, sizeof(Qos));
    cluster->accounting.associations = g_array_new(FALSE, FALSE, sizeof(Association));
    cluster->topologies = g_ptr_array_new_with_free_func((GDestroyNotify)topology_free);
    cluster->reservations = g_array_new(FALSE, FALSE, sizeof(Reservation));
    cluster->outages = g_array_new(FALSE, FALSE, sizeof(Outage));
    cluster->licenses = g_array_new(FALSE, FALSE, sizeof(TresAmount));
    cluster->settings = g_hash_table_new(g_str_hash, g_str_equal);
    cluster->unmodelled = g_hash_table_new(g_str_hash, g_str_equal);
    cluster->approximated = g_hash_table_new(g_str_hash, g_str_equal);
    return cluster;
}

GpusimCluster *cluster_ref(const GpusimCluster *cluster)
{
    GpusimCluster *shared = (GpusimCluster *)cluster;
    g_atomic_int_inc(&shared->references);
    return shared;
}

const GpusimCluster *cluster_baseline(const GpusimCluster *cluster)
{
    while (cluster->baseline != NULL)
        cluster = cluster->baseline;
    return cluster;
}

const GpusimCluster *cluster_site(const GpusimCluster *cluster)
{
    const GpusimCluster *baseline = cluster_baseline(cluster);
    return baseline->unchanged != NULL ? baseline->unchanged : baseline;
}

GpusimCluster *cluster_with_defaults(const GpusimCluster *cluster, ReleaseChoice release)
{
    gboolean is_linear =
        cluster->lacks_select_type && !release_choice_has(release, GPUSIM_BEHAVIOUR_SHARED_NODES_BY_DEFAULT);
    gboolean multifactor = cluster->lacks_priority_type && release.source != RELEASE_BY_DEFAULT
                               ? release_choice_has(release, GPUSIM_BEHAVIOUR_MULTIFACTOR_BY_DEFAULT)
                               : cluster->priority.multifactor;
    if (cluster->maui != NULL || (!is_linear && multifactor == cluster->priority.multifactor))
        return NULL;
    GpusimCluster *copy = g_new(GpusimCluster, 1);
    *copy = *cluster;
    copy->priority.multifactor = multifactor;
    copy->cpu_unit = is_linear ? UNIT_NODE : cluster->cpu_unit;
    copy->tracks_memory &= !is_linear;
    return copy;
}

static void free_rules(GpusimCluster *cluster)
{
    for (guint i = 0; i < cluster->accounting.qos->len; i++) {
        Qos *qos = &g_array_index(cluster->accounting.qos, Qos, i);
        g_array_unref(qos->limits);
        g_clear_pointer(&qos->dated_limits, g_array_unref);
        g_clear_pointer(&qos->used_minutes, g_array_unref);
    }
    for (guint i = 0; i < cluster->accounting.associations->len; i++) {
        Association *association = &g_array_index(cluster->accounting.associations, Association, i);
        g_array_unref(association->limits);
        g_clear_pointer(&association->dated_limits, g_array_unref);
        g_clear_pointer(&association->used_minutes, g_array_unref);
    }
    for (guint i = 0; i < cluster->reservations->len; i++)
        reservation_clear(&g_array_index(cluster->reservations, Reservation, i));
    g_clear_pointer(&cluster->maui, maui_rules_free);
    g_array_unref(cluster->priority.tres);
    g_array_unref(cluster->accounting.qos);
    g_array_unref(cluster->accounting.associations);
    g_ptr_array_unref(cluster->topologies);
    g_array_unref(cluster->reservations);
    g_array_unref(cluster->outages);
    g_array_unref(cluster->licenses);
    g_hash_table_unref(cluster->settings);
    g_hash_table_unref(cluster->unmodelled);
    g_hash_table_unref(cluster->approximated);
    g_clear_pointer(&cluster->what_ifs, g_ptr_array_unref);
    g_strfreev(cluster->what_if_lines);
    g_free(cluster->as_yaml);
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each baseline */
void gpusim_cluster_free(GpusimCluster *cluster)
{
    if (cluster == NULL || !g_atomic_int_dec_and_test(&cluster->references))
        return;
    gpusim_cluster_free(cluster->baseline);
    gpusim_cluster_free(cluster->unchanged);
    for (guint i = 0; i < cluster->node_count; i++) {
        g_free(cluster->nodes[i].groups);
        g_free(cluster->nodes[i].gpu_sockets);
        g_free(cluster->nodes[i].gpu_parts);
    }
    for (guint i = 0; i < cluster->partition_count; i++) {
        g_free(cluster->partitions[i].nodes);
        g_clear_pointer(&cluster->partitions[i].billing, g_array_unref);
    }
    free_rules(cluster);
    g_clear_pointer(&cluster->source, cluster_source_free);
    g_free(cluster->nodes);
    g_free(cluster->partitions);
    names_free(cluster->gpu_types);
    g_hash_table_unref(cluster->node_index);
    g_string_chunk_free(cluster->text);
    warnings_free(cluster->warnings);
    warnings_free(cluster->omissions);
    g_free(cluster);
}

const char *cluster_setting(const GpusimCluster *cluster, const char *key)
{
    const char *text = g_hash_table_lookup(cluster->settings, key);
    return text != NULL ? text : "";
}

int cluster_find_node(const GpusimCluster *cluster, const char *name)
{
    const Node *node = g_hash_table_lookup(cluster->node_index, name);
    return node != NULL ? (int)(node - cluster->nodes) : -1;
}

const char *gpusim_cluster_get_node(const GpusimCluster *cluster, gsize index, gint64 *gpus)
{
    if (index >= cluster->node_count)
        return NULL;
    *gpus = cluster->nodes[index].gpus;
    return cluster->nodes[index].name;
}

const char *gpusim_cluster_get_gpu_type(const GpusimCluster *cluster, const char *node, gint64 index)
{
    const Node *found = g_hash_table_lookup(cluster->node_index, node);
    for (guint i = 0; found != NULL && index >= 0 && i < found->group_count; i++)
        if ((index -= found->groups[i].count) < 0)
            return names_text(cluster->gpu_types, found->groups[i].type);
    return "";
}

int cluster_find_partition(const GpusimCluster *cluster, const char *name)
{
    int in_other_case = -1;
    for (guint i = 0; i < cluster->partition_count; i++) {
        if (strcmp(cluster->partitions[i].name, name) == 0)
            return (int)i;
        if (same_word(cluster->partitions[i].name, name))
            in_other_case = (int)i;
    }
    return in_other_case;
}

Name cluster_find_gpu_type(const GpusimCluster *cluster, const char *type)
{
    for (Name name = 1; name < names_count(cluster->gpu_types); name++)
        if (same_word(names_text(cluster->gpu_types, name), type))
            return name;
    return 0;
}

gint32 node_count_gpus(const Node *node, Name type)
{
    gint32 count = 0;
    for (guint i = 0; i < node->group_count; i++)
        if (type == 0 || node->groups[i].type == type)
            count += node->groups[i].count;
    return count;
}

const GpuGroup *node_gpu_group(const Node *node, guint32 device)
{
    const GpuGroup *group = node->groups;
    for (; device >= (guint32)group->count; group++)
        device -= (guint32)group->count;
    return group;
}

Name node_gpu_type(const Node *node, guint32 device)
{
    return node_gpu_group(node, device)->type;
}

const Device *devices_on(const GArray *devices, guint node, guint *count)
{
    const Device *all = (const Device *)devices->data;
    guint first = 0;
    for (guint end = devices->len; first < end;) {
        guint middle = first + (end - first) / 2;
        if (all[middle].node < node)
            first = middle + 1;
        else
            end = middle;
    }
    *count = 0;
    while (first + *count < devices->len && all[first + *count].node == node)
        ++*count;
    return *count > 0 ? all + first : NULL;
}

void cluster_append_nodes(const GpusimCluster *cluster, const Bitset *nodes, GString *out)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    BITSET_FOREACH (node, nodes, cluster->node_count)
        g_ptr_array_add(names, (gpointer)cluster->nodes[node].name);
    hostlist_append(out, (const char *const *)names->pdata, names->len);
}

void gpusim_cluster_get_info(const GpusimCluster *cluster, GpusimClusterInfo *info)
{
    GpusimClusterInfo whole = {
        .size = sizeof whole,
        .inferred = cluster->inferred,
        .from_slurm_conf = cluster->from_slurm_conf,
        .from_maui_cfg = cluster->maui != NULL,
        .overtime_s = cluster->overtime_s,
        .nodes = cluster->node_count,
        .partitions = cluster->takes_any_partition ? 0 : cluster->partition_count,
    };
    for (guint i = 0; i < cluster->node_count; i++) {
        whole.cpus += cluster->nodes[i].cpus;
        whole.mem_mb += cluster->nodes[i].mem_mb;
        whole.gpus += cluster->nodes[i].gpus;
    }
    sized_copy(info, &whole);
}

const char *const *gpusim_cluster_get_warnings(const GpusimCluster *cluster)
{
    return warnings_get(cluster->warnings);
}

const GpusimDiagnostic *const *gpusim_cluster_get_diagnostics(const GpusimCluster *cluster)
{
    return warnings_get_diagnostics(cluster->warnings);
}
