#include "config/reading/files.h"

#include "base/collected.h"
#include "config/reading/cluster-yaml.h"
#include "config/reading/fitted-yaml.h"
#include "config/reading/json/json.h"
#include "config/reading/listings/listings.h"
#include "config/reading/maui/maui.h"
#include "config/reading/slurm-conf.h"
#include "model/release.h"

#include <glib/gstdio.h>
#include <gpusim/cluster.h>
#include <string.h>

enum {
    TELLING_LENGTH = 1 << 16,
    TITLE_LINES = 10,
};

typedef gboolean (*Reader)(Draft *draft, Lines *lines, GError **error);

/* What a command prints for --version: "slurm 25.11.7", or "slurm-wlm 22.05.8" on Debian. */
static gboolean read_version(Draft *draft, Lines *lines, GError **error)
{
    char *line = listing_next(lines, error);
    g_autofree char *place = listing_place(lines);
    return line != NULL &&
           draft_set(draft, draft->global, VERSION_KEY, g_strchomp(line + strcspn(line, "0123456789")),
                     (Origin){.place = place}, error);
}

/* The first pattern that the beginning of a file matches, without its comments and blank lines, tells its
 * kind. */
static const struct {
    const char *pattern;
    Reader read;
} kinds[] = {
    {SLURM_JSON_PATTERN, read_cluster_json},
    {"\\A(slurm[-a-z]*[ \\t]+)?\\d\\d\\.\\d\\d\\S*\\s*\\z", read_version},
    {"\\AUsage as of \\d+, and jobs since \\d+$", read_usage},
    {"\\A(LicenseName=|No licenses configured)", read_licenses},
    {"\\A(?!CLUSTER:)(---|%YAML|-\\s+topology:|\\{|[\"']?\\w+[\"']?\\s*:\\s)", read_cluster_yaml},
    {"^(Cluster|QOS|Parent) - ", read_sacctmgr_dump},
    {"\\A([^=\\n]*\\n)*(ReservationName=|No reservations in the system|Configuration data as of)",
     read_scontrol},
    {"\\b(CPUTot|TotalCPUs)=|^(BOOT_TIME|SLURM_VERSION) += |^\\w+ += \\(null\\)$", read_scontrol},
    {"^(\\w+CFG\\[|(SERVERHOST|RMPOLLINTERVAL|[A-Z]+(WEIGHT|POLICY|DEPTH))(\\[\\d\\])?[ \\t]+[-\\w])",
     read_maui_cfg},
    {"^[^\\s=]+[ \\t]+(\\S+[ \\t]+)*?(np|gpus)=\\d", read_torque_nodes},
};

/* The caller frees it. */
static char *statements_in(const char *text)
{
    GString *kept = g_string_new(NULL);
    while (*(text += strspn(text, " \t\r\n")) != '\0' && kept->len < TELLING_LENGTH) {
        gsize length = strcspn(text, "\r\n");
        if (!is_filler(text))
            g_string_append_c(g_string_append_len(kept, text, (gssize)MIN(length, TELLING_LENGTH)), '\n');
        text += length;
    }
    return g_string_free(kept, FALSE);
}

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

static gboolean has_table_header(const char *statements)
{
    g_auto(GStrv) lines = g_strsplit(statements, "\n", TITLE_LINES + 1);
    for (guint i = 0; i < TITLE_LINES && lines[i] != NULL; i++)
        if (is_table_header(lines[i]))
            return TRUE;
    return FALSE;
}

/* NULL for slurm.conf's syntax. */
static Reader reader_for(const char *path, const char *statements)
{
    if (matches(SLURM_YAML_PATTERN, statements) && !matches(SLURM_JSON_PATTERN, statements))
        return refuse_slurm_yaml;
    if (g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml"))
        return read_cluster_yaml;
    if (g_str_has_suffix(path, "maui.cfg"))
        return read_maui_cfg;
    gboolean begins_as_conf = matches("\\A(\\w+[+-]?[ \\t]*=|include\\s|\\z)", statements);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (matches(kinds[i].pattern, statements) &&
            (!begins_as_conf || kinds[i].read == read_scontrol || kinds[i].read == read_licenses))
            return kinds[i].read;
    gboolean is_conf =
        begins_as_conf || (!has_table_header(statements) && matches("^(Node|Partition)Name=", statements));
    return is_conf ? NULL : read_cluster_table;
}

/* In a folder, a command that had nothing to list may have left an empty file, or one that failed its
 * message. */
static gboolean read_file(Draft *draft, const char *path, gboolean is_listing, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, draft->files, error);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, (gsize)16 * TELLING_LENGTH, &length, error) : NULL;
    if (text == NULL)
        return FALSE;
    g_autofree char *statements = statements_in(text);
    g_autofree char *name = g_path_get_basename(path);
    if (is_listing && *statements == '\0' && strcmp(name, "maui.cfg") != 0)
        return TRUE;
    if (matches("\\As(acctmgr|share|control|info): ", statements))
        return fail(
            error,
            "%s: cannot read \"%.*s\", which is a command's complaint; export it again, or remove the file",
            lines_name(lines), (int)MIN(80, strcspn(statements, "\n")), statements);
    if (find_date_order(statements, strlen(statements)) != DATE_ORDER_UNKNOWN)
        draft->date_order = find_date_order(statements, strlen(statements));
    Reader read = reader_for(path, statements);
    if (read != NULL)
        return read(draft, lines, error);
    if (matches("\\A(SwitchName|BlockName|BlockSizes)[ \\t]*=", statements) &&
        !matches("^NodeName=", statements))
        return read_topology_conf(draft, path, lines, error);
    return (strcmp(name, "gres.conf") == 0 ? read_gres_conf : read_slurm_conf)(draft, path, lines, error);
}

