/* From files and changes to a cluster. */
#include "base/lines.h"
#include "base/words.h"
#include "config/build.h"
#include "config/cluster-yaml.h"
#include "config/draft-associations.h"
#include "config/infer.h"
#include "config/listings.h"
#include "config/slurm-conf.h"

enum {
    TELLING_LENGTH = 1 << 20
};

/* The first line that is neither blank nor a comment. The caller frees it. */
static char *first_statement(const char *text)
{
    for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\r\n");
    return g_strndup(text, strcspn(text, "\r\n"));
}

/* Whether it begins with "key: ..." rather than "Key=...". */
static gboolean looks_like_yaml(const char *name, const char *first)
{
    return g_str_has_suffix(name, ".yaml") || g_str_has_suffix(name, ".yml") ||
           g_regex_match_simple("^(---|%YAML|\\{|[\"']?\\w+[\"']?\\s*:(\\s|$))", first, G_REGEX_RAW, 0);
}

/* What the file is, if it is of a kind that is not read. */
static const char *foreign_format(const char *first, const char *text)
{
    if (g_str_has_prefix(first, "Configuration data as of") ||
        (g_str_has_prefix(first, "NodeName=") && strstr(text, " CPUAlloc=") != NULL) ||
        (g_str_has_prefix(first, "PartitionName=") && strstr(text, " TotalCPUs=") != NULL))
        return "the output of scontrol show";
    return g_regex_match_simple("^[^\\s=]+\\s+np=\\d", first, G_REGEX_RAW, 0) ? "a Torque nodes file" : NULL;
}

static gboolean read_file(Draft *draft, const char *path, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, TELLING_LENGTH, &length, error) : NULL;
    if (text == NULL)
        return FALSE;
    ListingReader read = listing_reader_for(text);
    if (read != NULL)
        return read(draft, lines, error);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *first = first_statement(text);
    const char *foreign = foreign_format(first, text);
    if (foreign != NULL)
        return fail(error, "%s: %s is not read; give a slurm.conf or a YAML file", lines_name(lines),
                    foreign);
    if (!looks_like_yaml(name, first))
        return (strcmp(name, "gres.conf") == 0 ? read_gres_conf : read_slurm_conf)(draft, path, lines, error);
    return read_cluster_yaml(draft, lines, error);
}

/* A command that had nothing to list may have left an empty file. */
static gboolean read_listing(Draft *draft, const char *path, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    gsize length = 0;
    const char *text = lines != NULL ? lines_peek(lines, TELLING_LENGTH, &length, error) : NULL;
    if (text == NULL)
        return FALSE;
    ListingReader read = listing_reader_for(text);
    g_autofree char *first = first_statement(text);
    if (read != NULL)
        return read(draft, lines, error);
    return *first == '\0' ||
           fail(error,
                "%s: cannot read \"%.60s\" (expected the output of sacctmgr -P, sshare -P or scontrol show "
                "reservation); export it again, or remove the file",
                path, first);
}

static gboolean read_folder(Draft *draft, const char *folder, GError **error)
{
    static const char *const others[] = {"qos.txt", "assoc.txt", "sshare.txt", "reservations.txt",
                                         "events.txt"};
    g_autofree char *conf = g_build_filename(folder, "slurm.conf", NULL);
    g_autofree char *yaml = g_build_filename(folder, "cluster.yaml", NULL);
    const char *first = g_file_test(conf, G_FILE_TEST_EXISTS) ? conf : yaml;
    if (!g_file_test(first, G_FILE_TEST_EXISTS))
        return fail(error, "%s: the folder holds no slurm.conf or cluster.yaml; name the cluster's file",
                    folder);
    gboolean ok = read_file(draft, first, error);
    for (gsize i = 0; ok && i < G_N_ELEMENTS(others); i++) {
        g_autofree char *path = g_build_filename(folder, others[i], NULL);
        ok = !g_file_test(path, G_FILE_TEST_EXISTS) || read_listing(draft, path, error);
    }
    return ok;
}

static gboolean defines_nodes(const char *const *changes)
{
    for (; changes != NULL && *changes != NULL; changes++)
        if (g_regex_match_simple("(^|;)\\s*NodeName\\s*=\\s*(?!DEFAULT\\b)", *changes,
                                 G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return TRUE;
    return FALSE;
}

static gboolean read_all(GpusimCluster *cluster, Draft *draft, const char *const *paths,
                         const char *const *changes, const GpusimTrace *trace, GError **error)
{
    draft->trace = trace;
    for (const char *const *path = paths; path != NULL && *path != NULL; path++)
        if (!(g_file_test(*path, G_FILE_TEST_IS_DIR) ? read_folder : read_file)(draft, *path, error))
            return FALSE;
    gboolean infers = g_hash_table_size(draft->nodes) == 0 && draft->partitions->len == 0 &&
                      !draft->from_slurm_conf && !defines_nodes(changes) && trace != NULL;
    cluster->inferred = infers || draft->inferred;
    if ((infers && !infer_cluster(draft, trace, error)) || !draft_merge_shares(draft, error))
        return FALSE;
    for (; changes != NULL && *changes != NULL; changes++) {
        g_autofree char *place = g_strdup_printf("--set '%.80s'", *changes);
        if (!read_conf_lines(draft, *changes, (Origin){place, .strict = TRUE, .change = TRUE}, error))
            return FALSE;
    }
    if (g_hash_table_size(draft->nodes) == 0)
        return fail(error, "%s: no nodes are defined; add a line such as NodeName=g[1-4] CPUs=32 Gres=gpu:4",
                    paths != NULL && *paths != NULL ? *paths : "the cluster");
    return TRUE;
}

GpusimCluster *gpusim_cluster_load(const char *const *paths, const char *const *changes,
                                   const GpusimTrace *trace, GError **error)
{
    g_autoptr(GpusimCluster) cluster = cluster_new();
    g_autoptr(Draft) draft = draft_new(cluster->warnings);
    GError *cause = NULL;
    if (!read_all(cluster, draft, paths, changes, trace, &cause) || !build_nodes(cluster, draft, &cause) ||
        !build_gpus(cluster, draft, &cause) || !build_selection(cluster, draft, &cause) ||
        !build_rules(cluster, draft, &cause) || !build_qos(cluster, draft, &cause) ||
        !build_associations(cluster, draft, &cause) || !build_partitions(cluster, draft, &cause) ||
        !build_reservations(cluster, draft, &cause) || !build_outages(cluster, draft, &cause)) {
        g_propagate_error(error, cause);
        return NULL;
    }
    warn_of_idle_rules(cluster);
    warn_of_unused_names(cluster, draft);
    draft_warn_of_ignored(draft);
    return g_steal_pointer(&cluster);
}
