/* Runs the tables of cases in the folders beside this file. README.md has their format. */
#include "tests/support/program.h"
#include "tests/support/tsv.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    NAME,
    ARGUMENTS,
    EXPECT,
    WHY,
    N_COLUMNS
};

/* The value at a path such as "scenarios/1/verdict", as text. NULL if there is none. */
static const char *json_value(const char *document, const char *path)
{
    json_t *root = json_loads(document, 0, NULL);
    const json_t *value = root;
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; *key != NULL; key++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*key, NULL, 10))
                                     : json_object_get(value, *key);
    const char *text = json_is_string(value) ? text_of("%s", json_string_value(value))
                                             : keep(json_dumps(value, JSON_ENCODE_ANY), free);
    json_decref(root);
    return text;
}

static char **cells_of(const char *line)
{
    return keep(g_regex_split_simple(",(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)", line, 0, 0),
                (GDestroyNotify)g_strfreev);
}

/* The cell at "ID/COLUMN" of the output of --jobs, from the job's last row. NULL if there is none. */
static const char *job_value(const char *csv, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", 2);
    g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
    const char *value = NULL;
    for (char **line = lines; *line != NULL; line++) {
        if (!g_str_has_prefix(*line, text_of("%s,", keys[0])))
            continue;
        char **headings = cells_of(lines[0]);
        char **cells = cells_of(*line);
        for (guint i = 0; headings[i] != NULL && cells[i] != NULL; i++)
            if (g_strcmp0(headings[i], keys[1]) == 0)
                value = cells[i];
    }
    return value;
}

static const char *count_jobs(const char *csv)
{
    int n_lines = 0;
    for (; *csv != '\0'; csv++)
        n_lines += *csv == '\n';
    return text_of("%d", n_lines - 1);
}

static const char *value_of(const char *subject, const Outcome *outcome)
{
    if (strcmp(subject, "status") == 0)
        return text_of("%d", outcome->status);
    if (strcmp(subject, "stdout") == 0)
        return outcome->out;
    if (strcmp(subject, "stderr") == 0)
        return outcome->err;
    if (strcmp(subject, "jobs") == 0)
        return count_jobs(outcome->out);
    if (g_str_has_prefix(subject, "jobs/"))
        return job_value(outcome->out, subject + strlen("jobs/"));
    return json_value(outcome->out, subject);
}

static gboolean read_number(const char *text, double *number)
{
    char *end = NULL;
    *number = text != NULL ? g_ascii_strtod(text, &end) : 0;
    return text != NULL && end != text && *end == '\0';
}

static const char *difference_of(const char *first, const char *second)
{
    double a = 0;
    double b = 0;
    return read_number(first, &a) && read_number(second, &b) ? text_of("%.17g", a - b) : NULL;
}

static gboolean holds(const char *value, const char *relation, const char *expected)
{
    if (strcmp(relation, "has") == 0 || strcmp(relation, "lacks") == 0)
        return contains(value, expected) == (strcmp(relation, "has") == 0);
    double a = 0;
    double b = 0;
    gboolean are_numbers = read_number(value, &a) && read_number(expected, &b);
    gboolean is_equal = are_numbers ? a == b : strcmp(value, expected) == 0;
    if (strcmp(relation, "!=") == 0)
        return !is_equal;
    if (is_equal)
        return contains(relation, "=");
    return are_numbers && contains(relation, a < b ? "<" : ">");
}

static void expect_term(char **row, const char *term, const Outcome *outcome)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(\\S+)(?: - (\\S+))? (=|!=|<=?|>=?|has|lacks) ", term, 0, 0);
    cr_assert_eq(g_strv_length(parts), 5, "%s: cannot read \"%s\"", row[NAME], term);
    const char *value = value_of(parts[1], outcome);
    if (*parts[2] != '\0')
        value = difference_of(value, value_of(parts[2], outcome));
    cr_expect(value != NULL && holds(value, parts[3], parts[4]), "%s: expected %s, found %s\n%s\n%s",
              row[NAME], term, value != NULL ? value : "nothing", row[WHY], outcome->err);
}

static void run_case(char **row)
{
    g_auto(GStrv) arguments = NULL;
    cr_assert(g_strv_length(row) == N_COLUMNS && g_shell_parse_argv(row[ARGUMENTS], NULL, &arguments, NULL),
              "%s: cannot read the row", row[NAME]);
    Outcome outcome = run_gpusim_with((const char *const *)arguments, NULL);
    if (!g_str_has_prefix(row[EXPECT], "status "))
        expect_term(row, "status = 0", &outcome);
    g_auto(GStrv) terms = g_strsplit(row[EXPECT], "; ", -1);
    for (char **term = terms; *term != NULL; term++)
        expect_term(row, *term, &outcome);
}

static void run_tables_in(const char *name)
{
    const char *only = g_getenv("GPUSIM_CASES");
    cr_assert_eq(g_chdir(source_path(text_of("tests/cases/%s", name))), 0);
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    guint n_tables = 0;
    for (const char *file; (file = g_dir_read_name(folder)) != NULL;) {
        if (!g_str_has_suffix(file, ".cases"))
            continue;
        n_tables++;
        const GPtrArray *rows = tsv_rows(file);
        for (guint i = 0; i < rows->len; i++) {
            char **row = rows->pdata[i];
            if (only == NULL || g_pattern_match_simple(only, row[NAME]))
                run_case(row);
        }
    }
    cr_assert_gt(n_tables, 0, "no tables in %s", name);
}

Test(cases, verdicts)
{
    run_tables_in("verdicts");
}

Test(cases, reading)
{
    run_tables_in("reading");
}

Test(cases, collected)
{
    run_tables_in("collected");
}

Test(cases, misreads)
{
    run_tables_in("misreads");
}

Test(cases, slurm)
{
    run_tables_in("slurm");
}

Test(cases, releases)
{
    run_tables_in("releases");
}
