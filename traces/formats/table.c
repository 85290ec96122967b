/* Tables with a row for each job: sacct's output, squeue's, and CSV. */
#include "base/words.h"
#include "traces/formats/aligned.h"
#include "traces/formats/doubts.h"
#include "traces/formats/formats.h"
#include "traces/formats/numbers.h"
#include "traces/formats/rows.h"
#include "traces/records/record.h"
#include "traces/scripts.h"

typedef struct {
    Reading *reading;
    const Header *header;
    Fields fields;
    Doubts doubts;
    NumberStyle numbers;
    gboolean submits_at_start; /* by --columns submit=Start */
    char converted[FIELD_COUNT][CONVERTED_SIZE];
} Table;

static void name_fields(Table *table)
{
    const Header *header = table->header;
    Fields *fields = &table->fields;
    fields_empty(fields);
    for (const Source *source = header->sources; source < header->sources + header->source_count; source++)
        fields->column[source->meaning.field] = header->names[source->column];

    fields->has_unique_ids = header_has_slurm_ids(header);
    fields->is_csv = header->is_csv;
    fields->is_sacct = fields->has_unique_ids && !header->is_queue;
    fields->is_queue = header->is_queue;
    table->submits_at_start =
        fields->column[FIELD_START] != NULL && fields->column[FIELD_SUBMIT] == fields->column[FIELD_START];
    if (table->submits_at_start)
        warn_as(table->reading->trace->warnings, GPUSIM_KIND_MISLEADING,
                "Each job is submitted at its recorded start, so the replay cannot show the real waits.");
    fields->doubts_points = table->numbers.doubts_points;
}

static void fill_fields(Table *table, const Rows *rows)
{
    const Header *header = table->header;
    for (const Source *source = header->sources; source < header->sources + header->source_count; source++) {
        Field field = source->meaning.field;
        char *cell = rows->cells.cell[source->column];
        const char *text = rows->is_trimmed ? cell : cell_trim(cell);
        if (*text == '\'' && header->is_csv && text[1] != '\0' && strchr(FORMULA_STARTS, text[1]) != NULL)
            text++;
        gboolean is_doubted = table->numbers.doubts_points && may_have_thousands(text, '.');
        if (table->numbers.decimal_mark != 0 && field_is_number(field) && !is_doubted)
            text = respell_number(text, table->numbers.decimal_mark, table->converted[field]);
        if (source->meaning.per > 0 && !is_doubted)
            text = convert_unit(&source->meaning, text, table->converted[field]);
        table->fields.text[field] = text;
    }
    if (table->submits_at_start && is_absent(table->fields.text[FIELD_SUBMIT]))
        table->fields.text[FIELD_SUBMIT] = table->fields.text[FIELD_END];
    if (table->reading->scripts != NULL && table->fields.column[FIELD_SUBMIT_LINE] != NULL)
        table->fields.text[FIELD_SUBMIT_LINE] = scripts_complete(
            table->reading->scripts, table->fields.text[FIELD_JOB_ID], table->fields.text[FIELD_SUBMIT_LINE]);
}

static gboolean has_digit(const char *text)
{
    while (*text != '\0' && !is_digit(*text))
        text++;
    return *text != '\0';
}

/* Reads rows to the end of the file, or to another header, which it leaves in `next`. Every row has a digit.
 */
static void read_rows(Table *table, Header *next, GError **error)
{
    Reading *reading = table->reading;
    const Header *header = table->header;
    g_autoptr(RecordReader) records = record_reader_new(reading, &table->fields, error);
    g_auto(Rows) rows = {0};
    rows_init(&rows, reading, header);

    gsize length = 0;
    gboolean may_be_heading = header->line == NULL;
    for (char *line = NULL; *error == NULL && (line = reading_next_line(reading, &length, error)) != NULL;) {
        guint64 number = lines_number(reading->lines);
        if (*line == BYTE_ORDER_MARK[0] && g_str_has_prefix(line, BYTE_ORDER_MARK)) {
            line += strlen(BYTE_ORDER_MARK);
            length -= strlen(BYTE_ORDER_MARK);
        }
        if (dialect_is_aligned(&header->dialect))
            length = plain_blanks(line);
        if (header->line != NULL && *line == *header->line &&
            strcmp(line, header->line) == 0) { /* joined with cat */
            g_array_append_val(reading->dump_starts, reading->trace->jobs->len);
            continue;
        }
        if (!has_digit(line) && line[strspn(line, " \t,;|\"")] != '\0') {
            if (may_be_heading) {
                warn_as(reading->trace->warnings, GPUSIM_KIND_DETAIL,
                        "%s: took the names of --columns in place of the file's header.", reading->file);
                continue;
            }
            if (header_read(next, header, reading, line, error) || *error != NULL)
                return;
        }
        may_be_heading = FALSE;

        GError *cause = NULL;
        if (rows_split(&rows, line, length, &cause, error)) {
            fill_fields(table, &rows);
            if (table->doubts.rows < DOUBTED_ROWS)
                doubts_add_row(&table->doubts, header, &table->fields);
            if (header->rule == NULL || mend_cut_values(&table->fields, &rows.cells, header, reading, error))
                record_read(records, number, error);
        } else if (cause != NULL && *error == NULL) {
            reading_bad_row(reading, number, g_steal_pointer(&cause), error);
        }
        g_clear_error(&cause);
    }
}

gboolean read_table(Reading *reading, GError **error)
{
    g_auto(Header) next = {0};
    if (!header_find(&next, reading, error))
        return FALSE;
    while (next.names != NULL && *error == NULL) {
        g_auto(Header) header = next;
        next = (Header){0};
        g_autofree Table *table = g_new0(Table, 1);
        table->reading = reading;
        table->header = &header;
        const char *rows = lines_peek(reading->lines, SAMPLED_BYTES, &(gsize){0}, error);
        if (rows == NULL)
            return FALSE;
        table->numbers = find_number_style(&header, rows);
        name_fields(table);
        reading_set_format(reading, header.is_queue ? "squeue" : header.is_csv ? "csv" : "sacct");
        read_rows(table, &next, error);
        doubts_report(&table->doubts, &table->fields, reading->trace->warnings);
    }
    return *error == NULL;
}
