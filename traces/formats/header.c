#include "traces/formats/header.h"

#include "base/words.h"
#include "traces/formats/aligned.h"
#include "traces/formats/columns.h"
#include "traces/records/record.h"

enum {
    MOST_TITLE_LINES = 50,
    MOST_COLUMNS = 1024,
    LONGEST_HEADER = 1 << 16
};

void header_clear(Header *header)
{
    g_free(header->line);
    g_free(header->rule);
    g_free(header->columns);
    g_strfreev(header->names);
    *header = (Header){0};
}

static void header_move(Header *to, Header *from)
{
    header_clear(to);
    *to = *from;
    *from = (Header){0};
}

/* Takes the line's cells under this delimiter as the header's names. */
static gboolean cut_into_names(Header *header, const char *line, const char *delimiter)
{
    *header = (Header){.line = g_strdup(line),
                       .is_csv = strlen(delimiter) == 1 && strchr(",;\t", *delimiter) != NULL};
    header->dialect.delimiter_length =
        g_strlcpy(header->dialect.delimiter, delimiter, sizeof header->dialect.delimiter);
    header->dialect.quotes = header->is_csv || (*delimiter != ' ' && line[strspn(line, " ")] == '"');

    g_autofree char *copy = g_strdup(line);
    g_auto(Cells) cells = {0};
    if (dialect_is_aligned(&header->dialect))
        cells_split_words(&cells, copy);
    else if (!cells_split(&cells, copy, &header->dialect))
        return FALSE;
    if (cells.count > MOST_COLUMNS)
        return FALSE;
    if (cells.count >
        0) /* a spreadsheet that took another character for the delimiter pads the line with it */
        cells.cell[cells.count - 1][strcspn(cells.cell[cells.count - 1], *delimiter == '|' ? ",;" : "")] =
            '\0';
    header->count = cells.count;
    header->names = g_new0(char *, cells.count + 1);
    for (guint i = 0; i < cells.count; i++)
        header->names[i] = g_strdup(cell_trim(cells.cell[i]));
    return TRUE;
}

/* How well the line's cells serve; the highest score picks the delimiter. */
typedef guint (*Score)(Header *trial, const Mapping *mapping);

static void try_delimiter(Header *best, guint *most, const char *line, const char *delimiter, Score score,
                          const Mapping *mapping)
{
    g_auto(Header) trial = {0};
    guint points =
        *delimiter != '\0' && strlen(line) < LONGEST_HEADER && cut_into_names(&trial, line, delimiter)
            ? score(&trial, mapping)
            : 0;
    if (points > *most) {
        header_move(best, &trial);
        *most = points;
    }
}

/* sacct --delimiter allows any, so the usual delimiters compete with whatever follows the first word: its
 * punctuation, and failing all else any beginning of it that comes again. */
static guint pick_delimiter(Header *best, const char *line, Score score, const Mapping *mapping)
{
    const char *after_word = line;
    while (g_ascii_isalnum(*after_word) || (*after_word == '_' && g_ascii_isalnum(after_word[1])))
        after_word++;
    char own[sizeof best->dialect.delimiter] = "";
    for (gsize i = 0; i + 1 < sizeof own && after_word[i] != '\0' && !g_ascii_isalnum(after_word[i]) &&
                      strchr("\" ", after_word[i]) == NULL;
         i++)
        own[i] = after_word[i];

    const char *const delimiters[] = {own, "|", ",", ";", "\t", " "};
    guint most = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(delimiters); i++)
        try_delimiter(best, &most, line, delimiters[i], score, mapping);
    g_strlcpy(own, most < 2 && *after_word != ' ' ? after_word : "", sizeof own);
    for (gsize length = strlen(own); length > 0; own[--length] = '\0')
        if (strstr(after_word + length, own) != NULL)
            try_delimiter(best, &most, line, own, score, mapping);
    return most;
}

/* Among names that mean nothing yet, those of a shipped mapping count too. */
static guint score_header(Header *trial, const Mapping *mapping)
{
    g_autoptr(Mapping) shipped =
        mapping == NULL && trial->count > 3 ? mapping_recognize((const char *const *)trial->names) : NULL;
    return columns_identify(trial, mapping != NULL ? mapping : shipped);
}

