/* The tables of sacctmgr show qos, assoc, event and reservation, and of sshare. An account's parent comes
 * from a ParentName column, the indentation of a tree, or sshare; otherwise it is root. Of several clusters
 * in a table, the one that ClusterName names is read, or else the first. */
#include "config/reading/listings/listings.h"

#include "base/words.h"

#define NODE_COLUMN "NodeName"
#define END_COLUMN "TimeEnd|End"
#define PARENT_COLUMN "ParentName|ParName|Parent"

typedef struct {
    Draft *draft;
    const TextTable *table;
    const char *used;   /* the columns that become items; NULL for all */
    GPtrArray *lineage; /* in a tree, the latest account at each depth */
    GError **error;
} TableReader;

static gboolean check_whole(const TableReader *reader, const TableRow *row, const char *column,
                            const char *text)
{
    if (reader->table->rule == NULL || !g_str_has_suffix(text, "+"))
        return TRUE;
    return fail(reader->error, "%s: %s: \"%s\" is cut short; export the table again with -P", row->place,
                column, text);
}

/* An entry named by one column, with the others as its items. NULL after an error. */
static Entry *read_row(const TableReader *reader, const TableRow *row, Scope scope, const char *name_column)
{
    const TextTable *table = reader->table;
    Origin origin = {.place = row->place};
    Entry *entry = draft_new_entry(reader->draft, scope, text_table_cell(table, row, name_column), origin);
    int named = text_table_column(table, name_column);
    if (!check_whole(reader, row, table->columns[named], entry->name))
        return NULL;
    for (int i = 0; table->columns[i] != NULL; i++) {
        const char *column = table->columns[i];
        const char *text = row->cells[i] + strspn(row->cells[i], " ");
        const Key *key = key_find(scope, column);
        if (*text == '\0' || (reader->used != NULL && !is_one_of(column, reader->used)))
            continue;
        if (key == NULL && i != named && !key_is_irrelevant(scope, column))
            warn_as(reader->draft->warnings, GPUSIM_KIND_DETAIL,
                    "Ignored the unknown column %.60s of a sacctmgr table.", column);
        if (key == NULL || strcmp(key->name, "QOS") == 0)
            continue;
        if (!check_whole(reader, row, column, text) ||
            !draft_set(reader->draft, entry, column, text, origin, reader->error))
            return NULL;
    }
    return entry;
}

static gboolean read_qos(const TableReader *reader, const TableRow *row)
{
    Entry *entry = read_row(reader, row, SCOPE_QOS, "Name");
    if (entry != NULL && *entry->name == '\0')
        return fail(reader->error, "%s: the QOS has no name; fill it in, or remove the row", row->place);
    return entry != NULL && draft_add(reader->draft, entry, reader->error);
}

/* Rows without a node are about the cluster, and a node that is only powered down can take jobs. */
static gboolean read_event(const TableReader *reader, const TableRow *row)
{
    const char *state = text_table_cell(reader->table, row, "State");
    gboolean is_asleep = g_regex_match_simple("^(IDLE|POWER)(?!.*(DRAIN|FAIL|MAINT))", state, G_REGEX_RAW, 0);
    reader->draft->has_sleeping_nodes |= strchr(state, '~') != NULL || strstr(state, "POWER") != NULL;
    if (*text_table_cell(reader->table, row, NODE_COLUMN) == '\0' || is_asleep)
        return TRUE;
    Entry *entry = read_row(reader, row, SCOPE_DOWN_NODES, NODE_COLUMN);
    if (entry != NULL && entry_get(entry, "StartTime") == NULL)
        return fail(reader->error, "%s: the event has no start; remove the row", row->place);
    /* The trace already shows which jobs a recorded outage killed, so it only keeps new ones away. */
    return entry != NULL && draft_set(reader->draft, entry, "State", "DRAIN", entry->origin, reader->error) &&
           draft_add(reader->draft, entry, reader->error);
}

/* Each occurrence and each change of nodes has a row, so few flags are left with a meaning. Members are shown
 * only as numbers, so any job that names the reservation is let in. */
