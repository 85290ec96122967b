/* Finding a table's header, and handing the table to the reader of its kind. */
#include "config/reading/listings/listings.h"

#include "base/words.h"

enum {
    MOST_TITLE_LINES = 10
};

gboolean is_filler(const char *line)
{
    line += strspn(line, " \t\f\v");
    return *line == '#' || strchr("\r\n", line[strspn(line, " \t\f\v,;|")]) != NULL ||
           starts_with_word(line, "sep=") || starts_with_word(line, "```");
}

char *listing_next(Lines *lines, GError **error)
{
    gsize length = 0;
    char *line = lines_next(lines, &length, error);
    while (line != NULL && is_filler(with_plain_blanks(line)))
        line = lines_next(lines, &length, error);
    return line;
}

char *listing_place(const Lines *lines)
{
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, lines_name(lines), lines_number(lines));
}

gboolean is_table_header(const char *line)
{
    g_autofree char *start = g_strndup(line, 1 << 12);
    g_auto(GStrv) cells = split_cells(start, separator_of(start));
    guint known = 0;
    guint named = 0;
    for (char **cell = cells; *cell != NULL && strpbrk(start, "=$") == NULL; cell++) {
        known += is_node_column(without_blanks(*cell)) || is_sacctmgr_column(*cell);
        named += **cell != '\0';
    }
    /* Rows may hold words such as "cluster" or "gpu", but seldom a number of them, and never only them. */
    return known >= 2 && 2 * known > named && !g_regex_match_simple("(^|[\\s,;|])\\d", start, G_REGEX_RAW, 0);
}

/* A spreadsheet's sums would otherwise be a node as large as all the others, or a QOS or an account. */
static void drop_totals(TextTable *table, Warnings *warnings)
{
    if (table->rows->len < 3)
        return;
    const TableRow *last = text_table_row(table, table->rows->len - 1);
    if (!g_regex_match_simple("^[\\s,;|\"]*((grand )?totals?|sum|summe|gesamt):?([\\s,;|\"]|$)", last->text,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return;
    warn_as(warnings, GPUSIM_KIND_DETAIL, "%s: passed over a row of totals.", last->place);
    g_array_set_size(table->rows, table->rows->len - 1);
}

gboolean read_cluster_table(Draft *draft, Lines *lines, GError **error)
{
    g_auto(TextTable) table = {0};
    if (!text_table_read(&table, lines, error))
        return FALSE;
    drop_totals(&table, draft->warnings);
    guint header = 0;
    while (header < MIN(table.rows->len, MOST_TITLE_LINES) && !text_table_is_ruled(&table, header) &&
           !is_table_header(text_table_row(&table, header)->text) &&
           !is_speed_table_header(text_table_row(&table, header)->text))
        header++;
    gboolean has_header = header < MIN(table.rows->len, MOST_TITLE_LINES);
    if (table.rows->len > 0 && g_regex_match_simple("\\bjob[_ ]?id\\b|(^|[|,;])submit",
                                                    text_table_row(&table, has_header ? header : 0)->text,
                                                    G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return fail(error, "%s: this is a table of jobs, not of a cluster. Jobs go to --trace", table.name);
    if (has_header && is_speed_table_header(text_table_row(&table, header)->text))
        return read_speed_table(draft, &table, header, error);
    if (has_header ? !text_table_split(&table, header, error)
                   : !supply_header(&table, draft->warnings, error))
        return FALSE;
    if (is_sacctmgr_table(&table))
        return read_sacctmgr_table(draft, &table, error);
    if (is_node_table(&table))
        return read_node_table(draft, &table, error);
    return fail(
        error,
        "%s: not a table of nodes by name, QOS, associations, events or shares; give the output of "
        "sinfo -N -o '%%N %%P %%c %%m %%G %%f', of sacctmgr -P show qos, assoc or event, or of sshare -a -P",
        table.name);
}
