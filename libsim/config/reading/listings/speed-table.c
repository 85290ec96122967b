/* A table of how fast jobs run on each type of GPU. Each kind of job in it becomes a line with SetGPUSpeed=.
 *
 * Some columns say which jobs a row is about. The others are types of GPU, unless the table has the two
 * columns gpu_type and speed. With recorded_on, figures are divided by that type's, and so may be
 * throughputs. */
#include "base/gpu-speeds.h"
#include "base/words.h"
#include "config/reading/listings/listings.h"

#define TYPE_COLUMN "gputype|gpumodel|accelerator|workertype"
#define SPEED_COLUMN "speed|speedup|gpuspeed|throughput"
#define BASE_COLUMN "recordedon|relativeto"
#define REMARK_COLUMN "|comment|comments|note|notes|remark|remarks|description|source"
#define NO_FIGURE "|-|n/a|na|nan"

/* The columns that select jobs, and the test that each stands for. */
static const struct {
    const char *names, *test;
} selectors[] = {
    {"name|jobname", "Name"}, {"class|jobclass|jobtype", "Class"}, {"user", "User"},
    {"account", "Account"},   {"gpus|scalefactor", "GPUs"},
};

typedef struct {
    char *type;
    double figure;
} Figure;

/* What the table says of the jobs that pass some tests. */
typedef struct {
    char *tests;
    const char *place;
    GArray *figures; /* of Figure */
    char *base;      /* the type on which their run times were recorded, or NULL */
} JobKind;

typedef struct {
    char **headings; /* as written */
    char **columns;  /* without what parts their words */
    int type, speed, base;
    GPtrArray *kinds;
    GHashTable *by_tests;
} SpeedTable;

static void figure_clear(gpointer figure)
{
    g_free(((Figure *)figure)->type);
}

static void job_kind_free(gpointer data)
{
    JobKind *kind = data;
    g_free(kind->tests);
    g_array_unref(kind->figures);
    g_free(kind->base);
    g_free(kind);
}

static char **split_plainly(const char *line)
{
    char **columns = split_cells(line, separator_of(line));
    for (char **column = columns; *column != NULL; column++)
        without_blanks(g_strdelimit(*column, "_-", ' '));
    return columns;
}

static int find_column(char **columns, const char *names)
{
    for (int i = 0; columns[i] != NULL; i++)
        if (is_one_of(columns[i], names))
            return i;
    return -1;
}

static const char *test_of(const char *column)
{
    for (gsize i = 0; i < G_N_ELEMENTS(selectors); i++)
        if (is_one_of(column, selectors[i].names))
            return selectors[i].test;
    return NULL;
}

/* Tables of nodes and of QOS have a column "name" too, but then others of their own. */
gboolean is_speed_table_header(const char *line)
{
    g_auto(GStrv) columns = split_plainly(line);
    if (find_column(columns, "name|jobname|class|jobclass|jobtype") < 0 || strchr(line, '=') != NULL)
        return FALSE;
    gboolean is_long = find_column(columns, TYPE_COLUMN) >= 0 && find_column(columns, SPEED_COLUMN) >= 0;
    g_auto(GStrv) headings = split_cells(line, separator_of(line));
    guint types = 0;
    for (guint i = 0; columns[i] != NULL; i++) {
        if (test_of(columns[i]) != NULL || is_one_of(columns[i], BASE_COLUMN "|" REMARK_COLUMN) ||
            (is_long && is_one_of(columns[i], TYPE_COLUMN "|" SPEED_COLUMN)))
            continue;
        if (is_node_column(without_blanks(headings[i])) || is_sacctmgr_column(headings[i]))
            return FALSE;
        types++;
    }
    return is_long || (types > 0 && (find_column(columns, "name") < 0 || !is_table_header(line)));
}

gboolean is_speed_table_file(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Lines) lines =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? lines_open(path, NULL, &error) : NULL;
    const char *first = lines != NULL ? listing_next(lines, &error) : NULL;
    return first != NULL && is_speed_table_header(first);
}

static const char *cell_at(char **cells, int column)
{
    return column >= 0 && (guint)column < g_strv_length(cells) ? g_strstrip(cells[column]) : "";
}

/* A name is a pattern, in which ? can stand for what would end a name or a line. */
static JobKind *find_kind(SpeedTable *table, char **cells, const char *place)
{
    g_autoptr(GString) tests = g_string_new(NULL);
    for (int i = 0; table->columns[i] != NULL; i++) {
        g_autofree char *pattern = g_strdelimit(g_strdup(cell_at(cells, i)), ",;\"", '?');
        const char *quote = strpbrk(pattern, " \t\f\v=") != NULL ? "\"" : "";
        if (test_of(table->columns[i]) != NULL && !is_one_of(pattern, "|*"))
            g_string_append_printf(tests, " %s=%s%s%s", test_of(table->columns[i]), quote, pattern, quote);
    }
    JobKind *kind = g_hash_table_lookup(table->by_tests, tests->str);
    if (kind != NULL)
        return kind;
    kind = g_new(JobKind, 1);
    *kind = (JobKind){g_strdup(tests->str), place, g_array_new(FALSE, FALSE, sizeof(Figure)), NULL};
    g_array_set_clear_func(kind->figures, figure_clear);
    g_ptr_array_add(table->kinds, kind);
    g_hash_table_insert(table->by_tests, kind->tests, kind);
    return kind;
}

static const Figure *find_figure(const JobKind *kind, const char *type)
{
    for (guint i = 0; i < kind->figures->len; i++)
        if (same_word(g_array_index(kind->figures, Figure, i).type, type))
            return &g_array_index(kind->figures, Figure, i);
    return NULL;
}