static gboolean read_reservation(const TableReader *reader, const TableRow *row)
{
    const char *nodes = text_table_cell(reader->table, row, NODE_COLUMN);
    const char *flags = text_table_cell(reader->table, row, "Flags");
    Entry *entry = read_row(reader, row, SCOPE_RESERVATION, "Name");
    if (entry == NULL || !check_whole(reader, row, NODE_COLUMN, nodes) ||
        !check_whole(reader, row, "Flags", flags))
        return FALSE;
    if (entry_get(entry, "StartTime") == NULL)
        return fail(reader->error, "%s: the reservation has no start; remove the row", row->place);
    const char *const items[][2] = {
        {"Past", "YES"},
        {"Nodes", is_one_of(nodes, "(null)|None assigned") ? "" : nodes},
        {"Flags",
         g_regex_match_simple("(^|,)(FLEX|ANY_NODES|LICENSE_ONLY)", flags, G_REGEX_RAW, 0) ? "FLEX" : ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(items); i++)
        if (!draft_set(reader->draft, entry, items[i][0], items[i][1], entry->origin, reader->error))
            return FALSE;
    return draft_add(reader->draft, entry, reader->error);
}

/* The blanks that someone has put before every cell. */
static gsize padding_of(const TextTable *table)
{
    const char *first = text_table_row(table, 0)->cells[text_table_column(table, "Account")];
    return table->rule == NULL ? strspn(first, " ") : 0;
}

/* In a tree, each level is indented by one blank more, from a root that has none. */
static Entry *read_tree_row(const TableReader *reader, const TableRow *row)
{
    Entry *entry = read_row(reader, row, SCOPE_ASSOCIATION, "Account");
    const char *cell = row->cells[text_table_column(reader->table, "Account")];
    guint depth = (guint)(strspn(cell, " ") - MIN(strspn(cell, " "), padding_of(reader->table)));
    GPtrArray *lineage = reader->lineage;
    if (entry == NULL || entry_get(entry, "User") != NULL || depth > lineage->len ||
        (depth == 0 && !same_word(entry->name, "root")))
        return entry;
    if (depth > 0 && entry_get(entry, "Parent") == NULL)
        draft_set(reader->draft, entry, "Parent", lineage->pdata[depth - 1], entry->origin, NULL);
    g_ptr_array_set_size(lineage, (gint)depth);
    g_ptr_array_add(lineage, (gpointer)entry->name);
    return entry;
}

static gboolean read_association(const TableReader *reader, const TableRow *row)
{
    Entry *entry = read_tree_row(reader, row);
    return entry != NULL && draft_add(reader->draft, entry, reader->error);
}

static gboolean read_share(const TableReader *reader, const TableRow *row)
{
    Entry *entry = read_tree_row(reader, row);
    if (entry != NULL)
        g_ptr_array_add(reader->draft->shares, entry);
    return entry != NULL;
}

/* A database may serve several clusters: the one that slurm.conf names is read, or else the first. */
static const char *choose_cluster(Draft *draft, const TextTable *table)
{
    const char *first = NULL;
    gboolean several = FALSE;
    for (guint i = 0; i < table->rows->len; i++) {
        const char *name = text_table_cell(table, text_table_row(table, i), "Cluster");
        if (*name != '\0' && same_word(name, entry_text(draft->global, "ClusterName")))
            return name;
        first = first != NULL ? first : name;
        several |= !same_word(name, first);
    }
    if (several)
        warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "A sacctmgr table lists several clusters, and %.60s is read. To choose another, give "
                "a slurm.conf with its ClusterName before the table.",
                first);
    return first;
}

