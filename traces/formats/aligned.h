/* Tables whose columns are set apart by blanks: sacct's of fixed width, and squeue's. */
#pragma once

#include "traces/formats/header.h"

static inline gboolean dialect_is_aligned(const Dialect *dialect)
{
    return dialect->delimiter[0] == ' ';
}

/* A listing that was pasted from a web page or a chat has no-break spaces. Makes them blanks, in place, and
 * returns the line's new length. */
gsize plain_blanks(char *line);

/* Whether the first line of the text is dashes and blanks. */
gboolean is_rule(const char *text);
guint count_ruled_columns(const char *rule);

/* Cuts up `row` in place at each run of blanks, except within "(Nodes are DOWN)" and "CANCELLED by 12". */
void cells_split_words(Cells *cells, char *row);

/* Gives one cell for each column, which point into `copy`. FALSE if the row has no such reading. */
gboolean cells_split_aligned(Cells *cells, GString *copy, const char *row, const Header *header);

/* Under a rule, sacct ends a value that does not fit with "+". This mends or drops such values and warns of
 * them, or fails if a replay cannot do without them. */
gboolean mend_cut_values(Fields *fields, const Cells *cells, const Header *header, Reading *reading,
                         GError **error);

/* squeue cuts a value to its column's width without a sign. This fails, or warns where it is only possible,
 * if the row's TRES or GRES are cut so. */
gboolean check_queue_widths(const char *row, const Header *header, Reading *reading, GError **error);
