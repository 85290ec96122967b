#include "traces/formats/rows.h"

#include "base/words.h"
#include "traces/formats/aligned.h"
#include "traces/formats/columns.h"
#include "traces/formats/commas.h"

enum {
    MOST_LINES_PER_ROW = 1000,
    MOST_TEXT_SPLIT = 4 * LONGEST_LINE /* a row is split anew with each line that joins it */
};

void rows_init(Rows *rows, Reading *reading, const Header *header)
{
    *rows = (Rows){
        .reading = reading,
        .header = header,
        .first_free_text = header->count,
        .has_tres = columns_have(header, FIELD_REQ_TRES) || columns_have(header, FIELD_ALLOC_TRES),
        .text = g_string_new(NULL),
        .cut = g_string_new(NULL),
    };
    for (guint i = 0; i < header->count && !header->dialect.quotes; i++) {
        if (!field_is_free_text(header->columns[i]))
            continue;
        rows->first_free_text = MIN(rows->first_free_text, i);
        rows->ends_in_free_text =
            i + 1 == header->count || (i + 2 == header->count && *header->names[i + 1] == '\0');
    }
}

void rows_clear(Rows *rows)
{
    if (rows->continued_lines > 0)
        warn_as(rows->reading->trace->warnings, GPUSIM_KIND_DETAIL,
                "%s: took %" G_GINT64_FORMAT " line%s as the rest of a %s that has line breaks.",
                rows->reading->file, rows->continued_lines, plural(rows->continued_lines),
                rows->header->names[rows->header->count - 1]);
    g_string_free(rows->text, TRUE);
    g_string_free(rows->cut, TRUE);
    cells_clear(&rows->cells);
}

static gboolean split(Rows *rows, const char *text, gsize length)
{
    memcpy(g_string_set_size(rows->cut, length)->str, text, length);
    return cells_split(&rows->cells, rows->cut->str, &rows->header->dialect);
}

/* Whether the cells are the start of a row, going by the columns before the first free text. */
static gboolean begins_like_a_row(const Rows *rows, const Cells *cells)
{
    for (guint i = 0; i < rows->first_free_text && i < cells->count; i++)
        if (!field_could_hold(rows->header->columns[i], cells->cell[i]))
            return FALSE;
    return cells->count > 1;
}

/* Whether the first line of the text is a row of its own, which must not be joined to a broken one. */
static gboolean is_whole_row(const Rows *rows, const char *text)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    g_auto(Cells) cells = {0};
    const Header *header = rows->header;
    guint quotes = 0;
    for (const char *at = line; *at != '\0' && header->dialect.quotes; at++)
        quotes += *at == '"'; /* an odd one closes a cell of the line before */
    return quotes % 2 == 0 && cells_split(&cells, line, &header->dialect) && cells.count == header->count &&
           (header->dialect.quotes ||
            cells_realign(&cells, &header->dialect, header->columns, header->count));
}

/* A header may end in a delimiter that its rows do not have. */
static gboolean lacks_only_nameless(const Rows *rows)
{
    guint column = rows->cells.count;
    while (column < rows->header->count && *rows->header->names[column] == '\0')
        column++;
    return column == rows->header->count;
}

