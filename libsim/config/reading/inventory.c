#include "config/reading/inventory.h"

#include "base/hostlist.h"
#include "base/words.h"
#include "model/cluster.h"
#include "model/trace.h"

#define FULL_LISTINGS \
    "add the output of scontrol show node, or of sinfo -N -o '%N %P %c %m %G %f', as another --cluster"

/* Entries by name, and in the order in which they were first named. */
typedef struct {
    GHashTable *index;
    GPtrArray *entries;
} Register;

struct Inventory {
    Register nodes, partitions;
    GHashTable *members; /* a partition's entry -> the set of its nodes' names */
    GHashTable *gaps;    /* a partition's entry -> the settings that its listing left out */
    GHashTable *totals;  /* a partition's entry -> its TRES */
    GHashTable *resting; /* the names of nodes that were down or drained */
};

Inventory *inventory_new(void)
{
    Inventory *inventory = g_new(Inventory, 1);
    *inventory = (Inventory){
        .nodes = {g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()},
        .partitions = {g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()},
        .members = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .gaps = g_hash_table_new(NULL, NULL),
        .totals = g_hash_table_new(NULL, NULL),
        .resting = g_hash_table_new(NULL, NULL),
    };
    return inventory;
}

void inventory_free(Inventory *inventory)
{
    g_hash_table_unref(inventory->nodes.index);
    g_ptr_array_unref(inventory->nodes.entries);
    g_hash_table_unref(inventory->partitions.index);
    g_ptr_array_unref(inventory->partitions.entries);
    g_hash_table_unref(inventory->members);
    g_hash_table_unref(inventory->gaps);
    g_hash_table_unref(inventory->totals);
    g_hash_table_unref(inventory->resting);
    g_free(inventory);
}

Entry *inventory_get(Draft *draft, Scope scope, const char *name, Origin origin, GError **error)
{
    gboolean is_node = scope == SCOPE_NODE;
    const Register *known = is_node ? &draft->inventory->nodes : &draft->inventory->partitions;
    Entry *entry = g_hash_table_lookup(known->index, name);
    if (entry != NULL)
        return entry;
    guint most = is_node ? MAX_NODES : MAX_PARTITIONS;
    if (known->entries->len == most) {
        set_input_error(error, "%s: the cluster has more than %u %s", origin.place, most,
                        is_node ? "nodes" : "partitions");
        return NULL;
    }
    entry = draft_new_entry(draft, scope, name, origin);
    g_hash_table_insert(known->index, (gpointer)entry->name, entry);
    g_ptr_array_add(known->entries, entry);
    return entry;
}

void inventory_put_last(Draft *draft, Entry *partition)
{
    g_ptr_array_remove(draft->inventory->partitions.entries, partition);
    g_ptr_array_add(draft->inventory->partitions.entries, partition);
}

gboolean inventory_offer(Draft *draft, Entry *entry, const char *key, const char *value, Origin origin,
                         GError **error)
{
    return entry_get(entry, key) != NULL || draft_set(draft, entry, key, value, origin, error);
}

void inventory_join(Draft *draft, const Entry *node, const Entry *partition)
{
    GHashTable *members = g_hash_table_lookup(draft->inventory->members, partition);
    if (members == NULL)
        g_hash_table_insert(draft->inventory->members, (gpointer)partition,
                            members = g_hash_table_new(NULL, NULL));
    g_hash_table_add(members, (gpointer)node->name);
}

/* A listing shows one moment, and a trace another time, so only a node that does not exist yet is left out.
 */
void inventory_note_state(Draft *draft, Entry *node, const char *state, Origin origin)
{
    g_auto(GStrv) words = g_strsplit_set(state, "+,*~#!%$@^-", -1);
    for (char **word = words; *word != NULL; word++)
        if (is_one_of(*word, "FUTURE|futr"))
            inventory_offer(draft, node, "State", "FUTURE", origin, NULL);
        else if (same_word(*word, "CLOUD"))
            inventory_offer(draft, node, "State", "CLOUD", origin, NULL);
        else if (is_one_of(*word, "DOWN|DRAIN|DRAINED|DRAINING|drng|FAIL|FAILING|failg|inval|INVALID_REG"))
            g_hash_table_add(draft->inventory->resting, (gpointer)node->name);
}

