#include "traces/formats/aligned.h"

#include "base/words.h"
#include "traces/records/record.h"

enum {
    DEFAULT_WIDTH = 20 /* of a field of squeue -O */
};

typedef struct {
    gsize from, to;
} Span;

/* Moves on to the next word of the text. FALSE if there is none. */
static gboolean next_word(const char *text, Span *word)
{
    word->from = word->to + strspn(text + word->to, " ");
    word->to = word->from + strcspn(text + word->from, " ");
    return word->to > word->from;
}

gsize plain_blanks(char *line)
{
    char *out = line;
    for (const char *at = line; *at != '\0'; at++) {
        gboolean is_no_break = at[0] == '\xC2' && at[1] == '\xA0';
        at += is_no_break;
        *out++ = (char)(is_no_break ? ' ' : *at);
    }
    *out = '\0';
    return (gsize)(out - line);
}

gboolean is_rule(const char *text)
{
    gsize length = strspn(text, "- ");
    return memchr(text, '-', length) != NULL && strchr("\r\n", text[length]) != NULL;
}

guint count_ruled_columns(const char *rule)
{
    guint count = 0;
    for (Span dashes = {0}; next_word(rule, &dashes);)
        count++;
    return count;
}

/* The next word, with those that belong to it. */
static gboolean next_value(const char *row, Span *value)
{
    if (!next_word(row, value))
        return FALSE;
    const char *close = row[value->from] == '(' ? strchr(row + value->from, ')') : NULL;
    if (close != NULL)
        value->to = (gsize)(close - row) + strcspn(close, " ");
    else if (g_str_has_prefix(row + value->from, "CANCELLED by "))
        value->to += strlen(" by ") + strcspn(row + value->to + strlen(" by "), " ");
    else if (g_str_has_prefix(row + value->from, "None assigned"))
        value->to = value->from + strlen("None assigned");
    return TRUE;
}

void cells_split_words(Cells *cells, char *row)
{
    char *out = row;
    cells->count = 0;
    g_strdelimit(row, "\t", ' ');
    for (Span value = {0}; next_value(row, &value);) {
        gsize length = value.to - value.from;
        value.to += row[value.to] != '\0';
        cells_add(cells, memmove(out, row + value.from, length));
        out[length] = '\0';
        out += length + 1;
    }
}

static void cut_at_spans(Cells *cells, GString *copy, const char *row, const Span *spans, guint count)
{
    gsize length = strlen(row);
    g_string_set_size(copy, length + count);
    char *out = copy->str;
    cells->count = 0;
    for (guint i = 0; i < count; i++) {
        gsize from = MIN(spans[i].from, length);
        gsize size = MIN(spans[i].to, length) - from;
        cells_add(cells, memcpy(out, row + from, size));
        out[size] = '\0';
        out += size + 1;
    }
}

/* The place of a byte, or of a character. */
static gsize place_in(const char *row, gsize place, gboolean in_characters)
{
    const char *at = row;
    for (; in_characters && place > 0 && *at != '\0'; place--)
        at = g_utf8_next_char(at);
    return (gsize)(at - row) + place;
}

static gboolean split_under_rule(Cells *cells, GString *copy, const char *row, const Header *header,
                                 gboolean in_characters)
{
    g_autofree Span *spans = g_new0(Span, header->count);
    gsize length = strlen(row);
    gboolean keeps_columns = TRUE;
    Span dashes = {0};
    for (guint i = 0; i < header->count && next_word(header->rule, &dashes); i++) {
        spans[i] = (Span){place_in(row, dashes.from, in_characters), place_in(row, dashes.to, in_characters)};
        keeps_columns &= spans[i].to >= length || row[spans[i].to] == ' ';
    }
    cut_at_spans(cells, copy, row, spans, header->count);
    return keeps_columns;
}

/* Each value goes to the heading that it stands under. */
static gboolean split_by_place(Cells *cells, GString *copy, const char *row, const Header *header)
{
    g_autofree Span *spans = g_new0(Span, header->count);
    Span heading = {0};
    guint column = 0;
    next_word(header->line, &heading);
    for (Span value = {0}; next_value(row, &value);) {
        while (heading.to <= value.from && column + 1 < header->count && next_word(header->line, &heading))
            column++;
        if (heading.to <= value.from || heading.from >= value.to)
            return FALSE;
        spans[column] = (Span){spans[column].to > 0 ? spans[column].from : value.from, value.to};
    }
    cut_at_spans(cells, copy, row, spans, header->count);
    return TRUE;
}