static gboolean is_complete(const Header *header)
{
    return header->is_queue || columns_have(header, FIELD_SUBMIT);
}

/* The rule is taken from the file, after which `header->line` is the only copy of the line. */
static gboolean take_rule(Header *header, Reading *reading, GError **error)
{
    gsize length = 0;
    const char *next = lines_peek(reading->lines, LONGEST_HEADER, &length, error);
    if (next == NULL || !is_rule(next))
        return next != NULL;
    header->rule = g_strdup(reading_next_line(reading, &length, error));
    header->dialect = (Dialect){" ", 1, FALSE};
    if (*error == NULL && count_ruled_columns(header->rule) != header->count)
        g_clear_pointer(&header->rule, g_free);
    return *error == NULL;
}

/* Completes a header that is to be used. */
static gboolean adopt(Header *header, Reading *reading, GError **error)
{
    g_autoptr(Mapping) shipped =
        reading->mapping == NULL ? mapping_recognize((const char *const *)header->names) : NULL;
    const Mapping *mapping = shipped != NULL ? shipped : reading->mapping;
    if (header->line != NULL && dialect_is_aligned(&header->dialect) && !take_rule(header, reading, error))
        return FALSE;
    columns_identify(header, mapping);
    columns_report_ignored(header, reading->trace, shipped == NULL);
    if (shipped != NULL)
        warn_as(reading->trace->warnings, GPUSIM_KIND_DETAIL,
                "The columns are those of the shipped mapping %s, and are read by it.", shipped->name);
    if (mapping != NULL && mapping->note != NULL)
        warn(reading->trace->warnings, "%.500s", mapping->note);
    return columns_check(header, mapping, reading->file, error) &&
           columns_check_gpus(header, mapping, reading->file, error);
}

gboolean header_has_slurm_ids(const Header *header)
{
    for (const Source *source = header->sources; source < header->sources + header->source_count; source++)
        if (source->meaning.field <= FIELD_JOB_ID_RAW &&
            is_one_of(header->names[source->column], "JobID|JobIDRaw"))
            return TRUE;
    return FALSE;
}

/* A line of a submitted script may have some of a header's words, but hardly JobID too. */
gboolean header_read(Header *header, const Header *current, Reading *reading, const char *line,
                     GError **error)
{
    g_auto(Header) trial = {0};
    if (pick_delimiter(&trial, line, score_header, reading->mapping) < 2 || !is_complete(&trial) ||
        (columns_have(current, FIELD_SUBMIT_LINE) && !trial.is_csv && !header_has_slurm_ids(&trial)))
        return FALSE;
    header_move(header, &trial);
    return adopt(header, reading, error);
}

/* sacct -p adds an empty cell to a row. */
static gboolean has_spare_end(const Header *row, guint wanted)
{
    return row->count > wanted && row->count - wanted == 1 && g_strcmp0(row->names[wanted], "") == 0;
}

/* A row should have a cell for each name, but free text may add more. */
static guint score_row(Header *trial, const Mapping *mapping)
{
    guint wanted = mapping->names->len;
    guint count = trial->count - has_spare_end(trial, wanted);
    return count == wanted                                        ? 3 * MOST_COLUMNS
           : count > wanted && trial->dialect.delimiter[0] == '|' ? 2 * MOST_COLUMNS
                                                                  : count;
}

static gboolean is_empty_row(const char *line)
{
    return line[strspn(line, " \t,;|\"")] == '\0';
}

