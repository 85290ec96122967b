/* Nodes from the totals of scontrol show partition. They will do to try a job on, but not for a replay. */
#include "config/inferring/infer.h"

#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"
#include "config/reading/inventory.h"

typedef enum {
    PART_CPUS,
    PART_MEMORY,
    PART_GPUS,
    PART_COUNT,
} Part;

static const struct {
    const char *tres, *key;
    gint64 least, most; /* on a node */
} parts[PART_COUNT] = {
    {"cpu", "CPUs", 1, G_MAXUINT16},
    {"mem", "RealMemory", 2, MAX_NODE_MEM_MB},
    {"gpu", "Gres", 0, MAX_NODE_GPUS},
};

/* The most that a tried job asks of one node, as far as its options tell. */
static gint64 find_need(const GpusimTrace *trace, Part part)
{
    gint64 most = 0;
    for (guint i = 0; i < trace->tried->len; i++) {
        const Request *request = trace_request(trace, &g_array_index(trace->tried, Job, i));
        Totals asked = request_totals(request);
        const gint64 amounts[PART_COUNT] = {asked.cpus, asked.mem_mb, count_gpus(asked.gpus)};
        most = MAX(most, divide_up(amounts[part], MAX(1, asked.nodes)));
    }
    return most;
}

/* The total of a TRES without a type, or -1 if the list lacks it. */
static gint64 find_total(const char *totals, Part part)
{
    g_autofree char *copy = g_strdup(totals);
    g_autoptr(GArray) resources = tres_parse(copy);
    gint64 typed = -1;
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (!same_word(resource->name, parts[part].tres))
            continue;
        if (*resource->type == '\0')
            return resource->count;
        typed = MAX(0, typed) + resource->count;
    }
    return typed;
}

static gint64 amount_of(const Entry *node, Part part)
{
    const char *text = entry_text(node, parts[part].key);
    gint64 amount = 0;
    parse_count(strchr(text, ':') != NULL ? strrchr(text, ':') + 1 : text, &amount);
    return amount;
}

/* Gives the nodes that lack it what the others leave of the total. If that does not divide evenly they are
 * not alike, and the first ones get as much as the tried jobs need. So do all, if no GPUs are listed. Returns
 * whether any lacked it. */
static gboolean deal_out(Draft *draft, const Entry *partition, const GPtrArray *names, Part part)
{
    gint64 total = find_total(inventory_get_totals(draft, partition), part);
    gint64 left = total;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        Entry *node = g_hash_table_lookup(draft->nodes, names->pdata[i]);
        if (node != NULL && entry_get(node, parts[part].key) == NULL &&
            inventory_has_node(draft, names->pdata[i]))
            g_ptr_array_add(lacking, node);
        else
            left -= amount_of(node, part);
    }
    if (lacking->len == 0 || (total < 0 && part != PART_GPUS))
        return FALSE;
    gint64 each = total >= 0 ? divide_up(MAX(0, left), lacking->len) : 0;
    if (total < 0 || left % lacking->len != 0)
        each = MAX(each, find_need(draft->trace, part));
    if (total < 0 && each > 0)
        warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                "The listing does not count GPUs, so each node is taken to have the %" G_GINT64_FORMAT
                " asked for.",
                each);
    for (guint i = 0; i < lacking->len; i++) {
        gint64 amount = CLAMP(total >= 0 ? MIN(each, left) : each, parts[part].least, parts[part].most);
        g_autofree char *value =
            g_strdup_printf("%s%" G_GINT64_FORMAT, part == PART_GPUS ? "gpu:" : "", amount);
        draft_set(draft, lacking->pdata[i], parts[part].key, value, partition->origin, NULL);
        left -= amount;
    }
    return TRUE;
}

static gint64 count_cpus(const Entry *partition)
{
    return find_total(inventory_get_totals(partition->draft, partition), PART_CPUS);
}

static int smallest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(count_cpus(*(Entry *const *)a), count_cpus(*(Entry *const *)b));
}

gboolean infer_from_totals(Draft *draft)
{
    if (draft->trace == NULL || draft->trace->tried->len == 0)
        return FALSE;
    g_autoptr(GPtrArray) partitions = g_ptr_array_new();
    for (guint i = 0; i < draft->partitions->len; i++)
        if (count_cpus(draft->partitions->pdata[i]) > 0)
            g_ptr_array_add(partitions, draft->partitions->pdata[i]);
    g_ptr_array_sort(partitions, smallest_first); /* whose totals tell the most about their nodes */
    gboolean has_guessed = FALSE;
    for (guint i = 0; i < partitions->len; i++) {
        const Entry *partition = partitions->pdata[i];
        g_autoptr(GPtrArray) names =
            entry_expand(partition, entry_text(partition, "Nodes"), partition->origin, NULL);
        for (Part part = 0; names != NULL && part < PART_COUNT; part++)
            has_guessed |= deal_out(draft, partition, names, part);
    }
    if (has_guessed)
        warn_as(draft->warnings, GPUSIM_KIND_GUESS,
                "No listing shows the nodes' hardware, so each partition's totals are assumed to be spread "
                "evenly over "
                "its nodes, with GPUs of whatever type a job asks for.");
    return has_guessed;
}
