#include "traces/formats/numbers.h"

#include <string.h>

/* What the cells of a column show. */
typedef struct {
    gboolean decimal_points, decimal_commas;
    gboolean dotted_dates;
    gboolean short_whole, long_whole; /* as 600 and 3600 */
    char unclear_mark;                /* of a number such as 1.234 */
    char padded_mark;                 /* of one such as 3.600 */
} Signs;

/* The length of the number that the cell holds, which a unit may follow; 0 if it holds something else. */
static gsize number_length(const char *cell)
{
    gsize length = is_digit(*cell) ? strspn(cell, "0123456789.,") : 0;
    return length > 0 && is_digit(cell[length - 1]) && strpbrk(cell + length, "0123456789") == NULL ? length
                                                                                                    : 0;
}

/* The mark of a number that could be either, or 0. */
static char unclear_mark(const char *cell)
{
    gsize whole = strspn(cell, "0123456789");
    gboolean is_unclear = whole >= 1 && whole <= 3 && *cell != '0' && number_length(cell) == whole + 4 &&
                          strspn(cell + whole + 1, "0123456789") == 3;
    return (char)(is_unclear ? cell[whole] : 0);
}

static void add_signs(Signs *signs, const char *cell)
{
    gsize length = number_length(cell);
    gsize first = strspn(cell, "0123456789");
    if (cell[first] == '.' && strspn(cell + first + 1, "0123456789") == 2 && cell[first + 3] == '.') {
        signs->dotted_dates = TRUE;
    } else if (unclear_mark(cell) != 0) {
        signs->unclear_mark = cell[first];
        if (cell[length - 1] == '0')
            signs->padded_mark = cell[first];
    } else if (length > 0 && length == first) {
        signs->short_whole |= length <= 3 && *cell != '0';
        signs->long_whole |= length > 3;
    } else if (length > 0) {
        gsize last = length - 1;
        while (is_digit(cell[last]))
            last--;
        gboolean last_groups = last > first && cell[last] == cell[first]; /* as in 1.234.567 */
        *((cell[last] == '.') != last_groups ? &signs->decimal_points : &signs->decimal_commas) = TRUE;
    }
}

/* `signs` has an item for each of the header's sources. */
static void sample_rows(const Header *header, const char *rows, Signs *signs)
{
    g_autofree char *sample = g_strndup(rows, SAMPLED_BYTES);
    g_auto(Cells) cells = {0};
    for (char *row = sample, *end = NULL; *row != '\0'; row = end + 1) {
        end = row + strcspn(row, "\r\n");
        gboolean is_last = *end == '\0';
        *end = '\0';
        gboolean is_whole = end < sample + SAMPLED_BYTES && cells_split(&cells, row, &header->dialect) &&
                            cells.count + 1 >= header->count && cells.count <= header->count;
        for (guint i = 0; is_whole && i < header->source_count; i++)
            if (field_is_number(header->sources[i].meaning.field) && header->sources[i].column < cells.count)
                add_signs(&signs[i], cell_trim(cells.cell[header->sources[i].column]));
        if (is_last)
            break;
    }
}

NumberStyle find_number_style(const Header *header, const char *rows)
{
    Signs columns[FIELD_COUNT] = {0};
    Signs all = {0};
    char delimiter = header->dialect.delimiter[0];
    if (header->is_csv)
        sample_rows(header, rows, columns);
    for (guint i = 0; i < header->source_count; i++) {
        /* A program that pads 3.6 seconds to 3.600 does not write 600 beside it. That is too weak a sign to
         * outweigh what the delimiter suggests. */
        const Signs *signs = &columns[i];
        gboolean groups = signs->short_whole && !signs->long_whole && header->sources[i].meaning.per == 0;
        all.decimal_points |=
            signs->decimal_points || (groups && signs->padded_mark == ',' && delimiter != ';');
        all.decimal_commas |=
            signs->decimal_commas || (groups && signs->padded_mark == '.' && delimiter != ',');
        all.dotted_dates |= signs->dotted_dates;
        all.unclear_mark = MAX(all.unclear_mark, signs->unclear_mark);
    }

    gboolean has_semicolons = delimiter == ';';
    if (all.decimal_commas && !all.decimal_points)
        return (NumberStyle){',', FALSE};
    if (all.decimal_points && !all.decimal_commas)
        return (NumberStyle){all.unclear_mark != 0 ? '.' : 0, FALSE};
    return (NumberStyle){has_semicolons ? ',' : 0, has_semicolons || all.dotted_dates || all.decimal_commas};
}

const char *respell_number(const char *cell, char decimal_mark, char buffer[CONVERTED_SIZE])
{
    char mark = unclear_mark(cell);
    if (mark == 0 || strlen(cell) + 2 > CONVERTED_SIZE)
        return cell;
    int whole = (int)strspn(cell, "0123456789");
    if (mark == decimal_mark) /* 1,2340 is plainly decimal */
        g_snprintf(buffer, CONVERTED_SIZE, "%.*s0%s", whole + 4, cell, cell + whole + 4);
    else
        g_snprintf(buffer, CONVERTED_SIZE, "%.*s%s", whole, cell, cell + whole + 1);
    return buffer;
}