/* Reads those of the names that the folder has. */
static gboolean read_named(Draft *draft, const char *folder, const char *names, GError **error)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !read_file(draft, path, TRUE, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* What gpusim collect found missing or doubtful holds for every replay of its folder. */
static gboolean read_caveats(Draft *draft, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "caveats.txt", NULL);
    g_autoptr(Lines) lines = holds(folder, "caveats.txt") ? lines_open(path, draft->files, error) : NULL;
    for (const char *line = NULL;
         lines != NULL && lines_number(lines) < 100 && (line = listing_next(lines, error)) != NULL;)
        warn_as(draft->warnings, GPUSIM_KIND_DOUBTFUL_INPUT, "%.500s", line);
    return *error == NULL;
}

static const char node_listings[] =
    "nodes.txt partitions.txt sinfo.txt nodes nodes.json partitions.json sinfo.json";
static const char topology_files[] = "topology.txt topology.conf topology.yaml";
static const char other_listings[] =
    "version.txt maui.cfg qos.txt assoc.txt sshare.txt reservations.txt events.txt "
    "past-reservations.txt hardware.txt licenses.txt usage.txt "
    "qos.json assoc.json sshare.json reservations.json";

static const char *main_files(const char *folder)
{
    return holds(folder, "slurm.conf")     ? "slurm.conf"
           : holds(folder, "cluster.yaml") ? "cluster.yaml"
                                           : "config.txt gres.conf";
}

static gboolean read_folder(Draft *draft, const char *folder, GError **error)
{
    guint entries = draft->entries->len;
    guint settings = draft->global->items->len;
    gint64 from = 0;
    draft->is_collected |= holds(folder, "caveats.txt");
    gint64 to = 0;
    if (!check_collected(folder, draft->files, &from, &to, error) || !read_caveats(draft, folder, error) ||
        !read_named(draft, folder, main_files(folder), error))
        return FALSE;
    if (g_hash_table_size(draft->nodes) == 0 && !read_named(draft, folder, node_listings, error))
        return FALSE;
    if (!read_named(draft, folder, topology_files, error) ||
        !read_named(draft, folder, other_listings, error))
        return FALSE;
    g_autoptr(GPtrArray) fitted = list_fitted_files(folder);
    return fitted->len > 0 || draft->entries->len > entries || draft->global->items->len > settings ||
           holds(folder, "caveats.txt") ||
           fail(error,
                "%s: the folder holds no slurm.conf, cluster.yaml or nodes.txt; name the cluster's file",
                folder);
}

gboolean read_cluster_path(Draft *draft, const char *path, GError **error)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? read_folder(draft, path, error)
                                                 : read_file(draft, path, FALSE, error);
}

gboolean read_fitted_file_in(Draft *draft, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = list_fitted_files(folder);
    if (paths->len > 1)
        return fail(error,
                    "%s and %s are both fitted files; remove one, or choose one with a further --cluster",
                    (const char *)paths->pdata[0], (const char *)paths->pdata[1]);
    const char *path = paths->len > 0 ? paths->pdata[0] : NULL;
    if (path == NULL || (draft->fitted != NULL && strcmp(draft->fitted->path, path) == 0))
        return TRUE; /* there is none, or it was the folder's main file */
    return read_file(draft, path, FALSE, error) &&
           (draft->fitted != NULL ||
            fail(error, "%s: expected a section fitted; rename the file, or run gpusim calibrate again",
                 path));
}

char **gpusim_cluster_list_files(const char *folder)
{
    gboolean lists_nodes = !holds(folder, "slurm.conf") && !holds(folder, "cluster.yaml");
    g_autofree char *all = g_strjoin(" ", topology_files, main_files(folder),
                                     lists_nodes ? node_listings : "", other_listings, NULL);
    g_auto(GStrv) names = g_strsplit(all, " ", -1);
    GPtrArray *paths = g_ptr_array_new();
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        GStatBuf file;
        if (g_stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, FALSE);
}
