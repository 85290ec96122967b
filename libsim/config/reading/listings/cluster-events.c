/* The table of sacctmgr show event event=cluster, which has a row for each period in which the cluster had
 * the same nodes and the same totals. A node is down for as long as the rows leave it out. */
#include "config/reading/listings/listings.h"

#include "base/hostlist.h"
#include "base/tres.h"
#include "base/words.h"

typedef struct {
    const TableRow *row;
    GPtrArray *names;
    GHashTable *nodes; /* the same names */
    gint64 cpus, mem_mb, gpus;
    GHashTable *typed_gpus; /* type -> count */
} Period;

typedef struct {
    Draft *draft;
    const TextTable *table;
    const TableRow *first;
    GHashTable *left_at; /* by a node that has been seen, the row in which it left; NULL while it is there */
    GError **error;
} EventReader;

static void period_clear(Period *period)
{
    g_clear_pointer(&period->nodes, g_hash_table_unref);
    g_clear_pointer(&period->names, g_ptr_array_unref);
    g_clear_pointer(&period->typed_gpus, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Period, period_clear)

static gboolean read_period(const EventReader *reader, const TableRow *row, Period *period)
{
    g_autofree char *totals = g_strdup(text_table_cell(reader->table, row, "TRES"));
    g_autoptr(GArray) resources = tres_parse(totals);
    *period = (Period){
        .row = row,
        .names = hostlist_expand(text_table_cell(reader->table, row, "ClusterNodes"), NULL),
        .nodes = g_hash_table_new(g_str_hash, g_str_equal),
        .typed_gpus = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (period->names == NULL || resources == NULL)
        return fail(reader->error, "%s: cannot read the nodes or the TRES; export the table again with -P",
                    row->place);
    for (guint i = 0; i < period->names->len; i++)
        g_hash_table_add(period->nodes, period->names->pdata[i]);
    for (guint i = 0; i < resources->len; i++) {
        const Resource *each = &g_array_index(resources, Resource, i);
        gint64 *const sums[] = {&period->cpus, &period->mem_mb, &period->gpus};
        int sum = word_index("cpu|mem|gpu", '|', each->name);
        if (sum >= 0 && *each->type == '\0')
            *sums[sum] = each->count;
        else if (sum >= 0)
            g_hash_table_insert(period->typed_gpus, g_strdup(each->type), GSIZE_TO_POINTER(each->count));
    }
    /* Only names are compared here, which costs far less than defining as many nodes. */
    return entry_spend(reader->draft->global, period->names->len / 16, (Origin){.place = row->place},
                       reader->error);
}

/* The caller frees it. */
static char *host_list(const GPtrArray *names)
{
    GString *list = g_string_new(NULL);
    hostlist_append(list, (const char *const *)names->pdata, names->len);
    return g_string_free(list, FALSE);
}

/* `until` is NULL if the node never came back. */
static gboolean add_absence(const EventReader *reader, const char *node, const TableRow *from,
                            const TableRow *until)
{
    Draft *draft = reader->draft;
    Origin origin = {.place = from->place};
    Entry *entry = draft_new_entry(draft, SCOPE_DOWN_NODES, node, origin);
    const char *start = text_table_cell(reader->table, from, START_COLUMN);
    const char *end = until != NULL ? text_table_cell(reader->table, until, START_COLUMN) : "Unknown";
    return draft_set(draft, entry, "StartTime", start, origin, reader->error) &&
           draft_set(draft, entry, "EndTime", end, origin, reader->error) &&
           draft_add(draft, entry, reader->error);
}

/* The type of all the GPUs that went, or "" if types are not counted. NULL if they were of several. */
static const char *type_that_went(const Period *before, const Period *after)
{
    const char *found = "";
    GHashTableIter each;
    gpointer type = NULL;
    gpointer count = NULL;
    for (g_hash_table_iter_init(&each, before->typed_gpus); g_hash_table_iter_next(&each, &type, &count);) {
        if (g_hash_table_lookup(after->typed_gpus, type) == count)
            continue;
        if (*found != '\0')
            return NULL;
        found = type;
    }
    return found;
}

/* Slurm forgets a node that is removed. If nothing else changed, the fall in the totals is what those had. */
static gboolean describe_removed(const EventReader *reader, const GPtrArray *names, const Period *before,
                                 const Period *after)
{
    Draft *draft = reader->draft;
    Origin origin = {.place = after->row->place};
    g_autofree char *list = host_list(names);
    Entry *entry = draft_new_entry(draft, SCOPE_NODE, list, origin);
    g_ptr_array_add(draft->removed_nodes, entry);

    gint64 count = names->len;
    gint64 cpus = before->cpus - after->cpus;
    gint64 mem_mb = before->mem_mb - after->mem_mb;
    gint64 gpus = before->gpus - after->gpus;
    const char *type = type_that_went(before, after);
    if (before->names->len != after->names->len + count || type == NULL || cpus <= 0 || mem_mb < count ||
        gpus < 0 || cpus % count != 0 || gpus % count != 0)
        return TRUE;
    g_autofree char *cpus_text = g_strdup_printf("%" G_GINT64_FORMAT, cpus / count);
    g_autofree char *mem_text = g_strdup_printf("%" G_GINT64_FORMAT, mem_mb / count);
    g_autofree char *gres =
        g_strdup_printf("gpu:%s%s%" G_GINT64_FORMAT, type, *type != '\0' ? ":" : "", gpus / count);
    return draft_set(draft, entry, "CPUs", cpus_text, origin, reader->error) &&
           draft_set(draft, entry, "RealMemory", mem_text, origin, reader->error) &&
           draft_set(draft, entry, "Gres", gpus > 0 ? gres : "", origin, reader->error);
}

static gboolean follow_change(const EventReader *reader, const Period *before, const Period *after)
{
    g_autoptr(GPtrArray) removed = g_ptr_array_new();
    for (guint i = 0; i < before->names->len; i++) {
        char *node = before->names->pdata[i];
        if (g_hash_table_contains(after->nodes, node))
            continue;
        g_ptr_array_add(removed, node);
        g_hash_table_insert(reader->left_at, g_strdup(node), (gpointer)after->row);
    }
    for (guint i = 0; i < after->names->len; i++) {
        const char *node = after->names->pdata[i];
        if (g_hash_table_contains(before->nodes, node))
            continue;
        const TableRow *left = g_hash_table_lookup(reader->left_at, node);
        if (!add_absence(reader, node, left != NULL ? left : reader->first, after->row))
            return FALSE;
        g_hash_table_remove(reader->left_at, node);
    }
    /* A total of 0 means that the resource was not counted yet. */
    if (removed->len == 0 && before->names->len == after->names->len &&
        (before->cpus != after->cpus || (before->gpus != after->gpus && before->gpus > 0)))
        warn_as(reader->draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                HARDWARE_CHANGED
                "the same nodes had %" G_GINT64_FORMAT " CPUs and %" G_GINT64_FORMAT
                " GPUs, and then %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT
                ". Slurm does not record which nodes changed, so they are as listed throughout.",
                before->cpus, before->gpus, after->cpus, after->gpus);
    return removed->len == 0 || describe_removed(reader, removed, before, after);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return compare_naturally(a, b);
}

gboolean read_cluster_events(Draft *draft, const TextTable *table, const char *cluster, GError **error)
{
    g_autoptr(GHashTable) left_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EventReader reader = {draft, table, NULL, left_at, error};
    g_auto(Period) last = {0};
    for (guint i = 0; i < table->rows->len; i++) {
        const TableRow *row = text_table_row(table, i);
        /* A row without nodes is a time in which the controller was down. */
        if (!same_word(text_table_cell(table, row, "Cluster"), cluster) ||
            *text_table_cell(table, row, "ClusterNodes") == '\0')
            continue;
        g_auto(Period) before = last;
        reader.first = reader.first != NULL ? reader.first : row;
        if (!read_period(&reader, row, &last) ||
            (before.row != NULL && !follow_change(&reader, &before, &last)))
            return FALSE;
    }
    g_autoptr(GList) gone = g_list_sort(g_hash_table_get_keys(left_at), compare_names);
    for (const GList *node = gone; node != NULL; node = node->next)
        if (!add_absence(&reader, node->data, g_hash_table_lookup(left_at, node->data), NULL))
            return FALSE;
    return TRUE;
}
