/* Cutting a row of text into cells. */
#pragma once

#include "traces/records/fields.h"

/* A spreadsheet runs a cell that begins with one of these, unless an apostrophe is put before it. */
#define FORMULA_STARTS "=+-@'"

typedef struct {
    char delimiter[16];
    gsize delimiter_length;
    gboolean quotes; /* as in CSV; sacct quotes nothing */
} Dialect;

/* Zeroed, it is ready for use. */
typedef struct {
    char **cell;
    guint count, capacity;
} Cells;

void cells_add(Cells *cells, char *cell);

/* Cuts up `row` in place. FALSE if it ends inside quotes. */
gboolean cells_split(Cells *cells, char *row, const Dialect *dialect);

/* A faster way for a line of a file, which is cut up in `copy`. FALSE if a cell may have quotes or blanks
 * round it, or the delimiter is long. */
gboolean cells_split_bare(Cells *cells, GString *copy, const char *line, gsize length,
                          const Dialect *dialect);

/* Removes the blanks round a cell, in place. */
char *cell_trim(char *cell);

/* sacct does not quote a delimiter in a name, constraint or command. This joins cells in such columns until
 * there is one for each column and all look right. FALSE if there is no such way. */
gboolean cells_realign(Cells *cells, const Dialect *dialect, const Field *columns, guint column_count);

void cells_clear(Cells *cells);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cells, cells_clear)
