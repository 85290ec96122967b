#include "config/reading/slurm-conf.h"

#include "base/words.h"
#include "config/reading/cluster-yaml.h"
#include "config/reading/commands/commands.h"
#include "config/reading/maui/maui.h"
#include "whatif/what-if.h"

enum {
    DEEPEST_INCLUDE = 16,
    MOST_INCLUDES = 10000
};

#define BLANKS " \t"

/* What separates lines, except in quotes, after a backslash and in SRCFG's RESOURCES=PROCS:2;MEM:512. */
#define LINE_ENDS \
    "(?:\"[^\"\\n]*+\"|'[^'\\n]*+'|\\\\\\r?\\n)(*SKIP)(*FAIL)|\\n|&&|;(?!(?:MEM|PROCS|SWAP|DISK):)"

typedef struct {
    Draft *draft;
    gboolean is_gres;
    int depth, includes;
} ConfReader;

/* Cuts the next Key=Value from the line. */
static gboolean scan_item(char **at, char **key, char **value, Origin origin, GError **error)
{
    *key = *at;
    char *key_end = *key + strcspn(*key, "=" BLANKS);
    char *equals = key_end + strspn(key_end, BLANKS);
    if (*equals != '=' || key_end == *key)
        return fail(
            error,
            "%s: cannot read \"%.60s\" (expected Key=Value, with quotes round a value that has blanks)",
            origin.place, *key);
    *key_end = '\0';

    *value = equals + 1 + strspn(equals + 1, BLANKS);
    char *end = *value + strcspn(*value, BLANKS);
    if (**value == '"' && (end = strchr(++*value, '"')) == NULL)
        return fail(error, "%s: the value of %s has no closing quote", origin.place, *key);
    if (*end == '\0' && end == *value && origin.strict)
        return fail(error, "%s: %s has no value", origin.place, *key);
    *at = end + (*end != '\0');
    *at += strspn(*at, BLANKS);
    *end = '\0';
    return TRUE;
}

static Scope scope_opened_by(const char *key)
{
    static const Scope scopes[] = {SCOPE_GLOBAL,      SCOPE_NODE,     SCOPE_PARTITION,   SCOPE_NODE_SET,
                                   SCOPE_DOWN_NODES,  SCOPE_QOS,      SCOPE_RESERVATION, SCOPE_ASSOCIATION,
                                   SCOPE_ASSOCIATION, SCOPE_TOPOLOGY, SCOPE_SWITCH,      SCOPE_BLOCK,
                                   SCOPE_BLOCK};
    return scopes[1 + word_index(LINE_OPENERS, '|', key)];
}

static gboolean read_line(const ConfReader *reader, char *line, Origin origin, GError **error)
{
    Draft *draft = reader->draft;
    if (!reader->is_gres && is_what_if(line)) {
        draft_new_entry(draft, SCOPE_WHAT_IF, line, origin);
        return TRUE;
    }
    Entry *entry = reader->is_gres ? draft_new_entry(draft, SCOPE_GRES, NULL, origin) : draft->global;
    for (char *at = line, *key = NULL, *value = NULL; *at != '\0';) {
        if (!scan_item(&at, &key, &value, origin, error))
            return FALSE;
        if (key == line && !reader->is_gres && scope_opened_by(key) != SCOPE_GLOBAL) {
            entry = draft_new_entry(draft, scope_opened_by(key), value, origin);
            if (entry->scope != SCOPE_ASSOCIATION)
                continue;
        }
        if (!origin.strict && key == line && key_is_irrelevant(entry->scope, key) && !reader->is_gres)
            return TRUE; /* its value may be a command with blanks, or have items of its own */
        if (!draft_set(draft, entry, key, value, origin, error))
            return FALSE;
    }
    return draft_add(draft, entry, error);
}

/* A # before every line is root's prompt. Before only some, it begins a comment. */
static gboolean is_all_prompted(char **lines)
{
    for (; *lines != NULL; lines++)
        if (strchr("#", (*lines)[strspn(*lines, BLANKS "\r")]) == NULL)
            return FALSE;
    return TRUE;
}

gboolean read_conf_lines(Draft *draft, const char *text, Origin origin, GError **error)
{
    ConfReader reader = {.draft = draft};
    g_auto(GStrv) lines = g_regex_split_simple(LINE_ENDS, text, G_REGEX_RAW, 0);
    gboolean has_comments = !is_all_prompted(lines);
    gboolean ok = TRUE;
    for (char **each = lines; ok && *each != NULL; each++) {
        char *line = g_strstrip(with_plain_blanks(*each));
        if (*line == '#' && has_comments)
            continue;
        if (is_admin_command(line))
            ok = read_admin_command(draft, line, origin, error);
        else if (is_maui_line(line))
            ok = read_maui_line(draft, line, origin, error);
        else
            ok = read_line(&reader, line, origin, error);
    }
    return ok;
}

/* Appends a line without its comment and escapes. Returns whether it goes on in the next. */
static gboolean append_physical_line(GString *joined, const char *line)
{
    for (const char *at = line; *at != '\0' && *at != '#'; at++) {
        if (*at == '\\') {
            char after = at[1 + strspn(at + 1, BLANKS)];
            if (after == '\0' || (after == '#' && at[1] != '#'))
                return TRUE;
            at++;
        }
        g_string_append_c(joined, *at);
    }
    return FALSE;
}

