/* Nodes that the cluster had for a part of the trace, and that no file describes any more. */
#include "config/inferring/infer.h"

#include "base/hostlist.h"
#include "base/words.h"
#include "model/trace.h"

static gboolean names_any(const char *list, GHashTable *nodes)
{
    g_autoptr(GPtrArray) hosts = hostlist_expand(list, NULL);
    for (guint i = 0; hosts != NULL && i < hosts->len; i++)
        if (g_hash_table_contains(nodes, hosts->pdata[i]))
            return TRUE;
    return FALSE;
}

/* The names of the partitions whose jobs ran on any of the nodes. The caller frees the set. */
static GHashTable *partitions_that_used(const GpusimTrace *trace, const GPtrArray *names)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(nodes, names->pdata[i]);
    GHashTable *partitions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree Bitset *elsewhere = bitset_new(names_count(trace->names) + 1);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        const char *partition = trace_text(trace, trace_request(trace, job)->partitions);
        if (bitset_has(elsewhere, job->node_list) || g_hash_table_contains(partitions, partition))
            continue;
        if (names_any(trace_text(trace, job->node_list), nodes))
            g_hash_table_add(partitions, (gpointer)partition);
        else
            bitset_add(elsewhere, job->node_list);
    }
    return partitions;
}

static gboolean join_partitions(Draft *draft, const Entry *nodes, GHashTable *names, GError **error)
{
    for (guint i = 0; i < draft->partitions->len; i++) {
        Entry *partition = draft->partitions->pdata[i];
        const char *members = entry_text(partition, "Nodes");
        g_autofree char *more = g_strconcat(nodes->name, *members != '\0' ? "," : "", members, NULL);
        if (g_hash_table_contains(names, partition->name) && !same_word(members, "ALL") &&
            !draft_set(draft, partition, "Nodes", more, nodes->origin, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean restore(Draft *draft, Entry *entry, GError **error)
{
    g_autoptr(GPtrArray) names = entry_expand(entry, entry->name, entry->origin, error);
    if (names == NULL)
        return FALSE;
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++)
        if (!g_hash_table_contains(draft->nodes, names->pdata[i]))
            g_ptr_array_add(unknown, names->pdata[i]);
    if (unknown->len == 0 || !entry_spend(entry, draft->trace->jobs->len / 256, entry->origin, error))
        return *error == NULL;
    g_autoptr(GHashTable) partitions = partitions_that_used(draft->trace, unknown);
    if (g_hash_table_size(partitions) == 0)
        return TRUE;
    if (entry_get(entry, "CPUs") == NULL) {
        warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                HARDWARE_CHANGED
                "jobs ran on a group of %u node%s that Slurm no longer describes, so waits may "
                "be too long. --set NodeName=... adds nodes, which then leave on their date.",
                unknown->len, plural(unknown->len));
        return TRUE;
    }
    warn_as(draft->warnings, GPUSIM_KIND_GUESS,
            HARDWARE_CHANGED
            "%u node%s left it. Until then each has an even share of what the cluster lost, no "
            "features, and the partitions of the jobs that ran there.",
            unknown->len, plural(unknown->len));
    g_autoptr(GString) list = g_string_new(NULL);
    hostlist_append(list, (const char *const *)unknown->pdata, unknown->len);
    entry->name = g_string_chunk_insert(draft->text, list->str);
    return join_partitions(draft, entry, partitions, error) && draft_add(draft, entry, error);
}

gboolean restore_removed_nodes(Draft *draft, GError **error)
{
    for (guint i = 0; draft->trace != NULL && i < draft->removed_nodes->len; i++)
        if (!restore(draft, draft->removed_nodes->pdata[i], error))
            return FALSE;
    return TRUE;
}
