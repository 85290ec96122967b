/* A table as Slurm's commands print it or a spreadsheet saves it: cells between separators or blanks, or
 * columns under a rule of dashes. */
#pragma once

#include "base/lines.h"

typedef struct {
    char *place;  /* "qos.txt:3" */
    char *text;   /* the whole line */
    char **cells; /* one for each column, without trailing blanks; leading ones may show a tree */
} TableRow;

/* Zeroed, it is ready to be read. */
typedef struct {
    const char *name; /* of the file */
    char **columns;
    GArray *rows;   /* of TableRow */
    char *header;   /* its line; NULL if it has none */
    char *rule;     /* the line of dashes; NULL unless its columns have fixed widths */
    char separator; /* a blank stands for any run of them */
} TextTable;

/* Reads every line as a row that has no cells yet. `error` must not be NULL. */
gboolean text_table_read(TextTable *table, Lines *lines, GError **error);
void text_table_clear(TextTable *table);

/* Whether a rule of dashes follows the row. */
gboolean text_table_is_ruled(const TextTable *table, guint row);

/* Makes a row the header, drops what is above it, and splits the rest. */
gboolean text_table_split(TextTable *table, guint header, GError **error);

/* Splits the rows by the table's rule or separator, once it has columns. */
gboolean text_table_split_rows(TextTable *table, GError **error);

/* The separator that a line most likely has, and its cells, which the caller frees. */
char separator_of(const char *line);
char **split_cells(const char *line, char separator);
char **split_under_rule(const char *line, const char *rule);

/* Makes "Def QOS" the column DefQOS, in place. */
char *without_blanks(char *name);

static inline const TableRow *text_table_row(const TextTable *table, guint index)
{
    return &g_array_index(table->rows, TableRow, index);
}

/* The first column with one of the names in "a|b", or -1. */
int text_table_column(const TextTable *table, const char *names);

/* The row's cell in that column without blanks round it, or "" if there is no such column. */
const char *text_table_cell(const TextTable *table, const TableRow *row, const char *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextTable, text_table_clear)