void inventory_note_gap(Draft *draft, const Entry *partition, const char *settings)
{
    g_hash_table_insert(draft->inventory->gaps, (gpointer)partition, (gpointer)settings);
}

void inventory_note_totals(Draft *draft, const Entry *partition, const char *totals)
{
    g_hash_table_insert(draft->inventory->totals, (gpointer)partition,
                        g_string_chunk_insert(draft->text, totals));
}

const char *inventory_get_totals(const Draft *draft, const Entry *partition)
{
    const char *totals = g_hash_table_lookup(draft->inventory->totals, partition);
    return totals != NULL ? totals : "";
}

gboolean inventory_has_node(const Draft *draft, const char *name)
{
    return g_hash_table_contains(draft->inventory->nodes.index, name);
}

/* `names` is a set, or NULL. The caller frees the result. */
static char *as_host_list(GHashTable *names)
{
    GString *list = g_string_new(NULL);
    guint count = 0;
    g_autofree gpointer *sorted = names != NULL ? g_hash_table_get_keys_as_array(names, &count) : NULL;
    if (count > 0)
        qsort(sorted, count, sizeof *sorted, compare_names_at);
    hostlist_append(list, (const char *const *)sorted, count);
    return g_string_free(list, FALSE);
}

static gboolean is_defined(const Draft *draft, const Entry *partition)
{
    for (guint i = 0; i < draft->partitions->len; i++)
        if (strcmp(((const Entry *)draft->partitions->pdata[i])->name, partition->name) == 0)
            return TRUE;
    return FALSE;
}

/* The state is that of the day of the listing. The trace shows if the partition took jobs at another time,
 * and a draining partition still runs its queue. */