/* Joins lines to a row that breaks off within quotes or free text, and leaves one cell for each column. */
static gboolean complete_row(Rows *rows, gboolean closed, GError **cause, GError **error)
{
    const Header *header = rows->header;
    Cells *cells = &rows->cells;
    guint first_count = cells->count;
    guint lines = 1;
    for (; !closed || (cells->count < header->count && cells->count > rows->first_free_text); lines++) {
        gsize length = 0;
        const char *next = lines_peek(rows->reading->lines, 1 << 16, &length, error);
        if (next == NULL || length == 0 || lines == MOST_LINES_PER_ROW ||
            lines * rows->text->len > MOST_TEXT_SPLIT || is_whole_row(rows, next))
            break;
        const char *line = reading_next_line(rows->reading, &length, error);
        if (line == NULL)
            return FALSE;
        g_string_append_len(g_string_append_c(rows->text, '\n'), line, (gssize)length);
        closed = split(rows, rows->text->str, rows->text->len);
    }
    if (!closed)
        return fail(cause, "a quote is never closed");

    gboolean has_commas = strcmp(header->dialect.delimiter, ",") == 0;
    if (cells->count > header->count && rows->has_tres && has_commas &&
        strstr(rows->text->str, ",\"") == NULL)
        return commas_rejoin(cells, header->columns, header->count) ||
               fail(cause,
                    "cannot tell which commas lie inside a value; export with sacct -P and no --delimiter");
    while (header->is_csv && cells->count > header->count &&
           *cell_trim(cells->cell[cells->count - 1]) == '\0')
        cells->count--;
    if (cells->count == header->count && (lines == 1 || header->dialect.quotes))
        return TRUE;
    if (lacks_only_nameless(rows) && lines == 1) {
        while (cells->count < header->count)
            cells_add(cells, rows->cut->str + rows->cut->len);
        return TRUE;
    }
    gboolean may_lack_quotes = !header->dialect.quotes || (!has_commas && header_has_slurm_ids(header));
    if (may_lack_quotes && cells_realign(cells, &header->dialect, header->columns, header->count))
        return TRUE;
    return fail(cause, "the row has %u field%s, but %s %u%s", first_count, plural(first_count),
                header->line != NULL ? "the header has" : "--columns names", header->count,
                first_count > header->count ? " (is the delimiter inside a value?)"
                                            : " (is part of it missing?)");
}

static gboolean is_blank(const Cells *cells)
{
    for (guint i = 0; i < cells->count; i++)
        if ((guchar)*cells->cell[i] > ' ' || cells->cell[i][strspn(cells->cell[i], " \t")] != '\0')
            return FALSE;
    return TRUE;
}

/* What a pasted table brings with it: the shell's next prompt, Markdown's fences and rules, or DOS's last
 * byte.
 */
static gboolean is_surroundings(const char *line)
{
    return !is_digit(line[strspn(line, " ")]) &&
           g_regex_match_simple("^(```.*|[-|:+ ]*--[-|:+ ]*|\x1A|[^|,;\t]*[$#%>]\\s*)$", line, G_REGEX_RAW,
                                0);
}

/* Slurm's messages land among the rows where they were not kept apart. An error may have cost some rows. */
static gboolean is_message(const Rows *rows, const char *line, GError **cause)
{
    if (!g_str_has_prefix(line, "sacct: ") && !g_str_has_prefix(line, "squeue: "))
        return FALSE;
    if (strstr(line, ": error") != NULL || strstr(line, ": fatal") != NULL)
        set_input_error(cause, "jobs may be missing, as the command failed (\"%.200s\")", line);
    else
        warn_as(rows->reading->trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "%s: passed over Slurm's messages among the rows.", rows->reading->file);
    return TRUE;
}

static gboolean split_aligned(Rows *rows, const char *line, GError **cause, GError **error)
{
    if (line[strspn(line, " \t")] == '\0' || *line == '#' || is_rule(line) || is_surroundings(line))
        return FALSE;
    if (rows->header->is_queue && !check_queue_widths(line, rows->header, rows->reading, error))
        return FALSE;
    gboolean has_cells = cells_split_aligned(&rows->cells, rows->cut, line, rows->header);
    return has_cells || fail(cause,
                             "the row's values do not line up with the %u columns; use a delimiter, as sacct "
                             "-P and squeue -o %%all do",
                             rows->header->count);
}

gboolean rows_split(Rows *rows, const char *line, gsize length, GError **cause, GError **error)
{
    if (*line == 's' && is_message(rows, line, cause))
        return FALSE;
    if (dialect_is_aligned(&rows->header->dialect))
        return split_aligned(rows, line, cause, error);
    gboolean is_bare = cells_split_bare(&rows->cells, rows->cut, line, length, &rows->header->dialect);
    gboolean closed = is_bare || split(rows, line, length);
    rows->is_trimmed = is_bare && rows->cells.count == rows->header->count;
    gboolean is_short = closed && rows->cells.count < rows->header->count;
    if (closed && is_blank(&rows->cells))
        return FALSE;
    if (is_short && rows->ends_in_free_text && rows->count > 0 && !begins_like_a_row(rows, &rows->cells)) {
        rows->continued_lines++;
        return FALSE;
    }
    if ((is_short && *line == '#') || ((is_short || rows->count == 0) && is_surroundings(line)))
        return FALSE;

    rows->count++;
    if (closed && rows->cells.count == rows->header->count)
        return TRUE;
    g_string_assign(rows->text, line);
    return complete_row(rows, closed, cause, error);
}