/* Whether a cell is blank, or is flush with one side of its column and has no more words than it may. */
static gboolean fits_column(const char *row, Span column, Field field, gboolean flush_right)
{
    g_autofree char *cell = g_strndup(row + column.from, column.to - column.from);
    gboolean is_flush = row[flush_right ? column.to - 1 : column.from] != ' ';
    gboolean may_have_blanks = field_is_free_text(field) || field == FIELD_UNKNOWN;
    return *g_strstrip(cell) == '\0' || (is_flush && (may_have_blanks || strchr(cell, ' ') == NULL));
}

/* squeue -O pads or cuts each value to the width of its column and puts nothing between them, so values may
 * touch. All columns are flush left, or all flush right. */
static gboolean split_by_width(Cells *cells, GString *copy, const char *row, const Header *header,
                               gboolean flush_right)
{
    g_autofree Span *spans = g_new0(Span, header->count);
    gsize length = strlen(row);
    Span heading = {0};
    next_word(header->line, &heading);
    for (guint i = 0; i < header->count; i++) {
        gsize heading_end = heading.to;
        gsize end = !next_word(header->line, &heading) ? length : flush_right ? heading_end : heading.from;
        spans[i] = (Span){i > 0 ? spans[i - 1].to : 0, MIN(end, length)};
        if (spans[i].to > spans[i].from && !fits_column(row, spans[i], header->columns[i], flush_right))
            return FALSE;
    }
    cut_at_spans(cells, copy, row, spans, header->count);
    return TRUE;
}

static gboolean has_padded_headings(const Header *header)
{
    return header->line != NULL && strstr(header->line, "  ") != NULL && strchr(header->line, '\t') == NULL;
}

gboolean cells_split_aligned(Cells *cells, GString *copy, const char *row, const Header *header)
{
    if (header->rule !=
        NULL) /* sacct counts bytes, but the text may have been saved in another encoding since */
        return split_under_rule(cells, copy, row, header, FALSE) ||
               (g_utf8_validate(row, -1, NULL) && split_under_rule(cells, copy, row, header, TRUE));
    if (header->is_queue && has_padded_headings(header) &&
        split_by_width(cells, copy, row, header, *header->line == ' '))
        return TRUE;
    cells_split_words(cells, g_string_assign(copy, row)->str);
    if (cells->count == header->count ||
        cells_realign(cells, &header->dialect, header->columns, header->count))
        return TRUE;
    if (cells->count > header->count)
        return FALSE;

    /* Some cells are empty. */
    if (header->line != NULL && strstr(header->line, "  ") != NULL)
        return split_by_place(cells, copy, row, header);
    return cells_split(cells, g_string_assign(copy, row)->str, &header->dialect) &&
           cells_realign(cells, &header->dialect, header->columns, header->count);
}

static gboolean is_cut(const char *text)
{
    return *text != '\0' && text[strlen(text) - 1] == '+';
}

/* The dot of a step's id may be cut off, but a step has no user, partition or limit of its own. */
static gboolean is_step_with_cut_id(const Fields *fields)
{
    static const Field only_of_jobs[] = {FIELD_USER, FIELD_PARTITION, FIELD_QOS, FIELD_LIMIT,
                                         FIELD_LIMIT_RAW};
    gboolean is_known = is_one_of(fields->text[FIELD_NAME], "batch|extern");
    for (gsize i = 0; i < G_N_ELEMENTS(only_of_jobs); i++) {
        if (*fields->text[only_of_jobs[i]] != '\0')
            return FALSE;
        is_known |= fields->column[only_of_jobs[i]] != NULL;
    }
    return is_known && is_cut(fields->text[FIELD_JOB_ID]);
}

/* What becomes of a value that is cut short, in words; NULL if nothing can stand in for it. */
static const char *mend(Fields *fields, Field field, char *cell)
{
    switch (field) {
    case FIELD_NAME:
    case FIELD_STATE:
    case FIELD_CLUSTER:
        return "";
    case FIELD_LIMIT:
    case FIELD_LIMIT_RAW:
        cell[strlen(cell) - 1] = '\0'; /* 365-00:00+ and Partition+ lose nothing that matters */
        return "";
    case FIELD_JOB_ID:
    case FIELD_USER:
    case FIELD_ACCOUNT:
    case FIELD_QOS:
    case FIELD_PARTITION:
    case FIELD_RESERVATION:
        return "kept as they are, so they may run together or not match the configuration";
    case FIELD_REQ_TRES:
    case FIELD_REQ_GRES:
        fields->text[field] = "";
        return !is_absent(fields->text[FIELD_ALLOC_TRES]) || !is_absent(fields->text[FIELD_ALLOC_GRES])
                   ? "left out"
                   : NULL;
    case FIELD_ALLOC_TRES:
    case FIELD_ALLOC_GRES:
    case FIELD_SUBMIT:
    case FIELD_START:
    case FIELD_END:
        return NULL;
    default:
        fields->text[field] = "";
        return "left out";
    }
}

