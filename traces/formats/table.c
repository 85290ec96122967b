/* Delimited text with a header: sacct -P or -p, and CSV. */
#include "base/words.h"
#include "traces/formats/commas.h"
#include "traces/formats/header.h"
#include "traces/records/record.h"

enum {
    MOST_LINES_PER_ROW = 1000
};

typedef struct {
    Reading *reading;
    const Header *header;
    Fields fields;
    int column_of[FIELD_COUNT];
    guint first_free_text; /* the first column that may hold a line break; past the end if none does */
    gboolean ends_in_free_text;
    gboolean has_tres;
    GString *text; /* the row as read, which may span lines */
    GString *cut;  /* a copy that the cells point into */
    Cells cells;
    gint64 rows, continued_lines;
} Table;

static void map_columns(Table *table)
{
    const Header *header = table->header;
    GpusimTrace *trace = table->reading->trace;
    g_autoptr(GString) unknown = g_string_new(NULL);
    for (Field field = 0; field < FIELD_COUNT; field++)
        table->fields.text[field] = "";
    table->fields.decimal_commas = header->dialect.delimiter[0] == ';';
    table->first_free_text = header->count;

    for (guint i = 0; i < header->count; i++) {
        Field field = header->columns[i];
        if (field < FIRST_UNUSED_FIELD && table->fields.column[field] == NULL) {
            table->fields.column[field] = header->names[i];
            table->column_of[field] = (int)i;
        } else if (*header->names[i] != '\0') {
            warn(trace->ignored_columns, "%.60s", header->names[i]);
            if (field == FIELD_UNKNOWN ||
                (field < FIRST_UNUSED_FIELD && field != FIELD_ALLOC_CPUS && field != FIELD_ALLOC_NODES))
                g_string_append_printf(unknown, "%s%.60s", unknown->len > 0 ? ", " : "", header->names[i]);
        }
        if (field_is_free_text(field) && !header->dialect.quotes) {
            table->first_free_text = MIN(table->first_free_text, i);
            table->ends_in_free_text = i + 1 == header->count;
        }
    }

    /* sacct has a hundred columns that do not matter, but a plain one may be a misspelling. */
    table->has_tres =
        table->fields.column[FIELD_REQ_TRES] != NULL || table->fields.column[FIELD_ALLOC_TRES] != NULL;
    if (unknown->len > 0 && !table->has_tres)
        warn(trace->warnings, "Ignored these columns: %.300s.", unknown->str);
}

static gboolean split(Table *table)
{
    g_string_append_len(g_string_truncate(table->cut, 0), table->text->str, (gssize)table->text->len);
    return cells_split(&table->cells, table->cut->str, &table->header->dialect);
}

/* Whether the cells are the start of a row, going by the columns before the first free text. */
static gboolean begins_like_a_row(const Table *table, const Cells *cells)
{
    for (guint i = 0; i < table->first_free_text && i < cells->count; i++)
        if (!field_could_hold(table->header->columns[i], cells->cell[i]))
            return FALSE;
    return cells->count > 1;
}

/* Whether the first line of the text is a row of its own, which must not be joined to a broken one. */
static gboolean is_whole_row(const Table *table, const char *text)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    g_auto(Cells) cells = {0};
    const Header *header = table->header;
    guint quotes = 0;
    for (const char *at = line; *at != '\0' && header->dialect.quotes; at++)
        quotes += *at == '"'; /* an odd one closes a cell of the line before */
    return quotes % 2 == 0 && cells_split(&cells, line, &header->dialect) && cells.count == header->count &&
           (header->dialect.quotes ||
            cells_realign(&cells, &header->dialect, header->columns, header->count));
}

