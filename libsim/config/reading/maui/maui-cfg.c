/* The lines of maui.cfg: "KEY value" and "KEY[name] ATTRIBUTE=value ...". */
#include "config/reading/maui/maui.h"

#include "base/words.h"
#include "config/reading/listings/listings.h"
#include "model/trace.h"

enum {
    MOST_INCLUDES = 100,
    DEEPEST_INCLUDE = 16,
};

#define BLANKS " \t"

/* Keys and attributes that change no schedule. */
#define IRRELEVANT                                                                                      \
    "^(SERVER|ADMIN|LOG|SIM|STAT|RM|AM|BANK|CHECKPOINT|PLOT|MAIL|NOTIFICATION|TOOLSDIR|DISPLAY|CLIENT|" \
    "DEFER)|"                                                                                           \
    "^(RESDEPTH|DEPTH|ACCESS|ENABLEMULTIREQJOBS|NODEPOLLFREQUENCY|DEFAULTDOMAIN|JOBPURGETIME)$"

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Maui passes over a key that it does not know. Here that may be one that it does. */
static gboolean set(Draft *draft, Entry *entry, const char *key, const char *value, Origin origin,
                    GError **error)
{
    if (key_find(entry->scope == SCOPE_GLOBAL ? SCOPE_MAUI : entry->scope, key) != NULL || origin.strict)
        return draft_set(draft, entry, key, value, origin, error);
    if (matches(IRRELEVANT, key) || (matches("WEIGHT$", key) && strcmp(value, "0") == 0))
        return TRUE;
    g_autofree char *setting = g_strjoin("=", key, value, NULL);
    warn_about(draft->warnings, GPUSIM_KIND_NOT_MODELLED, setting, "%.60s in maui.cfg is not modelled.", key);
    return draft_count_unknown_key(draft, key, origin, error);
}

static gboolean set_alone(Draft *draft, Scope scope, const char *name, const char *key, const char *value,
                          Origin origin, GError **error)
{
    Entry *entry = draft_new_entry(draft, scope, name, origin);
    return set(draft, entry, key, value, origin, error) && draft_add(draft, entry, error);
}

/* In a class, MAXPROC[USER:ann] is for one user, and MAXPROC[USER] and MAXPROCPERUSER are for each. */
static gboolean read_attribute(Draft *draft, Scope scope, const char *name, const char *key,
                               const char *value, Origin origin, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(MAXJOB|MAXPROC|MAXNODE)(?:PERUSER|\\[USER(?::(.+))?\\])$",
                                               key, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 2 || !g_str_has_prefix(name, "class "))
        return set_alone(draft, scope, name, key, value, origin, error);
    g_autofree char *within =
        g_strdup_printf("%s user %s", name, g_strv_length(parts) > 3 ? parts[2] : "DEFAULT");
    return set_alone(draft, scope, within, parts[1], value, origin, error);
}

static gboolean read_attributes(Draft *draft, Scope scope, const char *name, const char *text, Origin origin,
                                GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, BLANKS, -1);
    for (char **word = words; *word != NULL; word++) {
        g_auto(GStrv) item = g_strsplit(*word, "=", 2);
        if (g_strv_length(item) == 1)
            return fail(error, "%s: cannot read \"%.60s\" (expected ATTRIBUTE=value, with no blanks in it)",
                        origin.place, *word);
        if (item[0] != NULL && !read_attribute(draft, scope, name, item[0], item[1], origin, error))
            return FALSE;
    }
    return TRUE;
}

gboolean read_maui_line(Draft *draft, const char *line, Origin origin, GError **error)
{
    g_autofree char *key = g_strndup(line, strcspn(line, "[=" BLANKS));
    const char *rest = line + strlen(key);
    g_autofree char *index = g_strndup(rest + (*rest == '['), *rest == '[' ? strcspn(rest + 1, "]") : 0);
    if (*rest == '[' && (rest = strchr(rest, ']')) == NULL)
        return fail(error, "%s: %.60s has no closing bracket", origin.place, line);
    rest += *rest == ']';
    rest += strspn(rest, "=" BLANKS);

    int kind = word_index("USERCFG|GROUPCFG|ACCOUNTCFG|CLASSCFG|SRCFG", '|', key);
    if (kind < 0)
        return set(draft, draft->global, key, rest, origin, error);
    if (*index == '\0')
        return fail(error, "%s: %s needs a name, as in %s[DEFAULT]", origin.place, key, key);
    if (kind == CREDENTIAL_KINDS)
        return read_attributes(draft, SCOPE_STANDING, index, rest, origin, error);
    g_autofree char *name =
        g_strjoin(" ", credential_kinds[kind], same_word(index, "DEFAULT") ? "DEFAULT" : index, NULL);
    return read_attributes(draft, SCOPE_CREDENTIAL, name, rest, origin, error);
}