gboolean mend_cut_values(Fields *fields, const Cells *cells, const Header *header, Reading *reading,
                         GError **error)
{
    if (is_step_with_cut_id(fields))
        fields->text[FIELD_JOB_ID] = "0.batch";
    gboolean is_step = record_is_step(fields);
    for (const Source *source = header->sources; source < header->sources + header->source_count; source++) {
        Field field = source->meaning.field;
        if (!is_cut(fields->text[field]) || (is_step && field <= FIELD_JOB_ID_RAW))
            continue;
        const char *outcome = mend(fields, field, cell_trim(cells->cell[source->column]));
        if (is_step)
            continue;
        if (outcome == NULL)
            return fail(error,
                        "%s:%" G_GUINT64_FORMAT
                        ": %s is truncated to \"%s\", as sacct cuts long values short in "
                        "columns of fixed width, so %s unknown; export with: " SACCT_COMMAND,
                        reading->file, lines_number(reading->lines), fields->column[field],
                        cell_trim(cells->cell[source->column]),
                        field < FIRST_REQUEST_FIELD ? "the time is" : "GPU counts are");
        if (*outcome != '\0')
            warn_as(reading->trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                    "Values of %s that sacct cut short with + are %s; sacct -P cuts none.",
                    fields->column[field], outcome);
        reading->has_unique_ids &= field != FIELD_JOB_ID;
    }
    return TRUE;
}

typedef enum {
    FIT_WHOLE,
    FIT_TIGHT, /* it fills its column, as the longest value of a table that was lined up by hand does too */
    FIT_CUT,   /* it leaves no blank before the next column, as only squeue -O allows */
} Fit;

static guint count_values(const char *row)
{
    guint count = 0;
    for (Span value = {0}; next_value(row, &value);)
        count++;
    return count;
}

static Fit fit_in_column(const char *row, const Header *header, guint column)
{
    const char *line = header->line;
    Span previous = {0};
    Span heading = {0};
    for (guint i = 0; i <= column; i++) {
        previous = heading;
        next_word(line, &heading);
    }
    Span next = heading;
    gboolean is_last = !next_word(line, &next);
    Span value = {0};
    while (next_word(row, &value) && value.to <= heading.from)
        continue;
    if (value.from < heading.from && value.from >= previous.from && heading.from > previous.to + 1 &&
        *line != ' ' && value.to != heading.to)
        value.from = heading.from; /* the value before it fills its column, and touches this one */

    if (*line == ' ' && column > 0 && value.from <= previous.to && value.to >= heading.to &&
        heading.from > previous.to + 1)
        return FIT_CUT; /* flush right, it touches the value before it */

    /* A paste may have lost the blanks that show how wide the last column is. */
    gboolean is_default = heading.from - previous.from == DEFAULT_WIDTH;
    gsize end = is_last && next.from == heading.to && is_default ? heading.from + DEFAULT_WIDTH : next.from;
    gboolean is_padded = end > heading.to + 1;
    /* A value that pushes the rest of its row aside is whole; one that is cut runs into the next. */
    if (value.from == heading.from && is_padded &&
        (is_last ? value.to == end : value.to >= end && count_values(row) < header->count))
        return FIT_CUT;
    if (value.from == heading.from && is_padded && value.to + 1 == end)
        return FIT_TIGHT;
    return column > 0 && value.from == previous.to + 1 && value.to == heading.to ? FIT_TIGHT : FIT_WHOLE;
}

gboolean check_queue_widths(const char *row, const Header *header, Reading *reading, GError **error)
{
    if (!dialect_is_aligned(&header->dialect) || !has_padded_headings(header))
        return TRUE;
    for (const Source *source = header->sources; source < header->sources + header->source_count; source++) {
        Field field = source->meaning.field;
        if (field != FIELD_REQ_TRES && (field < FIELD_GRES_PER_NODE || field > FIELD_GRES_PER_TASK))
            continue;
        const char *name = header->names[source->column];
        Fit fit = fit_in_column(row, header, source->column);
        if (fit == FIT_CUT)
            return fail(error,
                        "%s:%" G_GUINT64_FORMAT
                        ": %s fills its column, and squeue cuts longer values without "
                        "a sign, so the job's GPUs are unknown; widen it, as in -O tres-alloc:100, or list "
                        "the queue with %s",
                        reading->file, lines_number(reading->lines), name, SQUEUE_COMMAND);
        if (fit == FIT_TIGHT)
            warn_as(
                reading->trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "Values of %s fill their column. If squeue cut them short, jobs lack GPUs or have the wrong "
                "ones; %s cuts none.",
                name, SQUEUE_COMMAND);
    }
    return TRUE;
}