static gboolean name_columns(Header *header, Reading *reading, GError **error)
{
    const GPtrArray *names = reading->mapping->names;
    gsize length = 0;
    const char *text = lines_peek(reading->lines, LONGEST_HEADER, &length, error);
    if (text == NULL)
        return FALSE;
    text += strspn(text, "\r\n");
    while (*text == '#' && strchr(text, '\n') != NULL)
        text = strchr(text, '\n') + 1;
    g_autofree char *first = g_strndup(text, MIN(strcspn(text, "\r\n"), LONGEST_HEADER - 1));
    guint points = pick_delimiter(header, first, score_row, reading->mapping);
    if (*first == '\0')
        return fail(error, "%s: the file is empty; export a trace with: " SACCT_COMMAND, reading->file);
    if (header->count < names->len && dialect_is_aligned(&header->dialect) && strstr(first, "  ") != NULL)
        return fail(error,
                    "%s: without their header, columns of fixed width cannot be told apart; export "
                    "with: " SACCT_COMMAND,
                    reading->file);
    if (points < 2)
        return fail(error, "%s: %s names %u columns, but the first row has no delimiter", reading->file,
                    reading->mapping->name, names->len);

    header->count = names->len + has_spare_end(header, names->len);
    g_strfreev(header->names);
    header->names = g_new0(char *, header->count + 1);
    for (guint i = 0; i < header->count; i++)
        header->names[i] = g_strdup(i < names->len ? names->pdata[i] : "");
    g_clear_pointer(&header->line, g_free);
    return adopt(header, reading, error);
}

static gboolean explain_absence(const char *first, const Reading *reading, GError **error)
{
    const char *file = reading->file;
    if (first == NULL)
        return fail(error, "%s: the file is empty; export a trace with: " SACCT_COMMAND, file);
    if (g_regex_match_simple("^s\\w+: (fatal|error)", first, G_REGEX_RAW, 0))
        return fail(error,
                    "%s:1: the file holds an error and no jobs (\"%.200s\"); export with: " SACCT_COMMAND,
                    file, first);
    if (reading->mapping != NULL)
        return fail(error, "%s:1: found no header with the columns that %s names; the file begins \"%.200s\"",
                    file, reading->mapping->name, first);
    return fail(
        error,
        "%s:1: found no header line that names columns such as Submit and Elapsed. If the header is missing, "
        "name the columns in order, as in --columns JobID,Submit,Elapsed; if it has other names, map "
        "them, as in --columns submit=NAME,runtime=NAME; or export with: " SACCT_COMMAND,
        file);
}

/* A pasted listing may begin with the command or its complaint, which name columns too. */
static gboolean is_command(const char *line)
{
    return g_regex_match_simple("(^|[\\s/])(sacct|squeue)(:|\\s+-)", line, G_REGEX_RAW, 0);
}

gboolean header_find(Header *header, Reading *reading, GError **error)
{
    if (reading->mapping != NULL && reading->mapping->names->len > 0)
        return name_columns(header, reading, error);

    g_autofree char *first = NULL;
    guint most = reading->mapping != NULL ? 0 : 1;
    guint titles = 0;
    gsize length = 0;
    for (char *line = NULL;
         titles < MOST_TITLE_LINES && (line = reading_next_line(reading, &length, error)) != NULL;) {
        plain_blanks(line);
        if (is_empty_row(line))
            continue;
        g_auto(Header) trial = {0};
        guint known = is_command(line) ? 0 : pick_delimiter(&trial, line, score_header, reading->mapping);
        /* A title such as "Jobs submitted by user" has some of the words, but not only those. */
        gboolean is_prose =
            dialect_is_aligned(&trial.dialect) && !trial.is_queue && known < trial.count &&
            (known < 3 || (!columns_have(&trial, FIELD_JOB_ID) && !columns_have(&trial, FIELD_JOB_ID_RAW)) ||
             (known == 3 && strstr(line, "  ") == NULL));
        if (known >= 2 && is_complete(&trial) && !is_prose) {
            if (titles > 0)
                warn_as(reading->trace->warnings, GPUSIM_KIND_DETAIL,
                        "%s: passed over %u line%s above the header.", reading->file, titles, plural(titles));
            header_move(header, &trial);
            return adopt(header, reading, error);
        }
        if (titles++ == 0)
            first = g_strdup(g_strchug(line));
        if (known > most) {
            header_move(header, &trial);
            most = known;
        }
    }
    if (*error != NULL || header->names == NULL)
        return *error == NULL && explain_absence(first, reading, error);

    /* The line that came closest is taken, so that what it lacks can be named. */
    if (!columns_check(header, reading->mapping, reading->file, error))
        return FALSE;
    if (is_complete(header))
        return fail(error,
                    "%s: cannot tell the columns apart, as blanks separate them; use commas, or export "
                    "with: " SACCT_COMMAND,
                    reading->file);
    return TRUE;
}
