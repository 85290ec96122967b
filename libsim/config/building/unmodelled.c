/* Keeps the settings that the model leaves out, so that a change to one of them can be noticed. */
#include "config/building/build.h"

#include "base/tres.h"
#include "base/words.h"

/* These can matter on a real cluster even where a replay stays the same. Passes and scripts take no time
 * here, every job is let in, and a recorded request already holds the defaults of its day. */
#define WITHOUT_EFFECT_HERE                                                                     \
    "bf_continue|bf_max_time|bf_yield_interval|bf_yield_sleep|bf_yield_rpc_cnt|max_sched_time|" \
    "max_rpc_cnt|sched_min_interval|Epilog|PrologFlags|EnforcePartLimits|associations|qos"
#define DEFAULTS "DefMemPerCPU|DefMemPerNode|DefMemPerGPU|DefCpuPerGPU|DefaultTime|DefaultQOS|DefaultAccount"

/* The settings whose value is a list of words. */
static const struct {
    const char *key;
    Scope line, words;
} lists[] = {
    {"SchedulerParameters", SCOPE_GLOBAL, SCOPE_SCHEDULER_WORD},
    {"SlurmctldParameters", SCOPE_GLOBAL, SCOPE_CONTROLLER_WORD},
    {"PriorityFlags", SCOPE_GLOBAL, SCOPE_PRIORITY_FLAG},
    {"PreemptMode", SCOPE_GLOBAL | SCOPE_PARTITION | SCOPE_QOS, SCOPE_PREEMPT_MODE},
    {"PreemptParameters", SCOPE_GLOBAL, SCOPE_PREEMPT_WORD},
    {"AccountingStorageEnforce", SCOPE_GLOBAL, SCOPE_ENFORCE_WORD},
    {"TopologyParam", SCOPE_GLOBAL, SCOPE_TOPOLOGY_WORD},
    {"Flags", SCOPE_GRES, SCOPE_GRES_FLAG},
    {"Flags", SCOPE_QOS, SCOPE_QOS_FLAG},
    {"Flags", SCOPE_RESERVATION, SCOPE_RESERVATION_FLAG},
};

/* What a line of slurm.conf's kind begins with. Nodes go unnamed, so that more of a kind are no change. */
static char *subject_of(const Entry *entry)
{
    const char *user = entry_text(entry, "User");
    switch (entry->scope) {
    case SCOPE_PARTITION:
        return g_strdup_printf("PartitionName=%s ", entry->name);
    case SCOPE_QOS:
        return g_strdup_printf("QOS=%s ", entry->name);
    case SCOPE_RESERVATION:
        return g_strdup_printf("ReservationName=%s ", entry->name);
    case SCOPE_ASSOCIATION:
        return *user != '\0' ? g_strdup_printf("User=%s Account=%s ", user, entry_text(entry, "Account"))
                             : g_strdup_printf("Account=%s ", entry->name);
    case SCOPE_CREDENTIAL:
    case SCOPE_STANDING:
        return g_strdup_printf("%s ", entry->name);
    default:
        return g_strdup("");
    }
}

static void keep_line(GpusimCluster *cluster, GHashTable *set, const Entry *entry, const Key *key,
                      const char *value)
{
    g_autofree char *subject = subject_of(entry);
    g_autofree char *line = g_strconcat(subject, key->name, "=", value, NULL);
    g_hash_table_add(set, g_string_chunk_insert_const(cluster->text, line));
}

/* `known` is the key itself, or a word in its list. */
static void keep_setting(GpusimCluster *cluster, const Entry *entry, const Key *key, const Key *known,
                         const char *value)
{
    if (known->support == SUPPORT_IGNORED)
        keep_line(cluster, cluster->unmodelled, entry, key, value);
    else if ((known->support == SUPPORT_APPROXIMATED && is_one_of(known->name, WITHOUT_EFFECT_HERE)) ||
             (is_one_of(known->name, DEFAULTS) && !is_one_of(value, "0|UNLIMITED")))
        keep_line(cluster, cluster->approximated, entry, key, value);
}

static void keep_other_gres(GpusimCluster *cluster, const Entry *entry, const Item *item)
{
    g_autofree char *text = g_strdup(item->value);
    g_autoptr(GArray) resources = gres_parse(text);
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        g_autofree char *value =
            g_strdup_printf("%s:%" G_GINT64_FORMAT, resource->name, (gint64)resource->count);
        if (!is_one_of(resource->name, "gpu|shard|mps"))
            keep_line(cluster, cluster->unmodelled, entry, item->key, value);
    }
}

static void keep_words(GpusimCluster *cluster, const Entry *entry, const Item *item, Scope scope)
{
    g_auto(GStrv) words = g_strsplit(item->value, ",", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *name = g_strndup(g_strstrip(*word), strcspn(*word, "="));
        const Key *known = key_find(scope, name);
        if (known != NULL)
            keep_setting(cluster, entry, item->key, known, *word);
    }
}

static void keep_item(GpusimCluster *cluster, const Entry *entry, const Item *item)
{
    const Key *key = item->key;
    if (is_one_of(item->value, "|NONE") || (key->harmless != NULL && is_one_of(item->value, key->harmless)))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        if ((lists[i].line & entry->scope) && strcmp(lists[i].key, key->name) == 0)
            keep_words(cluster, entry, item, lists[i].words);
    if (entry->scope == SCOPE_NODE && strcmp(key->name, "Gres") == 0)
        keep_other_gres(cluster, entry, item);
    keep_setting(cluster, entry, key, key, item->value);
}

static void keep_entry(GpusimCluster *cluster, const Entry *entry)
{
    for (const Entry *level = entry; level != NULL; level = level->inherited)
        for (guint i = 0; i < level->items->len; i++) {
            const Item *item = &g_array_index(level->items, Item, i);
            if (entry_get(entry, item->key->name) == item)
                keep_item(cluster, entry, item);
        }
}

void keep_unmodelled_settings(GpusimCluster *cluster, const Draft *draft)
{
    keep_entry(cluster, draft->global);
    if (cluster->takes_any_partition)
        keep_entry(cluster, draft->partition_default);
    const GPtrArray *all[] = {draft->partitions,   draft->gres,        draft->qos,     draft->associations,
                              draft->reservations, draft->credentials, draft->standing};
    for (gsize list = 0; list < G_N_ELEMENTS(all); list++)
        for (guint i = 0; i < all[list]->len; i++)
            keep_entry(cluster, all[list]->pdata[i]);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, draft->nodes);
    for (gpointer entry; g_hash_table_iter_next(&nodes, NULL, &entry);)
        if (g_hash_table_add(seen, entry))
            keep_entry(cluster, entry);
}