static gboolean read_file(ConfReader *reader, const char *path, Lines *lines, GError **error);

/* An absolute path that is not on this machine is looked for beside the including file. */
static char *locate_include(const Draft *draft, const char *including, const char *pattern)
{
    const Item *cluster = entry_get(draft->global, "ClusterName");
    g_autofree char *cluster_name = g_ascii_strdown(cluster != NULL ? cluster->value : "", -1);
    g_auto(GStrv) pieces = g_strsplit(pattern, "%c", -1);
    g_autofree char *name = g_strjoinv(cluster_name, pieces);
    g_autofree char *folder = g_path_get_dirname(including);
    if (!g_path_is_absolute(name))
        return g_build_filename(folder, name, NULL);

    for (const char *tail = name; !g_file_test(name, G_FILE_TEST_EXISTS) && tail != NULL;
         tail = strchr(tail + 1, '/')) {
        g_autofree char *beside = g_build_filename(folder, tail, NULL);
        if (g_file_test(beside, G_FILE_TEST_IS_REGULAR)) {
            warn_as(draft->warnings, GPUSIM_KIND_DETAIL,
                    "Read %s in place of %s, which is not on this machine.", beside, name);
            return g_steal_pointer(&beside);
        }
    }
    return g_steal_pointer(&name);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE levels */
static gboolean read_include(ConfReader *reader, const char *including, const char *pattern, Origin origin,
                             GError **error)
{
    g_autofree char *path = locate_include(reader->draft, including, pattern);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s: the included file %s was not found; copy it there or remove the line",
                    origin.place, path);
    if (reader->depth == DEEPEST_INCLUDE || ++reader->includes > MOST_INCLUDES)
        return fail(error, "%s: Include nests more than %d deep or %d times; does a file include itself?",
                    origin.place, DEEPEST_INCLUDE, MOST_INCLUDES);
    g_autoptr(Lines) lines = lines_open(path, reader->draft->files, error);
    reader->depth++;
    gboolean ok = lines != NULL && read_file(reader, path, lines, error);
    reader->depth--;
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE levels */
static gboolean read_file(ConfReader *reader, const char *path, Lines *lines, GError **error)
{
    g_autoptr(GError) read_error = NULL;
    g_autoptr(GString) joined = g_string_new(NULL);
    for (const char *line = NULL;
         read_error == NULL && (line = draft_next_line(reader->draft, lines, &read_error)) != NULL;) {
        g_autofree char *place =
            g_strdup_printf("%s:%" G_GUINT64_FORMAT, lines_name(lines), lines_number(lines));
        g_string_truncate(joined, 0);
        while (line != NULL && append_physical_line(joined, line))
            line = draft_next_line(reader->draft, lines, &read_error);
        if (read_error != NULL)
            break;

        char *text = g_strstrip(with_plain_blanks(joined->str));
        Origin origin = {.place = place};
        if (starts_with_word(text, "include") && g_ascii_isspace(text[strlen("include")]))
            read_include(reader, path, g_strchug(text + strlen("include")), origin, &read_error);
        else if (*text != '\0')
            read_line(reader, text, origin, &read_error);
    }
    if (read_error == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&read_error));
    return FALSE;
}

gboolean read_gres_conf(Draft *draft, const char *path, Lines *lines, GError **error)
{
    ConfReader reader = {.draft = draft, .is_gres = TRUE};
    g_ptr_array_set_size(draft->gres, 0);
    return read_file(&reader, path, lines, error);
}

gboolean read_topology_conf(Draft *draft, const char *path, Lines *lines, GError **error)
{
    draft_forget_topology(draft);
    return read_file(&(ConfReader){.draft = draft}, path, lines, error);
}

/* Slurm reads topology.conf only where there is no topology.yaml. */
static gboolean read_topology_in(Draft *draft, const char *folder, GError **error)
{
    g_autofree char *yaml = g_build_filename(folder, "topology.yaml", NULL);
    g_autofree char *conf = g_build_filename(folder, "topology.conf", NULL);
    const char *path = g_file_test(yaml, G_FILE_TEST_EXISTS) ? yaml : conf;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autoptr(Lines) lines = lines_open(path, draft->files, error);
    return lines != NULL && (path == yaml ? read_cluster_yaml(draft, lines, error)
                                          : read_topology_conf(draft, path, lines, error));
}

gboolean read_slurm_conf(Draft *draft, const char *path, Lines *lines, GError **error)
{
    ConfReader reader = {.draft = draft};
    draft->from_slurm_conf = TRUE;
    if (!read_file(&reader, path, lines, error))
        return FALSE;

    g_autofree char *folder = g_path_get_dirname(path);
    if (!read_topology_in(draft, folder, error))
        return FALSE;
    g_autofree char *gres_path = g_build_filename(folder, "gres.conf", NULL);
    if (draft->gres->len > 0 || !g_file_test(gres_path, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autoptr(Lines) gres = lines_open(gres_path, draft->files, error);
    return gres != NULL && read_gres_conf(draft, gres_path, gres, error);
}
