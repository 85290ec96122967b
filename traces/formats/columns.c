#include "traces/formats/columns.h"

#include "base/words.h"

enum {
    LONGEST_AMOUNT_NAME = 40,
    NARROWEST_RULED_NAME = 6 /* that sacct may have cut short */
};

gboolean columns_have(const Header *header, Field field)
{
    for (guint i = 0; i < header->source_count; i++)
        if (header->sources[i].meaning.field == field)
            return TRUE;
    return FALSE;
}

static gboolean is_read(const Header *header, guint column)
{
    for (guint i = 0; i < header->source_count; i++)
        if (header->sources[i].column == column)
            return TRUE;
    return FALSE;
}

/* Fields that say the same in other ways. */
static Field family_of(Field field)
{
    if (field == FIELD_LIMIT_RAW || field == FIELD_LIMIT_SECONDS)
        return FIELD_LIMIT;
    return field == FIELD_ELAPSED_RAW ? FIELD_ELAPSED : field;
}

static gboolean family_is_mapped(const Header *header, guint mapped, Field field)
{
    for (guint i = 0; i < mapped; i++)
        if (family_of(header->sources[i].meaning.field) == family_of(field))
            return TRUE;
    return FALSE;
}

static void add_source(Header *header, guint column, Meaning meaning)
{
    if (meaning.field < FIRST_UNUSED_FIELD && !columns_have(header, meaning.field))
        header->sources[header->source_count++] = (Source){column, meaning};
}

/* squeue's listings have a job's id and state, and either headings that no other table has or, in squeue's
 * capitals, nothing that tells how long a job ran. */
static gboolean is_queue_listing(const Header *header)
{
    gboolean has[FIELD_COUNT] = {0};
    gboolean has_in_trace[FIELD_COUNT] = {0};
    gboolean in_capitals = TRUE;
    for (char **name = header->names; *name != NULL; name++) {
        has[queue_field_named(*name)] = TRUE;
        has_in_trace[family_of(field_named(*name))] = TRUE;
        in_capitals &= strpbrk(*name, "abcdefghijklmnopqrstuvwxyz") == NULL;
    }
    if (!has[FIELD_JOB_ID] || has_in_trace[FIELD_ELAPSED])
        return FALSE;
    gboolean has_span = has_in_trace[FIELD_START] && has_in_trace[FIELD_END];
    gboolean has_amounts = has[FIELD_GRES_PER_NODE] || has[FIELD_GRES_PER_JOB] || has[FIELD_GRES_PER_TASK] ||
                           has[FIELD_MEM_PER_NODE] || has[FIELD_REQ_TRES];
    if (has[FIELD_NODES_OR_REASON] || has[FIELD_TIME_LEFT])
        return TRUE;
    if ((has[FIELD_REASON] && !has_span) || (has[FIELD_STATE] && has[FIELD_ELAPSED]))
        return in_capitals || !has_in_trace[FIELD_SUBMIT];
    if (has_span) /* squeue's START_TIME and END_TIME may be forecasts */
        return has[FIELD_STATE] && has_amounts && in_capitals && !header->is_csv;
    return has[FIELD_STATE] &&
           (has_in_trace[FIELD_SUBMIT] ? in_capitals && !header->is_csv : in_capitals || has_amounts);
}

static Field field_of_column(const Header *header, guint column)
{
    const char *name = header->names[column];
    Field field = header->is_queue ? queue_field_named(name) : FIELD_UNKNOWN;
    if (field == FIELD_UNKNOWN)
        field = field_named(name);
    if (field == FIELD_UNKNOWN &&
        (header->is_queue || (header->rule != NULL && strlen(name) >= NARROWEST_RULED_NAME)))
        field = field_name_beginning(name, header->is_queue);
    return field;
}

/* The amount that a name such as AllocGPUs, "# of cores" or mem_request_gb stands for. */
static Meaning meaning_of_amount(const char *name)
{
    static const struct {
        const char *words, *field;
    } amounts[] = {{"gpu", "gpus"},
                   {"cpu|core|cpucore|proc|processor", "cpus"},
                   {"node", "nodes"},
                   {"mem|memory|ram", "mem"}};
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(
            &pattern,
            g_regex_new(
                "^(alloc|allocated|req|request|requested|required|num|number|no|nr|nb|n|of|total|gres|tres)*?"
                "(gpu|cpucore|cpu|core|processor|proc|node|memory|mem|ram)(s?)"
                "(alloc|allocated|req|request|requested|required|num|count|cnt)?([kmgt]i?b|bytes)?$",
                G_REGEX_RAW, 0, NULL));
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *at = name; *at != '\0' && letters->len < LONGEST_AMOUNT_NAME; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(letters, g_ascii_tolower(*at));

    g_autoptr(GMatchInfo) match = NULL;
    gboolean matches = g_regex_match(pattern, letters->str, 0, &match);
    g_autofree char *word = matches ? g_match_info_fetch(match, 2) : NULL;
    g_autofree char *unit = matches ? g_match_info_fetch(match, 5) : NULL;
    /* "node" or "core" alone names one. */
    for (gsize i = 0; i < G_N_ELEMENTS(amounts) && matches && strcmp(word, letters->str) != 0; i++) {
        Meaning meaning = {field_named(amounts[i].field), 0, 0};
        if (is_one_of(word, amounts[i].words) &&
            (unit == NULL || *unit == '\0' || meaning_set_unit(&meaning, unit)))
            return meaning;
    }
    return (Meaning){FIELD_UNKNOWN, 0, 0};
}

static gboolean has_tres(const Header *header)
{
    return columns_have(header, FIELD_REQ_TRES) || columns_have(header, FIELD_ALLOC_TRES);
}

