/* A table of nodes, from sinfo or a spreadsheet. A row may name several nodes, and a node may have several
 * rows. Alibaba's node list of 2023 is such a table. Bare memory is MiB, or GiB under a heading such as
 * "Memory (GB)", and a last row of totals is passed over. A cell that stands for unlike nodes (32+) is
 * refused, as is a row that counts more nodes than it names. */
#include "config/reading/listings/listings.h"

#include "base/quantity.h"
#include "base/words.h"
#include "config/reading/gpu-count.h"
#include "config/reading/inventory.h"

#define NAME_COLUMN "NODELIST|HOSTNAMES|NodeHost|NodeName|node|host|hostname|name|sn"
#define TYPE_COLUMN "gpu_type|GPUType|gpu_model|GPUModel|model"
#define COUNT_COLUMN "NODES|count|node_count|NodeCount|quantity|qty"
#define PARTITION_COLUMN "PARTITION|partitions|queue"
#define NOTHING "|(null)|n/a|none|-"

enum {
    LEAST_LIKELY_MB = 1000
};

typedef enum {
    AS_IS,
    AS_LAST_PART, /* of 4/60/0/64 */
    AS_LAYOUT,    /* 2:16:1 */
    AS_THOUSANDTHS,
    AS_GIB,
    AS_GPU_COUNT,
    AS_LIST, /* which may be empty, or cut short */
} Reading;

static const struct {
    const char *names, *key;
    Scope scope;
    Reading reading;
} columns[] = {
    {"CPUS|ncpus|np", "CPUs", SCOPE_NODE, AS_IS},
    {"CPUS(A/I/O/T)|CPUsState", "CPUs", SCOPE_NODE, AS_LAST_PART},
    {"cpu_milli", "CPUs", SCOPE_NODE, AS_THOUSANDTHS},
    {"S:C:T", NULL, SCOPE_NODE, AS_LAYOUT},
    {"SOCKETS", "Sockets", SCOPE_NODE, AS_IS},
    {"CORES", "CoresPerSocket", SCOPE_NODE, AS_IS},
    {"THREADS", "ThreadsPerCore", SCOPE_NODE, AS_IS},
    {"MEMORY|RealMemory|mem|RAM|mem_mb|memory_mb|memory_mib|memory(MB)|RAM(MB)", "RealMemory", SCOPE_NODE,
     AS_IS},
    {"mem_gb|memory_gb|ram_gb|mem(GB)|memory(GB)|memory(GiB)|RAM(GB)", "RealMemory", SCOPE_NODE, AS_GIB},
    {"WEIGHT", "Weight", SCOPE_NODE, AS_IS},
    {"GRES", "Gres", SCOPE_NODE, AS_LIST},
    {"gpus|gpu", "Gres", SCOPE_NODE, AS_GPU_COUNT},
    {"AVAIL_FEATURES|AVAIL_FE|FEATURES", "Features", SCOPE_NODE, AS_LIST},
    {"TIMELIMIT", "MaxTime", SCOPE_PARTITION, AS_IS},
    {"DEFAULTTIME", "DefaultTime", SCOPE_PARTITION, AS_IS},
    {"PRIO_TIER", "PriorityTier", SCOPE_PARTITION, AS_IS},
    {"PRIO_JOB_FACTOR", "PriorityJobFactor", SCOPE_PARTITION, AS_IS},
};

gboolean is_node_column(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        if (is_one_of(name, columns[i].names))
            return TRUE;
    return is_one_of(name,
                     NAME_COLUMN "|" TYPE_COLUMN "|" PARTITION_COLUMN "|" COUNT_COLUMN
                                 "|AVAIL|STATE|REASON|GRES_USED|TMP_DISK|"
                                 "ALLOCMEM|FREE_MEM|CPU_LOAD|NODES(A/I)|NODES(A/I/O/T)|ACTIVE_FEATURES");
}

gboolean is_node_table(const TextTable *table)
{
    return text_table_column(table, NAME_COLUMN) >= 0;
}

typedef struct {
    Draft *draft;
    const TextTable *table;
    const TableRow *row;
    GError **error;
} RowReader;

static gboolean offer(const RowReader *reader, Entry *entry, const char *key, const char *value)
{
    return inventory_offer(reader->draft, entry, key, value, (Origin){.place = reader->row->place},
                           reader->error);
}

/* sinfo cuts a cell to the width of its column without a sign, so one that fills a padded column is suspect.
 */