/* Joins lines to a row that breaks off within quotes or free text, and leaves one cell for each column. */
static gboolean complete_row(Table *table, gboolean closed, GError **cause, GError **error)
{
    const Header *header = table->header;
    Cells *cells = &table->cells;
    guint first_count = cells->count;
    guint lines = 1;
    for (; !closed || (cells->count < header->count && cells->count > table->first_free_text); lines++) {
        gsize length = 0;
        const char *next = lines_peek(table->reading->lines, 1 << 16, &length, error);
        if (next == NULL || length == 0 || lines == MOST_LINES_PER_ROW || table->text->len > LONGEST_LINE ||
            is_whole_row(table, next))
            break;
        const char *line = reading_next_line(table->reading, &length, error);
        if (line == NULL)
            return FALSE;
        g_string_append_len(g_string_append_c(table->text, '\n'), line, (gssize)length);
        closed = split(table);
    }
    if (!closed)
        return fail(cause, "a quote is never closed");

    if (cells->count > header->count && table->has_tres && strcmp(header->dialect.delimiter, ",") == 0 &&
        strstr(table->text->str, ",\"") == NULL)
        return commas_rejoin(cells, header->columns, header->count) ||
               fail(cause,
                    "cannot tell which commas lie inside a value; export with sacct -P and no --delimiter");
    while (header->is_csv && cells->count > header->count &&
           *cell_trim(cells->cell[cells->count - 1]) == '\0')
        cells->count--;
    if (cells->count == header->count && (lines == 1 || header->dialect.quotes))
        return TRUE;
    if (cells->count + 1 == header->count && *header->names[cells->count] == '\0' && lines == 1)
        return TRUE;
    if (!header->dialect.quotes && cells_realign(cells, &header->dialect, header->columns, header->count))
        return TRUE;
    return fail(cause, "the row has %u field%s, but the header has %u%s", first_count, plural(first_count),
                header->count, first_count > header->count ? " (is the delimiter inside a value?)" : "");
}

static gboolean is_blank(const Cells *cells)
{
    for (guint i = 0; i < cells->count; i++)
        if (cells->cell[i][strspn(cells->cell[i], " \t")] != '\0')
            return FALSE;
    return TRUE;
}

static gboolean read_row(Table *table, RecordReader *records, GError **error)
{
    guint64 line = lines_number(table->reading->lines);
    gboolean closed = split(table);
    gboolean is_short = closed && table->cells.count < table->header->count;
    if (closed && is_blank(&table->cells))
        return TRUE;
    if (is_short && table->ends_in_free_text && table->rows > 0 && !begins_like_a_row(table, &table->cells)) {
        table->continued_lines++;
        return TRUE;
    }
    if (is_short && table->text->str[0] == '#')
        return TRUE;

    table->rows++;
    GError *cause = NULL;
    if (!complete_row(table, closed, &cause, error))
        return *error == NULL && reading_bad_row(table->reading, line, cause, error);
    for (Field field = 0; field < FIRST_UNUSED_FIELD; field++)
        if (table->fields.column[field] != NULL)
            table->fields.text[field] = cell_trim(table->cells.cell[table->column_of[field]]);
    return record_read(records, line, error);
}

gboolean read_table(Reading *reading, GError **error)
{
    g_auto(Header) header = {0};
    if (!header_find(&header, reading, error))
        return FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) cut = g_string_new(NULL);
    Table table = {.reading = reading, .header = &header, .text = text, .cut = cut};
    reading->trace->format = header.is_csv ? "csv" : "sacct";
    map_columns(&table);
    g_autoptr(RecordReader) records = record_reader_new(reading, &table.fields, error);

    gsize length = 0;
    for (const char *line = NULL;
         *error == NULL && (line = reading_next_line(reading, &length, error)) != NULL;) {
        g_string_append_len(g_string_truncate(text, 0), line, (gssize)length);
        if (strcmp(line, header.line) != 0) /* dumps joined with cat repeat it */
            read_row(&table, records, error);
    }
    cells_clear(&table.cells);
    if (table.continued_lines > 0)
        warn(reading->trace->warnings,
             "%s: took %" G_GINT64_FORMAT " line%s as the rest of a %s that has line breaks.",
             lines_name(reading->lines), table.continued_lines, plural(table.continued_lines),
             header.names[header.count - 1]);
    return *error == NULL;
}
