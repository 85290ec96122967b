#include "traces/formats/header.h"

#include "base/words.h"
#include "traces/records/record.h"

enum {
    MOST_TITLE_LINES = 50,
    MOST_COLUMNS = 1024
};

void header_clear(Header *header)
{
    g_free(header->line);
    g_free(header->columns);
    g_strfreev(header->names);
    *header = (Header){0};
}

/* Reads the line as a header with this delimiter. Returns the number of columns that mean something. */
static guint try_delimiter(Header *header, const char *line, const char *delimiter)
{
    *header = (Header){.line = g_strdup(line), .is_csv = is_one_of(delimiter, ",|;|\t")};
    header->dialect.delimiter_length =
        g_strlcpy(header->dialect.delimiter, delimiter, sizeof header->dialect.delimiter);
    header->dialect.quotes = header->is_csv || strchr(line, '"') != NULL;

    g_autofree char *copy = g_strdup(line);
    g_auto(Cells) cells = {0};
    if (!cells_split(&cells, copy, &header->dialect) || cells.count > MOST_COLUMNS)
        return 0;
    header->count = cells.count;
    header->columns = g_new(Field, cells.count);
    header->names = g_new0(char *, cells.count + 1);
    guint known = 0;
    for (guint i = 0; i < cells.count; i++) {
        header->names[i] = g_strdup(cell_trim(cells.cell[i]));
        header->columns[i] = field_named(header->names[i]);
        known += header->columns[i] != FIELD_UNKNOWN;
    }
    return known;
}

/* The usual delimiters compete with whatever follows the first word, as sacct --delimiter allows any. */
static guint read_as_header(Header *best, const char *line)
{
    const char *after_word = line;
    while (g_ascii_isalnum(*after_word) || *after_word == '_')
        after_word++;
    char own[sizeof best->dialect.delimiter] = "";
    for (gsize i = 0; i + 1 < sizeof own && g_ascii_ispunct(after_word[i]) && after_word[i] != '"'; i++)
        own[i] = after_word[i];

    const char *const delimiters[] = {own, "|", ",", ";", "\t", " "};
    guint most = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(delimiters); i++) {
        g_auto(Header) trial = {0};
        guint known = *delimiters[i] != '\0' ? try_delimiter(&trial, line, delimiters[i]) : 0;
        if (known > most) {
            header_clear(best);
            *best = trial;
            trial = (Header){0};
            most = known;
        }
    }
    return most;
}

static gboolean has_column(const Header *header, Field field)
{
    for (guint i = 0; i < header->count; i++)
        if (header->columns[i] == field)
            return TRUE;
    return FALSE;
}

/* What a file is, going by its first line, if it is of a kind that is not read. */
static const char *foreign_format(const char *first)
{
    static const struct {
        const char *pattern, *name;
    } formats[] = {
        {"^(\\{|\\[\\s*(\\{|$))", "JSON"},
        {"^JobId=\\d", "scontrol's or jobcomp's list of jobs"},
        {"^\\d\\d/\\d\\d/\\d{4} [\\d:]{8};[A-Za-z];", "a PBS or Torque log"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_regex_match_simple(formats[i].pattern, first, G_REGEX_RAW, 0))
            return formats[i].name;
    return NULL;
}

/* Says what is wrong with the line that came closest to being a header. */
static gboolean explain_absence(const Header *closest, guint known, const char *first, const char *file,
                                GError **error)
{
    if (first == NULL)
        return fail(error, "%s: the file is empty; export a trace with: " SACCT_COMMAND, file);
    if (foreign_format(first) != NULL)
        return fail(error, "%s: %s is not read; give a CSV file, or export with: " SACCT_COMMAND, file,
                    foreign_format(first));
    if (known < 2)
        return fail(error,
                    "%s:1: found no header line that names columns such as Submit and Elapsed; add one, or "
                    "export with: " SACCT_COMMAND,
                    file);
    if (!has_column(closest, FIELD_SUBMIT))
        return fail(error,
                    "%s: the header has no Submit column; rename a column, or export with: " SACCT_COMMAND,
                    file);
    return fail(
        error,
        "%s: columns set apart by blanks are not read, as sacct cuts long values such as AllocTRES short "
        "there; export with: " SACCT_COMMAND,
        file);
}

gboolean header_find(Header *header, Reading *reading, GError **error)
{
    g_auto(Header) closest = {0};
    g_autofree char *first = NULL;
    guint most = 0;
    guint titles = 0;
    gsize length = 0;
    for (char *line = NULL;
         titles < MOST_TITLE_LINES && (line = reading_next_line(reading, &length, error)) != NULL;) {
        if (line[strspn(line, " \t,;|\"")] == '\0')
            continue;
        header_clear(header);
        guint known = read_as_header(header, line);
        if (known >= 2 && has_column(header, FIELD_SUBMIT) && header->dialect.delimiter[0] != ' ') {
            if (titles > 0)
                warn(reading->trace->warnings, "%s: passed over %u line%s above the header.",
                     lines_name(reading->lines), titles, plural(titles));
            return TRUE;
        }
        if (titles++ == 0)
            first = g_strdup(g_strchug(line));
        if (known > most) {
            header_clear(&closest);
            closest = *header;
            *header = (Header){0};
            most = known;
        }
    }
    return *error == NULL && explain_absence(&closest, most, first, lines_name(reading->lines), error);
}