static gboolean add_figure(JobKind *kind, const char *type, const char *text, const char *place,
                           GError **error)
{
    Figure figure = {0};
    if (is_one_of(text, NO_FIGURE))
        return TRUE;
    if (*type == '\0' || strpbrk(type, ":=,;|\t'\"") != NULL)
        return fail(error, "%s: \"%.60s\" is no type of GPU (expected one as in Gres=, such as a100)", place,
                    type);
    if (!parse_speed(text, &figure.figure))
        return fail(error, "%s: %.60s: cannot read \"%.60s\" (expected a speed such as 2.5 or 80%%)", place,
                    type, text);
    g_autofree char *joined = g_strdelimit(g_strdup(type), " ", '_');
    if (find_figure(kind, joined) != NULL)
        return fail(error,
                    "%s: these jobs have a second speed on %.60s; remove one, or add a column such as gpus "
                    "that tells them apart",
                    place, type);
    figure.type = g_steal_pointer(&joined);
    g_array_append_val(kind->figures, figure);
    return TRUE;
}

static gboolean read_row(SpeedTable *table, const TableRow *row, char separator, GError **error)
{
    g_auto(GStrv) cells = split_cells(row->text, separator);
    for (guint i = g_strv_length(table->columns); i < g_strv_length(cells); i++)
        if (*cell_at(cells, (int)i) != '\0')
            return fail(error,
                        "%s: the row has more cells than the table has columns; put quotes round a cell with "
                        "a \"%c\" in it",
                        row->place, separator);
    JobKind *kind = find_kind(table, cells, row->place);
    if (kind->base == NULL && *cell_at(cells, table->base) != '\0')
        kind->base = g_strdelimit(g_strdup(cell_at(cells, table->base)), " ", '_');
    if (table->type >= 0 && table->speed >= 0)
        return add_figure(kind, cell_at(cells, table->type), cell_at(cells, table->speed), row->place, error);
    for (int i = 0; table->columns[i] != NULL; i++) {
        const char *heading = cell_at(table->headings, i);
        heading += starts_with_word(heading, "speed_") ? strlen("speed_") : 0;
        if (test_of(table->columns[i]) == NULL &&
            !is_one_of(table->columns[i], BASE_COLUMN "|" REMARK_COLUMN) &&
            !add_figure(kind, heading, cell_at(cells, i), row->place, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_line(Draft *draft, const JobKind *kind, GError **error)
{
    const Figure *base = kind->base != NULL ? find_figure(kind, kind->base) : &(Figure){.figure = 1};
    if (base == NULL || base->figure == 0)
        return fail(error,
                    "%s: these jobs were recorded on %.60s, so they need a figure above 0 for that type",
                    kind->place, kind->base);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Jobs=ALL%s SetGPUSpeed=", kind->tests);
    for (guint i = 0; i < kind->figures->len; i++) {
        const Figure *own = &g_array_index(kind->figures, Figure, i);
        char speed[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(speed, sizeof speed, "%.12g", own->figure / base->figure);
        if (!is_gpu_speed(own->figure / base->figure))
            return fail(error,
                        "%s: the speed on %.60s is %s times the trace's (expected 0, or 0.01 to 100); for "
                        "throughputs, name the trace's type of GPU in a column recorded_on",
                        kind->place, own->type, speed);
        g_string_append_printf(line, "%s%s:%s", i > 0 ? "," : "", own->type, speed);
    }
    if (kind->figures->len > 0)
        draft_new_entry(draft, SCOPE_WHAT_IF, line->str, (Origin){.place = kind->place});
    return TRUE;
}

/* A later line wins, so the rows for all jobs come first, and then those with patterns. */
static int compare_breadth(gconstpointer a, gconstpointer b)
{
    const char *x = (*(const JobKind *const *)a)->tests;
    const char *y = (*(const JobKind *const *)b)->tests;
    return (*x != '\0') + (*x != '\0' && strchr(x, '*') == NULL) - (*y != '\0') -
           (*y != '\0' && strchr(y, '*') == NULL);
}

gboolean read_speed_table(Draft *draft, const TextTable *table, guint header, GError **error)
{
    const TableRow *top = text_table_row(table, header);
    char separator = separator_of(top->text);
    g_auto(GStrv) headings = split_cells(top->text, separator);
    g_auto(GStrv) columns = split_plainly(top->text);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(job_kind_free);
    g_autoptr(GHashTable) by_tests = g_hash_table_new(g_str_hash, g_str_equal);
    SpeedTable speeds = {headings,
                         columns,
                         find_column(columns, TYPE_COLUMN),
                         find_column(columns, SPEED_COLUMN),
                         find_column(columns, BASE_COLUMN),
                         kinds,
                         by_tests};
    for (guint i = header + 1; i < table->rows->len; i++) {
        const TableRow *row = text_table_row(table, i);
        gboolean is_rule = row->text[strspn(row->text, "-|: ")] == '\0';
        if (!is_rule && strcmp(row->text, top->text) != 0 && !read_row(&speeds, row, separator, error))
            return FALSE;
    }
    guint entries = draft->entries->len;
    g_ptr_array_sort(kinds, compare_breadth);
    for (guint i = 0; i < kinds->len; i++)
        if (!add_line(draft, kinds->pdata[i], error))
            return FALSE;
    return draft->entries->len > entries ||
           fail(error, "%s: the table of speeds has no figure; add rows such as resnet,1,2.5", top->place);
}
