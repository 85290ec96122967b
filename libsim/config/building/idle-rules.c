/* Warnings about limits and weights that were given and that can have no effect. */
#include "config/building/build.h"

#include "base/words.h"
#include "model/trace.h"

static void note_untracked(const GpusimCluster *cluster, const char *tres, Warnings *untracked)
{
    const char *tracked = cluster->accounting.tracked_tres;
    if (tracked != NULL && *tres != '\0' && word_index(tracked, ',', tres) < 0)
        warn(untracked, "%s", tres);
}

static void note_weights(const GpusimCluster *cluster, const GArray *weights, Warnings *untracked)
{
    for (guint i = 0; i < weights->len; i++)
        note_untracked(cluster, g_array_index(weights, TresAmount, i).tres, untracked);
}

/* Returns how many there are. */
static guint note_limits(const GpusimCluster *cluster, const GArray *limits, const GArray *dated,
                         Warnings *untracked)
{
    guint periods = dated != NULL ? dated->len : 0;
    for (guint i = 0; i < periods; i++)
        note_untracked(cluster, g_array_index(dated, DatedLimit, i).limit.tres, untracked);
    for (guint i = 0; i < limits->len; i++)
        note_untracked(cluster, g_array_index(limits, Limit, i).tres, untracked);
    return limits->len + periods;
}

void warn_of_idle_rules(GpusimCluster *cluster)
{
    const Accounting *accounting = &cluster->accounting;
    g_autoptr(Warnings) untracked = warnings_new();
    guint limits = 0;
    for (guint i = 0; i < accounting->qos->len; i++) {
        const Qos *qos = &g_array_index(accounting->qos, Qos, i);
        limits += note_limits(cluster, qos->limits, qos->dated_limits, untracked);
    }
    for (guint i = 0; i < accounting->associations->len; i++) {
        const Association *own = &g_array_index(accounting->associations, Association, i);
        limits += note_limits(cluster, own->limits, own->dated_limits, untracked);
    }
    note_weights(cluster, cluster->priority.tres, untracked);
    for (guint i = 0; i < cluster->partition_count; i++)
        note_weights(cluster, cluster->partitions[i].billing, untracked);

    if (limits > 0 && !accounting->enforces_limits)
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "As in Slurm, the limits of QOS and accounts have no effect unless they are "
                "enforced; --set AccountingStorageEnforce=limits turns them on.");
    g_autofree char *list = g_strjoinv(",", (char **)warnings_get(untracked));
    const char *given = g_hash_table_lookup(cluster->settings, "AccountingStorageTRES");
    g_autofree char *all = g_strjoin(",", list, given, NULL);
    if (*list != '\0')
        warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT,
                "As in Slurm, limits and weights on %s have no effect while it is not tracked; "
                "--set AccountingStorageTRES=%s turns them on.",
                list, all);
}

static gboolean is_mentioned(const Draft *draft, const char *name)
{
    static const char *const keys[] = {"QOS", "DefaultQOS", "Parent"};
    const GPtrArray *lists[] = {draft->partitions, draft->associations};
    for (Name each = 1; each < names_count(draft->trace->names); each++)
        if (same_word(trace_text(draft->trace, each), name))
            return TRUE;
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            for (gsize key = 0; key < G_N_ELEMENTS(keys); key++)
                if (same_word(entry_text(lists[list]->pdata[i], keys[key]), name))
                    return TRUE;
    for (guint i = 0; i < draft->entries->len; i++) {
        const Entry *entry = g_ptr_array_index(draft->entries, i);
        if (entry->scope == SCOPE_WHAT_IF && strstr(entry->name, name) != NULL)
            return TRUE;
    }
    return is_one_of(name, "root|normal");
}

static void warn_of_unused_name(GpusimCluster *cluster, const Entry *entry, const GPtrArray *peers)
{
    const char *kind = entry->scope == SCOPE_QOS            ? "QOS"
                       : *entry_text(entry, "User") != '\0' ? "user"
                                                            : "account";
    Suggestion suggestion = {.typed = entry->name};
    for (guint i = 0; i < peers->len; i++) {
        const Entry *peer = g_ptr_array_index(peers, i);
        if (!changes_site(peer->origin) &&
            (entry_get(peer, "User") == NULL) == (entry_get(entry, "User") == NULL))
            suggestion_consider(&suggestion, peer->name);
    }
    g_autofree char *advice = suggestion.best != NULL
                                  ? g_strdup_printf("did you mean the %s %s?", kind, suggestion.best)
                                  : g_strdup("check its spelling.");
    warn_as(cluster->warnings, GPUSIM_KIND_NO_EFFECT, "The %s %s is new, and no job names it; %s", kind,
            entry->name, advice);
}

void warn_of_unused_names(GpusimCluster *cluster, const Draft *draft)
{
    const GPtrArray *lists[] = {draft->qos, draft->associations};
    for (gsize list = 0; list < G_N_ELEMENTS(lists) && draft->trace != NULL; list++)
        for (guint i = 0; i < lists[list]->len; i++) {
            const Entry *entry = g_ptr_array_index(lists[list], i);
            if (changes_site(entry->origin) && !is_mentioned(draft, entry->name))
                warn_of_unused_name(cluster, entry, lists[list]);
        }
}
