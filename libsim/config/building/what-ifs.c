/* The what-if lines, in the order read, on a cluster that is otherwise complete. */
#include "config/building/build.h"

#include "whatif/declared.h"
#include "whatif/what-if.h"

static gboolean is_changed(const Entry *entry, const char *key)
{
    const Item *item = entry_get(entry, key);
    return item != NULL && changes_site(item->origin);
}

gboolean build_what_ifs(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    for (guint i = 0; i < cluster->partition_count; i++) {
        const Entry *entry =
            cluster->takes_any_partition ? draft->partition_default : draft->partitions->pdata[i];
        cluster->partitions[i].has_new_limit =
            is_changed(entry, "DefaultTime") || is_changed(entry, "MaxTime");
    }

    reserve_new_instances(cluster);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i < draft->entries->len; i++) {
        Entry *entry = g_ptr_array_index(draft->entries, i);
        if (entry->scope != SCOPE_WHAT_IF)
            continue;
        cluster->what_if_lines = g_renew(char *, cluster->what_if_lines, entries->len + 2);
        cluster->what_if_lines[entries->len] = g_utf8_make_valid(entry->name, -1);
        cluster->what_if_lines[entries->len + 1] = NULL;
        g_ptr_array_add(entries, entry);
    }
    if (entries->len > 0)
        cluster->as_yaml = gpusim_cluster_to_yaml(cluster);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = g_ptr_array_index(entries, i);
        if (!what_if_add(cluster, entry->name, entry->origin.place, error))
            return FALSE;
    }
    return TRUE;
}
