#include "config/text-table.h"

#include "base/words.h"
#include "config/listings.h"

static char **split_under_rule(const char *rule, const char *line)
{
    GPtrArray *cells = g_ptr_array_new();
    gsize length = strlen(line);
    for (gsize at = strspn(rule, " "); rule[at] == '-'; at += strspn(rule + at, " ")) {
        gsize width = strspn(rule + at, "-");
        g_ptr_array_add(cells, g_strndup(line + MIN(at, length), width));
        at += width;
    }
    g_ptr_array_add(cells, NULL);
    return (char **)g_ptr_array_free(cells, FALSE);
}

static char **split(const TextTable *table, const char *line)
{
    char **cells = table->rule != NULL ? split_under_rule(table->rule, line) : g_strsplit(line, "|", -1);
    for (char **cell = cells; *cell != NULL; cell++)
        g_strchomp(*cell);
    return cells;
}

static char *next_line(Lines *lines, GError **error)
{
    gsize length = 0;
    char *line = lines_next(lines, &length, error);
    while (line != NULL && (*line == '#' || line[strspn(line, " \t")] == '\0'))
        line = lines_next(lines, &length, error);
    return line;
}

gboolean text_table_read(TextTable *table, Lines *lines, GError **error)
{
    table->rows = g_array_new(FALSE, FALSE, sizeof(TableRow));
    g_autofree char *header = g_strdup(next_line(lines, error));
    if (header != NULL && strchr(header, '|') == NULL)
        table->rule = g_strdup(next_line(lines, error));
    table->columns = split(table, header != NULL ? header : "");
    for (char **column = table->columns; *column != NULL; column++)
        g_strchug(*column);

    guint count = g_strv_length(table->columns);
    for (const char *line = NULL; *error == NULL && (line = next_line(lines, error)) != NULL;) {
        TableRow row = {listing_place(lines), split(table, line)};
        g_array_append_val(table->rows, row);
        guint cells = g_strv_length(row.cells);
        if (cells < count || (cells > count && text_table_column(table, "Reason") < 0))
            return fail(error,
                        "%s: the row has %u cells and the header has %u; export the table again with -P",
                        row.place, cells, count);
    }
    return *error == NULL;
}

void text_table_clear(TextTable *table)
{
    for (guint i = 0; table->rows != NULL && i < table->rows->len; i++) {
        g_free(g_array_index(table->rows, TableRow, i).place);
        g_strfreev(g_array_index(table->rows, TableRow, i).cells);
    }
    g_clear_pointer(&table->rows, g_array_unref);
    g_strfreev(table->columns);
    g_free(table->rule);
}

int text_table_column(const TextTable *table, const char *names)
{
    for (int i = 0; table->columns[i] != NULL; i++)
        if (is_one_of(table->columns[i], names))
            return i;
    return -1;
}

const char *text_table_cell(const TextTable *table, const TableRow *row, const char *names)
{
    int column = text_table_column(table, names);
    return column >= 0 ? row->cells[column] + strspn(row->cells[column], " ") : "";
}
