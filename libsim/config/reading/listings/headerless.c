/* Tables without a header: the default columns of sacctmgr and sshare, and sinfo's by what they hold. */
#include "config/reading/listings/listings.h"

#include "base/words.h"

#define CELL "[^|]*\\|"
#define DATE "\\d[^|]*\\|"

/* Each column is "name%width". A pattern is matched with the first row, its cells stripped and ended by "|".
 */
static const struct {
    const char *columns, *pattern;
} layouts[] = {
    {"Name%10|Priority%10|GraceTime%10|Preempt%10|PreemptExemptTime%19|PreemptMode%11|Flags%40|UsageThres%10|"
     "UsageFactor%11|GrpTRES%13|GrpTRESMins%13|GrpTRESRunMins%13|GrpJobs%7|GrpSubmit%9|GrpWall%11|MaxTRES%13|"
     "MaxTRESPerNode%14|MaxTRESMins%13|MaxWall%11|MaxTRESPU%13|MaxJobsPU%9|MaxSubmitPU%11|MaxTRESPA%13|"
     "MaxJobsPA%9|MaxSubmitPA%11|MinTRES%13",
     "^" CELL "\\d+\\|[\\d-]+:\\d\\d:\\d\\d\\|(" CELL "){5}\\d+[.,]\\d+\\|"},
    {"Cluster%10|Account%10|User%10|Partition%10|Share%9|Priority%10|GrpJobs%7|GrpTRES%13|GrpSubmit%9|"
     "GrpWall%11|"
     "GrpTRESMins%13|MaxJobs%7|MaxTRES%13|MaxTRESPerNode%14|MaxSubmit%9|MaxWall%11|MaxTRESMins%13|QOS%20|"
     "DefQOS%9|GrpTRESRunMins%13",
     "^" CELL "root\\|\\|\\|\\d+\\|(" CELL "){12}\\w[^|=]*\\|"},
    {"Cluster%10|NodeName%15|TimeStart%19|TimeEnd%19|State%6|Reason%30|User%10",
     "^(" CELL "){2}\\d{4}-" DATE "(" DATE "|Unknown\\|)[A-Z]*\\W*\\|"},
    {"Account%20|User%10|RawShares%10|NormShares%11|RawUsage%11|EffectvUsage%13|FairShare%10",
     "^root\\|\\|\\d*\\|[01][.,]\\d+\\|\\d+\\|"},
    {"Account%20|User%10|RawShares%10|NormShares%11|RawUsage%11|NormUsage%11|EffectvUsage%13|FairShare%10|"
     "LevelFS%10|GrpTRESMins%30|TRESRunMins%30",
     "^root\\|\\|\\d*\\|[01][.,]\\d+\\|\\d+\\|"},
};

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Cuts the widths from the columns' names, and returns the rule that they make. */
static char *cut_widths(char **columns)
{
    GString *rule = g_string_new(NULL);
    for (char **column = columns; *column != NULL; column++) {
        char *mark = strchr(*column, '%');
        g_autofree char *dashes = g_strnfill(g_ascii_strtoull(mark + 1, NULL, 10), '-');
        g_string_append_printf(rule, "%s ", dashes);
        *mark = '\0';
    }
    return g_string_free(rule, FALSE);
}

static gboolean has_gaps_of(const char *line, const char *rule)
{
    for (; *line != '\0'; line++, rule++)
        if (*rule == '\0' || (*rule == ' ' && *line != ' '))
            return FALSE;
    return TRUE;
}

static gboolean try_layout(TextTable *table, const char *layout, const char *pattern)
{
    const char *line = text_table_row(table, 0)->text;
    g_auto(GStrv) columns = g_strsplit(layout, "|", -1);
    g_autofree char *rule = cut_widths(columns);
    gboolean is_fixed = has_gaps_of(line, rule) && strchr(line, '|') == NULL;
    g_auto(GStrv) cells = is_fixed ? split_under_rule(line, rule) : split_cells(line, table->separator);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (char **cell = cells; *cell != NULL; cell++)
        g_string_append_printf(joined, "%s|", g_strstrip(*cell));

    guint count = g_strv_length(columns);
    gboolean ends_with_separator = g_strv_length(cells) == count + 1 && *cells[count] == '\0';
    if ((g_strv_length(cells) != count && !ends_with_separator) || !matches(pattern, joined->str))
        return FALSE;
    table->columns = g_steal_pointer(&columns);
    table->rule = is_fixed ? g_steal_pointer(&rule) : NULL;
    return TRUE;
}