static gboolean may_be_cut(const TextTable *table, int column, const char *cell)
{
    if (table->separator != ' ' || table->header == NULL || strstr(table->header, "  ") == NULL ||
        g_str_has_suffix(cell, ")"))
        return FALSE;
    const char *start = table->header + strspn(table->header, " ");
    for (int i = 0; i < column; i++)
        start += strcspn(start, " "), start += strspn(start, " ");
    gsize before = 0;
    while (start - before > table->header && *(start - before - 1) == ' ')
        before++;
    gsize title = strcspn(start, " ");
    gsize after = strspn(start + title, " ");
    gsize length = strlen(cell);
    return length + 1 >= title + MAX(before, after) && length <= title + MAX(before, after);
}

static gboolean read_list(const RowReader *reader, Entry *node, const char *key, int column, const char *cell)
{
    if (is_one_of(cell, NOTHING))
        return offer(reader, node, key, "");
    gboolean is_gres = strcmp(key, "Gres") == 0;
    const char *last = cell + strlen(cell) - 1;
    const char *opening = strrchr(cell, '(');
    if (!may_be_cut(reader->table, column, cell) &&
        !(is_gres && (*last == ':' || *last == ',' || (opening != NULL && strchr(opening, ')') == NULL))))
        return offer(reader, node, key, cell);
    if (is_gres)
        return fail(reader->error,
                    "%s: GRES: \"%.60s\" may be cut short; sinfo -N -o '%%N %%P %%c %%m %%G %%f' "
                    "prints it whole",
                    reader->row->place, cell);
    warn(reader->draft->warnings,
         "%s: features that fill their column may be cut short, and are not read; "
         "sinfo -o %%f prints them whole.",
         reader->table->name);
    return TRUE;
}

static gboolean read_layout(const RowReader *reader, Entry *node, const char *cell)
{
    g_auto(GStrv) parts = g_strsplit(cell, ":", 3);
    if (g_strv_length(parts) != 3)
        return fail(reader->error, "%s: S:C:T: cannot read \"%.60s\" (expected a form such as 2:16:1)",
                    reader->row->place, cell);
    return offer(reader, node, "Sockets", parts[0]) && offer(reader, node, "CoresPerSocket", parts[1]) &&
           offer(reader, node, "ThreadsPerCore", parts[2]);
}

static gboolean read_gpus(const RowReader *reader, Entry *node, int column, const char *cell)
{
    g_autofree char *gpus = gpu_count_as_gres(cell);
    if (gpus == NULL)
        return fail(reader->error,
                    "%s: %s: cannot read \"%.60s\" (expected a count, or a form such as 4 x A100)",
                    reader->row->place, reader->table->columns[column], cell);
    const char *type = text_table_cell(reader->table, reader->row, TYPE_COLUMN);
    g_autofree char *gres = strchr(gpus, ':') != NULL || is_one_of(type, NOTHING)
                                ? g_strconcat("gpu:", gpus, NULL)
                                : g_strconcat("gpu:", type, ":", gpus, NULL);
    return offer(reader, node, "Gres", *cell != '\0' ? gres : "");
}

/* `sharers` is the number of nodes in the row. */
static char *convert(Reading reading, const char *cell, guint sharers)
{
    if (reading == AS_GIB)
        return g_strconcat(cell, *cell != '\0' && is_digit(cell[strlen(cell) - 1]) ? "G" : "", NULL);
    gint64 count = 0;
    const char *last = strrchr(cell, '/');
    gint64 divisor = reading == AS_THOUSANDTHS ? 1000 : reading == AS_LAST_PART ? sharers : 1;
    if (reading == AS_IS || !parse_count(last != NULL ? last + 1 : cell, &count) || count % divisor != 0)
        return g_strdup(cell);
    return g_strdup_printf("%" G_GINT64_FORMAT, count / divisor);
}

static gboolean read_cells(const RowReader *reader, Entry *entry, guint sharers)
{
    for (gsize i = 0; i < G_N_ELEMENTS(columns) && *reader->error == NULL; i++) {
        int column =
            columns[i].scope == entry->scope ? text_table_column(reader->table, columns[i].names) : -1;
        if (column < 0)
            continue;
        const char *cell = g_strchug(reader->row->cells[column]);
        Reading reading = columns[i].reading;
        g_autofree char *value = convert(reading, cell, sharers);
        if (reading == AS_LIST)
            read_list(reader, entry, columns[i].key, column, cell);
        else if (strchr(cell, '+') != NULL)
            set_input_error(reader->error,
                            "%s: %s: \"%.60s\" stands for nodes that differ; run sinfo with -N",
                            reader->row->place, reader->table->columns[column], cell);
        else if (reading == AS_LAYOUT)
            read_layout(reader, entry, cell);
        else if (reading == AS_GPU_COUNT)
            read_gpus(reader, entry, column, cell);
        else if (!is_one_of(cell, NOTHING))
            offer(reader, entry, columns[i].key, value);
    }
    return *reader->error == NULL;
}

