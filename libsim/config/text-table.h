/* A table as sacctmgr and sshare print it: cells between "|", or columns under a rule of dashes. */
#pragma once

#include "base/lines.h"

typedef struct {
    char *place;  /* "qos.txt:3" */
    char **cells; /* one for each column, without trailing blanks; leading ones may show a tree */
} TableRow;

/* Zeroed, it is ready to be read. */
typedef struct {
    char **columns;
    GArray *rows; /* of TableRow */
    char *rule;   /* the line of dashes; NULL unless its columns have fixed widths */
} TextTable;

/* `error` must not be NULL. */
gboolean text_table_read(TextTable *table, Lines *lines, GError **error);
void text_table_clear(TextTable *table);

/* The first column with one of the names in "a|b", or -1. */
int text_table_column(const TextTable *table, const char *names);

/* The row's cell in that column without blanks round it, or "" if there is no such column. */
const char *text_table_cell(const TextTable *table, const TableRow *row, const char *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextTable, text_table_clear)