/* An account that another account follows, and not a user, is likely to be its parent. */
static void warn_of_lost_tree(Draft *draft, const TextTable *table)
{
    guint without_users = 0;
    for (guint i = 0; i < table->rows->len && text_table_column(table, PARENT_COLUMN) < 0; i++) {
        const TableRow *row = text_table_row(table, i);
        if (table->rule == NULL &&
            strspn(row->cells[text_table_column(table, "Account")], " ") > padding_of(table))
            return;
        gboolean is_account = *text_table_cell(table, row, "User") == '\0' &&
                              !same_word(text_table_cell(table, row, "Account"), "root");
        without_users = is_account ? without_users + 1 : 0;
        if (without_users == 2 && draft->shares->len == 0) {
            warn(draft->warnings,
                 "The table of associations does not show parents, so accounts lie directly under root "
                 "unless sshare says otherwise; sacctmgr -P show assoc tree shows them.");
            return;
        }
    }
}

static const struct {
    const char *name_column, *telling_column, *used;
    gboolean (*read)(const TableReader *reader, const TableRow *row);
} kinds[] = {
    {"Account", "RawUsage|RawShares", "Account|User|Partition|RawShares|RawUsage|GrpTRESRaw", read_share},
    {"ClusterNodes", START_COLUMN, NULL, NULL},
    {"Name", START_COLUMN, START_COLUMN "|" END_COLUMN "|TRES", read_reservation},
    {NODE_COLUMN, START_COLUMN, START_COLUMN "|" END_COLUMN, read_event},
    {"Account", "User|Share|Fairshare|" PARENT_COLUMN, NULL, read_association},
    {"Name", "Name", NULL, read_qos},
};

static gsize kind_of(const TextTable *table)
{
    gsize kind = 0;
    while (kind < G_N_ELEMENTS(kinds) && (text_table_column(table, kinds[kind].name_column) < 0 ||
                                          text_table_column(table, kinds[kind].telling_column) < 0))
        kind++;
    return kind;
}

gboolean is_sacctmgr_column(const char *name)
{
    return key_find(SCOPE_QOS | SCOPE_ASSOCIATION | SCOPE_DOWN_NODES, name) != NULL ||
           key_is_irrelevant(SCOPE_ASSOCIATION, name) ||
           is_one_of(name, "Name|NodeName|ClusterNodes|UnusedWall|Type|NormShares|NormUsage|EffectvUsage|"
                           "LevelFS|TRESRunMins|JobID|Submit");
}

gboolean is_sacctmgr_table(const TextTable *table)
{
    return kind_of(table) < G_N_ELEMENTS(kinds) && text_table_column(table, "CPUs|Gres|gpus") < 0;
}

gboolean read_sacctmgr_table(Draft *draft, const TextTable *table, GError **error)
{
    gsize kind = kind_of(table);
    if (text_table_column(table, "Type") >= 0)
        return fail(
            error,
            "%s: not a table of QOS, associations, events or shares, but of TRES; AccountingStorageTRES in "
            "slurm.conf or scontrol show config gives those",
            table->name);
    g_autoptr(GPtrArray) lineage = g_ptr_array_new();
    TableReader reader = {draft, table, kinds[kind].used, lineage, error};
    /* Reservations are listed for all clusters, and this one may have had none. */
    const char *cluster = entry_text(draft->global, "ClusterName");
    if (kinds[kind].read != read_reservation || *cluster == '\0' || text_table_column(table, "Cluster") < 0)
        cluster = choose_cluster(draft, table);
    if (kinds[kind].read == NULL)
        return read_cluster_events(draft, table, cluster, error);
    if (kinds[kind].read == read_reservation && text_table_column(table, NODE_COLUMN) < 0)
        return fail(error,
                    "%s: the table of reservations does not show their nodes; export it again with "
                    "format=Cluster,Name,NodeName,Flags,TRES,TimeStart,TimeEnd",
                    table->name);
    draft->knows_past_reservations |= kinds[kind].read == read_reservation;
    for (guint i = 0; i < table->rows->len; i++) {
        const TableRow *row = text_table_row(table, i);
        if (same_word(text_table_cell(table, row, "Cluster"), cluster) && !kinds[kind].read(&reader, row))
            return FALSE;
    }
    if (kinds[kind].read == read_association && lineage->len <= 1)
        warn_of_lost_tree(draft, table);
    return TRUE;
}
