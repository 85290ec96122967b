#include "config/reading/listings/text-table.h"

#include "base/words.h"
#include "config/reading/listings/listings.h"

enum {
    MOST_COLUMNS = 256,
    MOST_CELLS = 10000000,
    MOST_ROWS = 1000000,
};

static char **finish_cells(GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++)
        g_strchomp(cells->pdata[i]);
    g_ptr_array_add(cells, NULL);
    return (char **)g_ptr_array_free(cells, FALSE);
}

char **split_under_rule(const char *line, const char *rule)
{
    GPtrArray *cells = g_ptr_array_new();
    gsize length = strlen(line);
    for (gsize at = strspn(rule, " "); rule[at] == '-' && cells->len < MOST_COLUMNS;
         at += strspn(rule + at, " ")) {
        gsize width = strspn(rule + at, "-");
        g_ptr_array_add(cells, g_strndup(line + MIN(at, length), width));
        at += width;
    }
    return finish_cells(cells);
}

char separator_of(const char *line)
{
    if (strchr(line, '|') != NULL)
        return '|';
    if (strchr(line, '\t') != NULL)
        return '\t';
    if (strchr(line, ';') != NULL)
        return ';';
    /* A comma separates only if one ends the first word. Later ones may be those of a list. */
    line += strspn(line, " ");
    line += strcspn(line, " ,[");
    return line[strspn(line, " ")] == ',' ? ',' : ' ';
}

/* Moves past a cell, which a spreadsheet may have put in quotes. */
static char *cut_cell(const char **at, char separator)
{
    GString *cell = g_string_new(NULL);
    gboolean may_quote = (*at)[strspn(*at, " ")] == '"';
    for (gboolean quoted = FALSE; **at != '\0' && (quoted || **at != separator); ++*at) {
        if (**at != '"' || !may_quote)
            g_string_append_c(cell, **at);
        else if (quoted && (*at)[1] == '"')
            g_string_append_c(cell, *++*at);
        else
            quoted = !quoted;
    }
    return g_string_free(cell, FALSE);
}

char **split_cells(const char *line, char separator)
{
    GPtrArray *cells = g_ptr_array_new();
    do {
        if (separator == ' ' && *(line += strspn(line, " ")) == '\0')
            break;
        g_ptr_array_add(cells, cut_cell(&line, separator));
    } while (*line++ != '\0' && cells->len < MOST_COLUMNS);
    return finish_cells(cells);
}

char *without_blanks(char *name)
{
    char *kept = name;
    for (const char *at = name; *at != '\0'; at++)
        if (*at != ' ')
            *kept++ = *at;
    *kept = '\0';
    return name;
}

static char **split(const TextTable *table, const char *line)
{
    return table->rule != NULL ? split_under_rule(line, table->rule) : split_cells(line, table->separator);
}

static void row_clear(gpointer data)
{
    TableRow *row = data;
    g_free(row->place);
    g_free(row->text);
    g_strfreev(row->cells);
}

static GArray *rows_new(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(TableRow));
    g_array_set_clear_func(rows, row_clear);
    return rows;
}

gboolean text_table_read(TextTable *table, Lines *lines, GError **error)
{
    table->name = lines_name(lines);
    table->rows = rows_new();
    for (const char *line = NULL; (line = listing_next(lines, error)) != NULL;) {
        if (table->rows->len == MOST_ROWS)
            return fail(error, "%s: a table of more than %d rows is no cluster's. Jobs go to --trace",
                        table->name, MOST_ROWS);
        TableRow row = {listing_place(lines), g_strdup(line), NULL};
        g_array_append_val(table->rows, row);
    }
    return *error == NULL;
}

gboolean text_table_is_ruled(const TextTable *table, guint row)
{
    const char *below = row + 1 < table->rows->len ? text_table_row(table, row + 1)->text : "";
    return strstr(below, "- ") != NULL && below[strspn(below, "- ")] == '\0';
}

/* Outputs that were joined repeat their header. */
static void drop_headers(TextTable *table, guint first)
{
    g_autoptr(GArray) all = g_steal_pointer(&table->rows);
    table->rows = rows_new();
    for (guint i = first; i < all->len; i++) {
        TableRow *row = &g_array_index(all, TableRow, i);
        if (strcmp(row->text, table->header) != 0 && g_strcmp0(row->text, table->rule) != 0) {
            g_array_append_vals(table->rows, row, 1);
            *row = (TableRow){0};
        }
    }
}

gboolean text_table_split(TextTable *table, guint header, GError **error)
{
    table->header = g_strdup(text_table_row(table, header)->text);
    table->separator = separator_of(table->header);
    if (text_table_is_ruled(table, header))
        table->rule = g_strdup(text_table_row(table, header + 1)->text);
    table->columns = split(table, table->header);
    for (char **column = table->columns; *column != NULL; column++)
        without_blanks(*column);
    drop_headers(table, header);
    return text_table_split_rows(table, error);
}

gboolean text_table_split_rows(TextTable *table, GError **error)
{
    guint count = g_strv_length(table->columns);
    if ((gsize)count * table->rows->len > MOST_CELLS)
        return fail(error, "%s: a table of more than %d cells is no cluster's. Jobs go to --trace",
                    table->name, MOST_CELLS);
    gboolean has_free_text = text_table_column(table, "Reason") >= 0;
    for (guint i = 0; i < table->rows->len; i++) {
        TableRow *row = &g_array_index(table->rows, TableRow, i);
        row->cells = split(table, row->text);
        guint cells = g_strv_length(row->cells);
        if (cells + 1 == count && table->separator == ' ' &&
            text_table_column(table, "NODELIST") == (int)cells) {
            row->cells = g_renew(char *, row->cells, count + 1); /* a partition that has no nodes */
            row->cells[cells++] = g_strdup("");
            row->cells[cells] = NULL;
        }
        while (cells > count && *row->cells[cells - 1] == '\0')
            cells--;
        if (cells < count || (cells > count && !has_free_text))
            return fail(error, "%s: the row has %u cells and the table has %u columns; %s", row->place, cells,
                        count,
                        table->separator == ' '
                            ? "sinfo -N -o '%N %P %c %m %G %f' and sacctmgr -P keep the cells apart"
                            : "export the table again with -P");
    }
    return TRUE;
}

void text_table_clear(TextTable *table)
{
    g_clear_pointer(&table->rows, g_array_unref);
    g_strfreev(table->columns);
    g_free(table->header);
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