/* The entries of the partitions that the row names. A star marks the default. */
static gboolean read_partitions(const RowReader *reader, GPtrArray *partitions)
{
    g_auto(GStrv) names = g_strsplit(text_table_cell(reader->table, reader->row, PARTITION_COLUMN), ",", -1);
    const char *availability = text_table_cell(reader->table, reader->row, "AVAIL");
    for (char **name = names; *name != NULL && !is_one_of(*name, NOTHING); name++) {
        gboolean is_default = g_str_has_suffix(*name, "*");
        Entry *partition = inventory_get(reader->draft, SCOPE_PARTITION, g_strdelimit(*name, "*", '\0'),
                                         (Origin){.place = reader->row->place}, reader->error);
        if (partition == NULL || !read_cells(reader, partition, 1) ||
            (is_default && !offer(reader, partition, "Default", "YES")) ||
            (!is_one_of(availability, NOTHING "|up") &&
             !offer(reader, partition, "State", same_word(availability, "drain") ? "DRAIN" : "DOWN")))
            return FALSE;
        g_ptr_array_add(partitions, partition);
    }
    return TRUE;
}

/* A spreadsheet may have a row for each kind of node, and memory in GiB without saying so. */
static gboolean check_row(const RowReader *reader, const char *list, guint named)
{
    const TextTable *table = reader->table;
    gint64 count = 0;
    if (parse_count(text_table_cell(table, reader->row, COUNT_COLUMN), &count) && count > named)
        return fail(reader->error,
                    "%s: the row counts %" G_GINT64_FORMAT
                    " nodes, but \"%.60s\" names %u; name them all, as in "
                    "gpu[1-%" G_GINT64_FORMAT "]",
                    reader->row->place, count, list, named, count);
    if (strchr(list, '-') != NULL && g_regex_match_simple("^(\\D+)\\d+ *- *\\1\\d+$", list, G_REGEX_RAW, 0))
        warn_as(reader->draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s: a name such as n2-n4 is one node; a range is written n[2-4].", table->name);
    double memory = 0;
    if (parse_number(text_table_cell(table, reader->row, "memory|mem|RAM"), &memory) && memory > 1 &&
        memory < LEAST_LIKELY_MB)
        warn_as(reader->draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s: bare numbers of memory are MiB, which leaves nodes with under 1 GiB; for GiB, name the "
                "column Memory (GB).",
                table->name);
    return TRUE;
}

static gboolean read_row(const RowReader *reader)
{
    Draft *draft = reader->draft;
    Origin origin = {.place = reader->row->place};
    const char *list = text_table_cell(reader->table, reader->row, NAME_COLUMN);
    if (*list == '\0' && strcmp(text_table_cell(reader->table, reader->row, "NODES"), "0") != 0)
        return fail(reader->error, "%s: the row names no node; fill it in, or remove the row", origin.place);
    g_autoptr(GPtrArray) partitions = g_ptr_array_new();
    g_autoptr(GPtrArray) names = entry_expand(draft->global, list, origin, reader->error);
    if (names == NULL || !check_row(reader, list, names->len) || !read_partitions(reader, partitions) ||
        !entry_spend(draft->global, (gint64)names->len * (4 + partitions->len), origin, reader->error))
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        Entry *node = inventory_get(draft, SCOPE_NODE, names->pdata[i], origin, reader->error);
        if (node == NULL || !read_cells(reader, node, names->len))
            return FALSE;
        inventory_note_state(draft, node, text_table_cell(reader->table, reader->row, "STATE"), origin);
        for (guint p = 0; p < partitions->len; p++)
            inventory_join(draft, node, partitions->pdata[p]);
    }
    return TRUE;
}

gboolean read_node_table(Draft *draft, const TextTable *table, GError **error)
{
    for (char **column = table->columns; *column != NULL; column++)
        if (!is_node_column(*column) && !is_one_of(*column, "|-"))
            warn_as(draft->warnings, GPUSIM_KIND_DETAIL, "%s: ignored the column %.60s.", table->name,
                    *column);
    for (guint i = 0; i < table->rows->len; i++)
        if (!read_row(&(RowReader){draft, table, text_table_row(table, i), error}))
            return FALSE;
    return TRUE;
}