/* What a name that is not in the list of fields stands for, given the columns that are. */
static Meaning meaning_of_other(const Header *header, const char *name)
{
    /* Beside a run time, a wall time is the limit. Without one it may be either. */
    if (is_one_of(name, "walltime|wall_time|wall time") &&
        (columns_have(header, FIELD_ELAPSED) || columns_have(header, FIELD_ELAPSED_RAW)) &&
        !family_is_mapped(header, header->source_count, FIELD_LIMIT))
        return (Meaning){FIELD_LIMIT_SECONDS, 0, 0};
    return has_tres(header) || header->is_queue ? (Meaning){FIELD_UNKNOWN, 0, 0} : meaning_of_amount(name);
}

guint columns_identify(Header *header, const Mapping *mapping)
{
    g_autofree gboolean *is_mapped = g_new0(gboolean, header->count);
    header->is_queue = is_queue_listing(header);
    header->columns = g_renew(Field, header->columns, header->count);
    header->source_count = 0;
    for (guint i = 0; mapping != NULL && i < mapping->renames->len; i++) {
        const Rename *rename = &g_array_index(mapping->renames, Rename, i);
        int column = rename_find_column(rename, (const char *const *)header->names);
        if (column < 0)
            continue;
        add_source(header, (guint)column, rename->meaning);
        header->columns[column] = rename->meaning.field;
        /* submit=Start leaves Start what it is. */
        Field own = field_named(header->names[column]);
        is_mapped[column] =
            rename->meaning.field != FIELD_SUBMIT || (own != FIELD_START && own != FIELD_ELIGIBLE);
    }

    guint mapped = header->source_count;
    for (guint i = 0; i < header->count; i++) {
        if (is_mapped[i])
            continue;
        header->columns[i] = field_of_column(header, i);
        if (!family_is_mapped(header, mapped, header->columns[i]))
            add_source(header, i, (Meaning){header->columns[i], 0, 0});
    }

    /* A name with a unit goes before one that is less usual. */
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < header->count; i++) {
            if (header->columns[i] != FIELD_UNKNOWN || is_mapped[i])
                continue;
            const char *name = header->names[i];
            Meaning meaning = pass == 0 ? meaning_with_unit(name) : meaning_of_other(header, name);
            header->columns[i] = meaning.field;
            if (!family_is_mapped(header, mapped, meaning.field))
                add_source(header, i, meaning);
        }

    guint known = 0;
    for (guint i = 0; i < header->count; i++)
        known += header->columns[i] != FIELD_UNKNOWN;
    return known;
}

gboolean columns_check(const Header *header, const Mapping *mapping, const char *file, GError **error)
{
    for (guint i = 0; mapping != NULL && i < mapping->renames->len; i++) {
        const Rename *rename = &g_array_index(mapping->renames, Rename, i);
        if (rename_find_column(rename, (const char *const *)header->names) >= 0)
            continue;
        g_autofree char *names = g_strjoinv(", ", header->names);
        return fail(error, "%s: %s names the column \"%.60s\", but the header has only %.400s", file,
                    mapping->name, rename->column, names);
    }
    return TRUE;
}

static gboolean is_named_in(const Mapping *mapping, const Header *header, guint column)
{
    for (guint i = 0; mapping != NULL && i < mapping->renames->len; i++)
        if (rename_find_column(&g_array_index(mapping->renames, Rename, i),
                               (const char *const *)header->names) == (int)column)
            return TRUE;
    return FALSE;
}

gboolean columns_check_gpus(const Header *header, const Mapping *mapping, const char *file, GError **error)
{
    static const Field with_gpus[] = {FIELD_GPUS,          FIELD_GPU_FRACTION, FIELD_REQ_TRES,
                                      FIELD_ALLOC_TRES,    FIELD_REQ_GRES,     FIELD_ALLOC_GRES,
                                      FIELD_GRES_PER_NODE, FIELD_GRES_PER_JOB, FIELD_GRES_PER_SOCKET,
                                      FIELD_GRES_PER_TASK};
    for (gsize i = 0; i < G_N_ELEMENTS(with_gpus); i++)
        if (columns_have(header, with_gpus[i]))
            return TRUE;
    for (guint i = 0; i < header->count; i++) {
        const char *name = header->names[i];
        if (header->columns[i] == FIELD_UNKNOWN && !is_named_in(mapping, header, i) &&
            g_regex_match_simple("gpu|accelerator|(^|[^a-z])gres", name, G_REGEX_RAW | G_REGEX_CASELESS, 0))
            return fail(
                error,
                "%s: no column is known to give the jobs' GPUs, but \"%.60s\" may. If it counts them, give "
                "--columns 'gpus=%.60s'; to replay without it, give --columns 'ignore=%.60s'",
                file, name, name, name);
    }
    return TRUE;
}

void columns_report_ignored(const Header *header, GpusimTrace *trace, gboolean warns)
{
    g_autoptr(GString) unknown = g_string_new(NULL);
    for (guint i = 0; i < header->count; i++) {
        Field field = header->columns[i];
        if (is_read(header, i) || is_one_of(header->names[i], "|-"))
            continue;
        warn(trace->ignored_columns, "%.60s", header->names[i]);
        if (field == FIELD_UNKNOWN ||
            (field < FIRST_UNUSED_FIELD && field != FIELD_ALLOC_CPUS && field != FIELD_ALLOC_NODES))
            g_string_append_printf(unknown, "%s%.60s", unknown->len > 0 ? ", " : "", header->names[i]);
    }

    /* sacct and squeue have a hundred columns that do not matter, but a plain one may be a misspelling. */
    if (warns && unknown->len > 0 && !header->is_queue && !has_tres(header))
        warn_as(trace->warnings, GPUSIM_KIND_DETAIL, "Ignored these columns: %.300s.", unknown->str);
}