static gboolean was_up(const Entry *partition, const GpusimTrace *trace)
{
    gboolean drains = same_word(entry_text(partition, "State"), "DRAIN");
    if (trace == NULL || (trace->is_queue && !drains))
        return FALSE;
    for (guint i = 0; i < trace->requests->len; i++) {
        const Request *request = g_ptr_array_index(trace->requests, i);
        const char *names = trace_text(trace, request->partitions);
        if (drains && word_index(names, ',', partition->name) >= 0)
            return TRUE;
    }
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        if (job_really_ran(trace, job) &&
            strcmp(trace_text(trace, trace_request(trace, job)->partitions), partition->name) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean add_partition(Draft *draft, Entry *entry, GError **error)
{
    g_autofree char *members = as_host_list(g_hash_table_lookup(draft->inventory->members, entry));
    if (!inventory_offer(draft, entry, "Nodes", members, entry->origin, error))
        return FALSE;
    g_autoptr(GPtrArray) names = entry_expand(entry, entry_text(entry, "Nodes"), entry->origin, error);
    for (guint i = 0; names != NULL && i < names->len && *error == NULL; i++)
        if (!same_word(names->pdata[i], "ALL"))
            inventory_get(draft, SCOPE_NODE, names->pdata[i], entry->origin, error);

    const char *state = entry_text(entry, "State");
    if (is_one_of(state, "DOWN|DRAIN|INACTIVE") && was_up(entry, draft->trace)) {
        warn(draft->warnings,
             "Partition %s was %s when it was listed, but the trace has jobs in it, so it counts as up.",
             entry->name, state);
        draft_set(draft, entry, "State", "UP", entry->origin, error);
    }

    /* scontrol shows the mode in force. One that is merely inherited must follow a change of the global one.
     */
    const char *global_mode = entry_text(draft->global, "PreemptMode");
    if (same_word(entry_text(entry, "PreemptMode"), *global_mode != '\0' ? global_mode : "OFF"))
        draft_set(draft, entry, "PreemptMode", "CLUSTER", entry->origin, error);
    return *error == NULL && draft_add(draft, entry, error);
}

static void warn_of_gaps(const Draft *draft, guint overruled)
{
    const Inventory *inventory = draft->inventory;
    g_autofree char *resting = as_host_list(inventory->resting);
    if (*resting != '\0')
        warn(draft->warnings,
             "When they were listed, these nodes were down or drained: %.120s%s. That may not have been so "
             "for the "
             "trace, so they count as up; --set DownNodes=LIST or the output of sacctmgr -P show event says "
             "otherwise.",
             resting, strlen(resting) > 120 ? "..." : "");
    if (overruled > 0)
        warn(draft->warnings,
             "For %u of the listed nodes and partitions, the listing is ignored, since a configuration file "
             "defines "
             "them.",
             overruled);
    if (!draft->from_slurm_conf && draft->global->items->len == 0 && overruled == 0)
        warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                "The listings do not show Slurm's settings, such as priorities and SelectType; "
                "scontrol show config as another --cluster supplies them.");
}

gboolean inventory_merge(Draft *draft, GError **error)
{
    Inventory *inventory = draft->inventory;
    guint overruled = 0;
    for (guint i = 0; i < inventory->partitions.entries->len; i++) {
        Entry *entry = inventory->partitions.entries->pdata[i];
        if (is_defined(draft, entry)) {
            overruled++;
            continue;
        }
        if (entry_get(entry, "MaxTime") == NULL)
            warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                    "The listings do not show the partitions' limits and defaults; scontrol show "
                    "partition as another --cluster supplies them.");
        const char *gap = g_hash_table_lookup(inventory->gaps, entry);
        if (gap != NULL && entry_get(entry, "AllocNodes") == NULL) /* which scontrol's text always has */
            warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                    "Slurm's JSON of partitions does not show %s; scontrol show partition without --json, as "
                    "another "
                    "--cluster, supplies them.",
                    gap);
        if (!add_partition(draft, entry, error))
            return FALSE;
    }
    for (guint i = 0; i < inventory->nodes.entries->len; i++) {
        Entry *entry = inventory->nodes.entries->pdata[i];
        if (g_hash_table_contains(draft->nodes, entry->name)) {
            overruled += entry->items->len > 0;
            g_hash_table_remove(inventory->nodes.index, entry->name);
        } else if (!draft_add(draft, entry, error)) {
            return FALSE;
        }
    }
    if (inventory->nodes.entries->len > 0)
        warn_of_gaps(draft, overruled);
    return TRUE;
}

gboolean inventory_check(const Draft *draft, GError **error)
{
    const Register *nodes = &draft->inventory->nodes;
    for (guint i = 0; i < nodes->entries->len; i++) {
        const Entry *listed = nodes->entries->pdata[i];
        const Entry *node = g_hash_table_lookup(draft->nodes, listed->name);
        if (node == NULL || !inventory_has_node(draft, listed->name))
            continue;
        gboolean lacks_cpus = entry_get(node, "CPUs") == NULL && entry_get(node, "CoresPerSocket") == NULL;
        gboolean lacks_gpus = entry_get(node, "Gres") == NULL;
        /* Without jobs, nothing can come out wrong for want of CPUs, and the GPUs can still be counted. */
        if (lacks_gpus || (lacks_cpus && draft->trace != NULL))
            return fail(error, "%s: lists %u node%s, but not the %s of %s; %s", listed->origin.place,
                        nodes->entries->len, plural(nodes->entries->len),
                        !lacks_cpus  ? "GPUs (GRES)"
                        : lacks_gpus ? "CPUs, memory and GPUs (GRES)"
                                     : "CPUs",
                        listed->name, FULL_LISTINGS);
    }
    return TRUE;
}
