#include "traces/formats/columns.h"

#include "base/words.h"

enum {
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

    guint known = 0;
    for (guint i = 0; i < header->count; i++) {
        if (header->columns[i] == FIELD_UNKNOWN && !is_mapped[i]) {
            Meaning meaning = meaning_with_unit(header->names[i]);
            header->columns[i] = meaning.field;
            if (!family_is_mapped(header, mapped, meaning.field))
                add_source(header, i, meaning);
        }
        known += header->columns[i] != FIELD_UNKNOWN;
    }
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
    if (warns && unknown->len > 0 && !header->is_queue && !columns_have(header, FIELD_REQ_TRES) &&
        !columns_have(header, FIELD_ALLOC_TRES))
        warn(trace->warnings, "Ignored these columns: %.300s.", unknown->str);
}