gboolean is_maui_line(const char *line)
{
    g_autofree char *key = g_strndup(line, strcspn(line, "[" BLANKS));
    return matches("^\\w+CFG\\[", line) || (key_find(SCOPE_MAUI, key) != NULL && strchr(line, '=') == NULL);
}

typedef struct {
    Draft *draft;
    int depth, includes;
    GError **error;
} MauiReader;

static gboolean read_lines(MauiReader *reader, Lines *lines);

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE levels */
static gboolean read_include(MauiReader *reader, const Lines *including, const char *name, const char *place)
{
    g_autofree char *folder = g_path_get_dirname(lines_name(including));
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(reader->error, "%s: the included file %s was not found; copy it there or remove the line",
                    place, path);
    if (reader->depth == DEEPEST_INCLUDE || ++reader->includes > MOST_INCLUDES)
        return fail(reader->error,
                    "%s: #INCLUDE nests more than %d deep or %d times; does a file include itself?", place,
                    DEEPEST_INCLUDE, MOST_INCLUDES);
    g_autoptr(Lines) lines = lines_open(path, reader->draft->files, reader->error);
    reader->depth++;
    gboolean ok = lines != NULL && read_lines(reader, lines);
    reader->depth--;
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE levels */
static gboolean read_lines(MauiReader *reader, Lines *lines)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (char *line = NULL;
         *reader->error == NULL && (line = draft_next_line(reader->draft, lines, reader->error)) != NULL;) {
        g_autofree char *place = listing_place(lines);
        if (g_str_has_prefix(g_strstrip(line), "#INCLUDE ")) {
            read_include(reader, lines, g_strchug(line + strlen("#INCLUDE")), place);
            continue;
        }
        g_string_append(joined, g_strstrip(g_strdelimit(line, "#", '\0')));
        if (g_str_has_suffix(joined->str, "\\")) {
            joined->str[joined->len - 1] = ' ';
        } else if (joined->len > 0) {
            read_maui_line(reader->draft, joined->str, (Origin){.place = place}, reader->error);
            g_string_truncate(joined, 0);
        }
    }
    return *reader->error == NULL &&
           (joined->len == 0 ||
            read_maui_line(reader->draft, joined->str, (Origin){.place = lines_name(lines)}, reader->error));
}

gboolean read_maui_cfg(Draft *draft, Lines *lines, GError **error)
{
    /* Stating a default marks the cluster as Maui's, even if the file sets nothing. */
    return (entry_get(draft->global, "BACKFILLPOLICY") != NULL ||
            draft_set(draft, draft->global, "BACKFILLPOLICY", "FIRSTFIT", draft->global->origin, error)) &&
           read_lines(&(MauiReader){.draft = draft, .error = error}, lines);
}

gboolean draft_uses_maui(const Draft *draft)
{
    for (guint i = 0; i < draft->global->items->len; i++)
        if (g_array_index(draft->global->items, Item, i).key->scopes & SCOPE_MAUI)
            return TRUE;
    return draft->credentials->len > 0 || draft->standing->len > 0;
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

gboolean add_maui_classes(Draft *draft, GError **error)
{
    const GpusimTrace *trace = draft->trace;
    if (trace == NULL || draft->partitions->len > 0 || !draft_uses_maui(draft))
        return TRUE;
    g_autoptr(GHashTable) queues = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < trace->requests->len; i++) {
        const char *name = trace_text(trace, ((const Request *)trace->requests->pdata[i])->partitions);
        if (*name != '\0' && strchr(name, ',') == NULL)
            g_hash_table_add(queues, (gpointer)name);
    }
    guint count = 0;
    g_autofree gpointer *names = g_hash_table_get_keys_as_array(queues, &count);
    qsort(names, count, sizeof *names, compare_texts);
    for (guint i = 0; i < count; i++) {
        Entry *entry =
            draft_new_entry(draft, SCOPE_PARTITION, names[i], (Origin){.place = "the trace's queues"});
        if (!draft_set(draft, entry, "Nodes", "ALL", entry->origin, error) || !draft_add(draft, entry, error))
            return FALSE;
    }
    return TRUE;
}
