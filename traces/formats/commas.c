#include "traces/formats/commas.h"

#include "base/quantity.h"

#include <string.h>

/* Puts back the commas before the `count` cells that follow `first`. */
static void join(Cells *cells, guint first, guint count)
{
    char **next = cells->cell + first + 1;
    for (guint i = 0; i < count; i++)
        next[i][-1] = ',';
    cells->count -= count;
    memmove(next, next + count, (cells->count - first - 1) * sizeof *next);
}

/* The length of "gres/gpu=" in "gres/gpu=2"; 0 if the text does not begin with such an item. */
static gsize tres_key_length(const char *text)
{
    gsize length = strcspn(text, "= ");
    return g_ascii_islower(*text) && text[length] == '=' && is_digit(text[length + 1]) ? length + 1 : 0;
}

/* A list names each resource once, which shows where ReqTRES ends and AllocTRES begins. */
static gboolean continues_tres(const char *list, const char *item)
{
    gsize length = tres_key_length(item);
    if (length == 0 || tres_key_length(list) == 0)
        return FALSE;
    for (const char *at = list; at != NULL; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncmp(at, item, length) == 0)
            return FALSE;
    }
    return TRUE;
}

/* As in gpu[01-04,07] and 12_[1,3]. */
static gboolean continues_range(const char *list, const char *item)
{
    const char *open = strrchr(list, '[');
    return open != NULL && is_digit(open[1]) && strchr(open, ']') == NULL && is_digit(*item);
}

/* Whether all columns look right if `column` has `spare` more cells than one. */
static gboolean could_take(const Cells *cells, const Field *columns, guint column, guint spare)
{
    Field field = columns[column];
    gboolean is_list = field == FIELD_PARTITION || field == FIELD_NODE_LIST || field == FIELD_FLAGS ||
                       field == FIELD_REQ_GRES || field == FIELD_ALLOC_GRES || field == FIELD_CONSTRAINTS;
    if (!is_list && !field_is_free_text(field))
        return FALSE;
    for (guint i = 0; i <= spare && is_list; i++)
        if (*cells->cell[column + i] == '\0')
            return FALSE;
    for (guint i = 0; i < cells->count - spare; i++) {
        const char *cell = cells->cell[i > column ? i + spare : i];
        gboolean has_run =
            (columns[i] == FIELD_ALLOC_TRES || columns[i] == FIELD_NODE_LIST) && !is_absent(cell);
        if (!field_could_hold(columns[i], cell) || (field == FIELD_PARTITION && has_run)) /* it ran in one */
            return FALSE;
    }
    return TRUE;
}

gboolean commas_rejoin(Cells *cells, const Field *columns, guint column_count)
{
    for (guint i = 0; i + 1 < cells->count;) {
        const char *next = cells->cell[i + 1];
        if (continues_tres(cells->cell[i], next) || continues_range(cells->cell[i], next))
            join(cells, i, 1);
        else
            i++;
    }
    if (cells->count <= column_count)
        return cells->count == column_count;

    guint spare = cells->count - column_count;
    guint ways = 0;
    guint taker = 0;
    for (guint column = 0; column < column_count; column++)
        if (could_take(cells, columns, column, spare)) {
            ways++;
            taker = column;
        }
    if (ways == 1)
        join(cells, taker, spare);
    return ways == 1;
}
