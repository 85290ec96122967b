/* Rows of delimited text, which may break off within quotes or free text and go on over more lines. */
#pragma once

#include "traces/formats/header.h"

typedef struct {
    Reading *reading;
    const Header *header;
    guint first_free_text; /* the first column that may hold a line break; past the end if none does */
    gboolean ends_in_free_text;
    gboolean has_tres;
    GString *text; /* a row that is being mended, as read */
    GString *cut;  /* a copy of the row, which the cells point into */
    Cells cells;
    gboolean is_trimmed; /* no cell has blanks round it */
    gint64 count, continued_lines;
} Rows;

void rows_init(Rows *rows, Reading *reading, const Header *header);
void rows_clear(Rows *rows);

/* Leaves in `rows->cells` a cell for each column of the row that begins with this line. Returns FALSE if
 * there is none: with `cause` for a bad row, with `error` for a bad file, and with neither if the line is
 * blank, a comment or the rest of the row before. */
gboolean rows_split(Rows *rows, const char *line, gsize length, GError **cause, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)
