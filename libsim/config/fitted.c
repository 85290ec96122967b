/* A fitted value overrules the site's files. A scenario's files may be copies of those, so there it overrules
 * only what they have left as it was: what they state anew is the change that is being tried. */
#include "config/fitted.h"

#include "base/words.h"
#include "config/inferring/infer.h"
#include "config/reading/slurm-conf.h"
#include "config/writing/disguise.h"
#include "model/trace.h"

gboolean fitted_lines_are_cluster(const GpusimCluster *cluster, const Draft *draft)
{
    const Fitted *fitted = cluster->source->fitted;
    return fitted != NULL && g_hash_table_size(draft->nodes) == 0 &&
           lines_define_nodes(line_list_get(&fitted->best));
}

static gboolean read_lines(Draft *draft, const LineList *list, GError **error)
{
    for (guint i = 0; list->lines->pdata[i] != NULL; i++) {
        Origin origin = {list->places->pdata[i], .strict = TRUE, .change = TRUE, .fitted = TRUE};
        if (!read_conf_lines(draft, list->lines->pdata[i], origin, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_alternative(const LineList *list, const GpusimTrace *trace, GError **error)
{
    g_autoptr(Warnings) unheard = warnings_new();
    g_autoptr(Draft) scratch = draft_new(unheard);
    scratch->has_other_hardware = TRUE;
    gboolean ok = read_lines(scratch, list, error);
    if (trace != NULL && trace->aliases != NULL)
        aliases_add_draft(trace->aliases, scratch);
    return ok;
}

static gboolean set_same_thing(const Key *a, const Key *b)
{
    return a == b || (a->measure != MEASURE_NONE && b->measure != MEASURE_NONE && a->code == b->code);
}

/* The last item that sets what `key` does: of all, or of those that are not fitted. NULL if there is none. */
static const Item *find_last(const Entry *entry, const Key *key, gboolean skips_fitted)
{
    for (; entry != NULL; entry = entry->inherited)
        for (guint i = entry->items->len; i-- > 0;) {
            const Item *item = &g_array_index(entry->items, Item, i);
            if (set_same_thing(item->key, key) && !(skips_fitted && item->origin.fitted))
                return item;
        }
    return NULL;
}

typedef struct {
    GHashTable *overruled; /* what the files state and fitted lines set too, each as one text */
    GHashTable *as_before; /* the same of the baseline; NULL if this is the baseline */
} Merge;

/* Notes what a file states, and returns whether the baseline's files did not state it. */
static gboolean is_new(const Merge *merge, const char *subject, const Key *key, const char *value)
{
    char *text = g_strjoin("\n", subject, key->name, value, NULL);
    gboolean is_known = merge->as_before == NULL || g_hash_table_contains(merge->as_before, text);
    g_hash_table_add(merge->overruled, text);
    return !is_known;
}

/* A list such as SchedulerParameters is merged word by word. */
static void restate_if_new(const Merge *merge, Entry *entry, const char *subject, Item stated)
{
    stated.origin.change = TRUE;
    if (!is_one_of(stated.key->name, EDITABLE_LISTS)) {
        if (is_new(merge, subject, stated.key, stated.value))
            g_array_append_val(entry->items, stated);
        return;
    }
    g_autofree char *adding = g_strconcat(stated.key->name, "+", NULL);
    g_auto(GStrv) words = g_strsplit(stated.value, ",", -1);
    for (char **word = words; *word != NULL; word++)
        if (is_new(merge, subject, stated.key, *word))
            draft_set(entry->draft, entry, adding, *word, stated.origin, NULL);
}

static void merge_entry(const Merge *merge, Entry *entry, const char *name)
{
    for (const Entry *level = entry; level != NULL; level = level->inherited)
        for (guint i = 0; i < level->items->len; i++) {
            const Item *item = &g_array_index(level->items, Item, i);
            const Item *stated = item->origin.fitted && find_last(entry, item->key, FALSE) == item
                                     ? find_last(entry, item->key, TRUE)
                                     : NULL;
            if (stated == NULL || stated->value == NULL)
                continue;
            g_autofree char *subject =
                g_strdup_printf("%d %s %s %s", entry->scope, name, entry_text(entry, "Account"),
                                entry_text(entry, "Partition"));
            restate_if_new(merge, entry, subject, *stated);
        }
}

static void merge_all(const Merge *merge, Draft *draft)
{
    const GPtrArray *lists[] = {draft->partitions, draft->qos, draft->associations, draft->reservations,
                                draft->credentials};
    merge_entry(merge, draft->global, "");
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            merge_entry(merge, lists[list]->pdata[i], ((const Entry *)lists[list]->pdata[i])->name);
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, draft->nodes);
    for (gpointer name, entry; g_hash_table_iter_next(&nodes, &name, &entry);)
        if (((const Entry *)entry)->origin.fitted)
            merge_entry(merge, entry, name);
}

gboolean apply_fitted_lines(GpusimCluster *cluster, Draft *draft, GError **error)
{
    ClusterSource *source = cluster->source;
    const GpusimCluster *baseline = cluster_baseline(cluster);
    if (source->fitted == NULL)
        return TRUE;
    gboolean has_nodes = g_hash_table_size(draft->nodes) > 0;
    gboolean follows_baseline = baseline != cluster && fitted_equal(source->fitted, baseline->source->fitted);
    draft->has_other_hardware = cluster->inferred || baseline != cluster || !has_nodes;
    draft->skips_fitted_hardware = follows_baseline && baseline->source->has_fitted_nodes && has_nodes;
    source->has_fitted_nodes = fitted_lines_are_cluster(cluster, draft);
    if (!read_lines(draft, &source->fitted->best, error))
        return FALSE;
    merge_all(&(Merge){source->overruled, follows_baseline ? baseline->source->overruled : NULL}, draft);

    const GArray *others = source->fitted->alternatives;
    for (guint i = 0; i < others->len && baseline == cluster; i++)
        if (!check_alternative(&g_array_index(others, LineList, i), draft->trace, error))
            return FALSE;
    return TRUE;
}