#define STATE "(alloc|comp|down|drain|drng|fail|fut|idle|inval|maint|mix|pl|pow|reboot|res|unk)[a-z_]*\\W?"
#define NAME "[a-z][\\w.-]*"

/* What a column of sinfo holds, told by a pattern that every cell has and one that some cell has. The first
 * that fits counts. Those called "-" are passed over. */
static const struct {
    const char *name, *every, *some;
} contents[] = {
    {"-", "", "\\(IDX:"},
    {"GRES", "^(\\(null\\)|[a-z]\\S*:\\d\\S*)$", "(^|,)gpu:"},
    {"CPUS(A/I/O/T)", "^\\d+/\\d+/\\d+/\\d+$", ""},
    {"S:C:T", "^\\d+:\\d+:[1248]$", ""},
    {"STATE", "^" STATE "(\\+\\w+)*$", "^(idle|alloc|mix)"},
    {"-", "^(up|down|drain|inact|n/a|infinite|1|[\\d-]+(:\\d\\d)+)$", ""},
    {"CPUS", "^\\d{1,3}\\+?$", ""},
    {"MEMORY", "^\\d+\\+?$", ""},
    {"PARTITION", "^" NAME "\\*?$", "\\*$"},
    {"AVAIL_FEATURES", "^[^\\[]*$", "^\\(null\\)$|^[^,]*[a-z],"},
    {"NODELIST", "^[a-z]\\S*[\\d\\]]\\S*$", ""},
    {"PARTITION", "^" NAME "$", ""},
    {"-", "", ""},
};

static gboolean holds(const TextTable *table, guint column, const char *every, const char *some)
{
    g_autoptr(GRegex) always = g_regex_new(every, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) ever = g_regex_new(some, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    gboolean seen = FALSE;
    for (guint i = 0; i < table->rows->len; i++) {
        const char *cell = g_strchug(text_table_row(table, i)->cells[column]);
        if (!g_regex_match(always, cell, 0, NULL))
            return FALSE;
        seen = seen || g_regex_match(ever, cell, 0, NULL);
    }
    return seen;
}

static void rename_column(TextTable *table, guint column, const char *name)
{
    g_free(table->columns[column]);
    table->columns[column] = g_strdup(name);
}

/* Of two columns of numbers, either may be the wanted one, so neither is taken. Of two others, the first is.
 */
static void name_by_content(TextTable *table)
{
    g_autoptr(GString) repeated = g_string_new(NULL);
    for (guint column = 0; table->columns[column] != NULL; column++) {
        gsize kind = 0;
        while (!holds(table, column, contents[kind].every, contents[kind].some))
            kind++;
        const char *name = contents[kind].name;
        gboolean is_taken = text_table_column(table, name) >= 0;
        if (is_taken && is_one_of(name, "CPUS|MEMORY"))
            g_string_append_printf(repeated, "%s|", name);
        rename_column(table, column, is_taken ? "-" : name);
    }
    if (text_table_column(table, "CPUS(A/I/O/T)|S:C:T") >= 0)
        g_string_append(repeated, "CPUS");
    for (int column = 0; (column = text_table_column(table, repeated->str)) >= 0;)
        rename_column(table, (guint)column, "-");
}

static gboolean try_sinfo(TextTable *table, Warnings *warnings)
{
    table->columns = split_cells(text_table_row(table, 0)->text, table->separator);
    for (guint column = 0; table->columns[column] != NULL; column++)
        rename_column(table, column, "-");
    if (!text_table_split_rows(table, NULL))
        return FALSE;
    name_by_content(table);
    if (text_table_column(table, "NODELIST") < 0 || text_table_column(table, "GRES") < 0)
        return FALSE;
    g_autofree char *names = g_strjoinv(" ", table->columns);
    warn_as(warnings, GPUSIM_KIND_GUESS,
            "%s has no header. By what they hold, its columns are taken to be %s (- is not read).",
            table->name, names);
    return TRUE;
}

gboolean supply_header(TextTable *table, Warnings *warnings, GError **error)
{
    if (table->rows->len == 0)
        return fail(error, "%s: holds no rows", table->name);
    table->separator = separator_of(text_table_row(table, 0)->text);
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (try_layout(table, layouts[i].columns, layouts[i].pattern))
            return text_table_split_rows(table, error);
    return try_sinfo(table, warnings) ||
           fail(error,
                "%s: cannot read \"%.60s\": it is no Key=Value line, and no header names its columns. They "
                "are not "
                "the default ones of sacctmgr or sshare, nor those of sinfo with node names and GRES. Export "
                "it "
                "again without -n or -h, or add the header; jobs go to --trace",
                text_table_row(table, 0)->place, text_table_row(table, 0)->text);
}
