#include "traces/formats/cells.h"

#include "base/byte-map.h"

enum {
    MOST_REALIGN_STEPS = 100000
};

void cells_add(Cells *cells, char *cell)
{
    if (cells->count == cells->capacity) {
        cells->capacity = 2 * cells->capacity + 32;
        cells->cell = g_renew(char *, cells->cell, cells->capacity);
    }
    cells->cell[cells->count++] = cell;
}

void cells_clear(Cells *cells)
{
    g_free(cells->cell);
}

/* Moves the text within quotes to the start of the cell, and returns what follows them or NULL. */
static char *unquote(char *cell, char *quote)
{
    for (char *at = quote + 1; *at != '\0'; at++) {
        if (*at == '"' && *++at != '"') {
            memset(cell, ' ', (gsize)(at - cell));
            return at;
        }
        *cell++ = *at;
    }
    return NULL;
}

gboolean cells_split(Cells *cells, char *row, const Dialect *dialect)
{
    cells->count = 0;
    for (char *at = row;; at += dialect->delimiter_length) {
        cells_add(cells, at);
        char *first = at;
        while (dialect->quotes && *first == ' ')
            first++;
        if (dialect->quotes && *first == '"' && (at = unquote(at, first)) == NULL)
            return FALSE;
        at = dialect->delimiter_length == 1 ? strchr(at, dialect->delimiter[0])
                                            : strstr(at, dialect->delimiter);
        if (at == NULL)
            return TRUE;
        *at = '\0';
    }
}

gboolean cells_split_bare(Cells *cells, GString *copy, const char *line, gsize length, const Dialect *dialect)
{
    signed char delimiter = (signed char)dialect->delimiter[0];
    if (dialect->delimiter_length > 1)
        return FALSE;
    char *row = memcpy(g_string_set_size(copy, length)->str, line, length);
    cells->count = 0;
    cells_add(cells, row);
    guint64 begins_cell = 1;
    for (gsize at = 0; at < length; at += MAPPED_BYTES) {
        guint64 within = map_first(length - at);
        guint64 delimiters = map_bytes(line + at, delimiter, delimiter) & within;
        guint64 doubtful = map_bytes(line + at, G_MININT8, '"') & within & ~delimiters;
        guint64 edges = delimiters << 1 | begins_cell | delimiters >> 1 | (within ^ within >> 1);
        if ((doubtful & edges) != 0)
            return FALSE;
        begins_cell = delimiters >> (MAPPED_BYTES - 1);
        while (delimiters != 0) {
            char *end = row + at + map_take(&delimiters);
            *end = '\0';
            cells_add(cells, end + 1);
        }
    }
    return TRUE;
}

char *cell_trim(char *cell)
{
    static const char no_break_space[] = "\xC2\xA0";
    while (*cell == ' ' || *cell == '\t' || (*cell == no_break_space[0] && cell[1] == no_break_space[1]))
        cell += *cell == no_break_space[0] ? 2 : 1;
    char *end = cell + strlen(cell);
    while (end > cell && (end[-1] == ' ' || end[-1] == '\t' ||
                          (end[-1] == no_break_space[1] && end - cell > 1 && end[-2] == no_break_space[0])))
        end -= end[-1] == no_break_space[1] ? 2 : 1;
    *end = '\0';
    return cell;
}

typedef struct {
    const Cells *cells;
    const Field *columns;
    guint column_count;
    guint *first_cell; /* of each column */
    gboolean any_command;
    guint steps;
} Alignment;

/* Gives each free-text column as few cells as will make the later columns look right. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each column of free text */
static gboolean align(Alignment *alignment, guint column, guint cell)
{
    for (; column < alignment->column_count; column++, cell++) {
        Field field = alignment->columns[column];
        alignment->first_cell[column] = cell;
        if (++alignment->steps > MOST_REALIGN_STEPS)
            return FALSE;
        if (!field_could_hold(field, alignment->cells->cell[cell]) &&
            !(field == FIELD_SUBMIT_LINE && alignment->any_command))
            return FALSE;
        if (!field_is_free_text(field))
            continue;
        guint spare = (alignment->cells->count - cell) - (alignment->column_count - column);
        for (guint taken = 0; taken <= spare; taken++)
            if (align(alignment, column + 1, cell + 1 + taken))
                return TRUE;
        return FALSE;
    }
    return cell == alignment->cells->count;
}

gboolean cells_realign(Cells *cells, const Dialect *dialect, const Field *columns, guint column_count)
{
    g_autofree guint *first_cell = g_new0(guint, column_count + 1);
    Alignment strict = {cells, columns, column_count, first_cell, FALSE, 0};
    Alignment lax = {cells, columns, column_count, first_cell, TRUE, 0};
    if (cells->count < column_count || (!align(&strict, 0, 0) && !align(&lax, 0, 0)))
        return FALSE;

    first_cell[column_count] = cells->count;
    for (guint column = 0; column < column_count; column++) {
        for (guint cell = first_cell[column] + 1; cell < first_cell[column + 1]; cell++)
            *(cells->cell[cell] - dialect->delimiter_length) = dialect->delimiter[0];
        cells->cell[column] = cells->cell[first_cell[column]];
    }
    cells->count = column_count;
    return TRUE;
}
