/* Laying other files and further lines over the configuration of a cluster. */
#include "config/load.h"

#include "config/reading/fitted-yaml.h"
#include "config/reading/listings/listings.h"

#include <glib/gstdio.h>
#include <gpusim/maintenance.h>
#include <string.h>

static void add_copies(GPtrArray *array, const char *const *strings)
{
    for (; *strings != NULL; strings++)
        g_ptr_array_add(array, g_strdup(*strings));
}

static gboolean can_be_read_again(const char *const *paths, GError **error)
{
    GStatBuf file;
    for (; *paths != NULL; paths++)
        if (strcmp(*paths, "-") == 0 || (g_stat(*paths, &file) == 0 && S_ISFIFO(file.st_mode)))
            return fail(
                error,
                "--cluster %s is a pipe, but it is read once for each scenario; save it to a file first",
                *paths);
    return TRUE;
}

static gboolean has_same_name(gconstpointer a, gconstpointer b)
{
    g_autofree char *first = g_path_get_basename(a);
    g_autofree char *second = g_path_get_basename(b);
    return strcmp(first, second) == 0 || (strstr(first, "maui") != NULL && strstr(second, "maui") != NULL);
}

static gboolean is_topology(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return strstr(name, "topology") != NULL && strstr(name, "slurm") == NULL &&
           !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static gboolean is_listing(const char *path)
{
    return is_topology(path) || g_str_has_suffix(path, ".txt") || has_same_name(path, "gres.conf") ||
           has_same_name(path, "maui.cfg") || is_speed_table_file(path);
}

/* A slurm.conf says all that these do. Left in, they would undo what it changes or takes away. */
static void drop_running_configuration(GPtrArray *paths)
{
    static const char *const names[] = {"config.txt", "nodes.txt", "partitions.txt", "sinfo.txt"};
    guint place = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ptr_array_find_with_equal_func(paths, names[i], has_same_name, &place))
            g_ptr_array_remove_index(paths, place);
}

static gboolean lists_nodes(const char *yaml_path)
{
    g_autofree char *text = NULL;
    return !g_file_test(yaml_path, G_FILE_TEST_IS_REGULAR) ||
           !g_file_get_contents(yaml_path, &text, NULL, NULL) ||
           g_regex_match_simple("^(\uFEFF)?([\"']?nodes[\"']?\\s*:|\\s*nodes:\\s*$|\\{)", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

/* A file stands in for the one of its name, or else for the main one, so that a new slurm.conf keeps the
 * site's QOS and accounts. A folder stands in for everything, and a YAML file for a whole folder,
 * unless it has no nodes: then it is laid over the baseline. */
static GPtrArray *paths_with(const char *const *usual, const char *const *others)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (others[0] == NULL || others[1] != NULL || g_file_test(others[0], G_FILE_TEST_IS_DIR)) {
        add_copies(paths, others[0] != NULL ? others : usual);
        return paths;
    }
    gboolean is_yaml = g_str_has_suffix(others[0], ".yaml") || g_str_has_suffix(others[0], ".yml") ||
                       is_fitted_file(others[0]);
    if (is_topology(others[0]) || (is_yaml && !lists_nodes(others[0]))) {
        add_copies(paths, usual);
        add_copies(paths, others);
        return paths;
    }
    for (; *usual != NULL; usual++) {
        gboolean expands = !is_yaml && g_file_test(*usual, G_FILE_TEST_IS_DIR);
        g_auto(GStrv) files = expands ? gpusim_cluster_list_files(*usual) : NULL;
        add_copies(paths, expands ? (const char *const *)files : (const char *[]){*usual, NULL});
    }
    guint place = 0;
    if (!g_ptr_array_find_with_equal_func(paths, others[0], has_same_name, &place))
        for (place = 0; place < paths->len && (is_listing(others[0]) || is_listing(paths->pdata[place]));)
            place++;
    if (place < paths->len) {
        g_ptr_array_remove_index(paths, place);
    } else if (!is_listing(others[0])) {
        drop_running_configuration(paths);
        place = 0;
    }
    g_ptr_array_insert(paths, (gint)place, g_strdup(others[0]));
    return paths;
}

static gboolean bring_fitted_file(const char *const *paths)
{
    for (; *paths != NULL; paths++) {
        g_autoptr(GPtrArray) inside = list_fitted_files(*paths);
        if (inside->len > 0 || is_fitted_file(*paths))
            return TRUE;
    }
    return FALSE;
}

/* The base's fitted file stays, whatever else is replaced, unless `others` bring their own. */
static ClusterSource *source_with(const ClusterSource *base, const char *const *others)
{
    const char *fitted = base->fitted != NULL ? base->fitted->path : NULL;
    gboolean stands_alone = fitted != NULL && !lists_nodes(fitted);
    g_autoptr(GPtrArray) usual = g_ptr_array_new();
    for (guint i = 0; i < base->paths->len; i++)
        if (!stands_alone || g_strcmp0(base->paths->pdata[i], fitted) != 0)
            g_ptr_array_add(usual, base->paths->pdata[i]);
    g_autoptr(GPtrArray) files = paths_with((const char *const *)usual->pdata, others);
    if (stands_alone && !bring_fitted_file(others))
        g_ptr_array_add(files, g_strdup(fitted));
    g_ptr_array_add(files, NULL);
    ClusterSource *source = cluster_source_new((const char *const *)files->pdata);
    cluster_source_fit_like(source, base);
    return source;
}

static const char *const *paths_of(const GpusimCluster *cluster)
{
    return (const char *const *)cluster->source->paths->pdata;
}

GpusimCluster *gpusim_cluster_overlay(const GpusimCluster *base, const char *const *paths,
                                      const char *const *lines, const char *option, const GpusimTrace *trace,
                                      GError **error)
{
    if (!can_be_read_again(paths_of(base), error))
        return NULL;
    ClusterSource *source = source_with(base->source, paths != NULL ? paths : (const char *[]){NULL});
    source->base = base;
    source->stop_start = base->source->stop_start;
    line_list_add_all(&source->changes, &base->source->changes);
    line_list_add_given(&source->changes, lines, option);
    return cluster_load(source, trace, error);
}

GpusimCluster *gpusim_cluster_date_stops(const GpusimCluster *cluster, gint64 start, const GpusimTrace *trace,
                                         GError **error)
{
    if (!can_be_read_again(paths_of(cluster), error))
        return NULL;
    ClusterSource *source = cluster_source_new(paths_of(cluster));
    cluster_source_fit_like(source, cluster->source);
    source->base = cluster->baseline;
    line_list_add_all(&source->changes, &cluster->source->changes);
    source->stop_start = start;
    return cluster_load(source, trace, error);
}

GpusimCluster *cluster_without_lines(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    if (!can_be_read_again(paths_of(cluster), NULL))
        return NULL;
    ClusterSource *source = cluster_source_new(paths_of(cluster));
    cluster_source_fit_like(source, cluster->source);
    return cluster_load(source, trace, NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each baseline */
static GpusimCluster *load_with_model(const GpusimCluster *cluster, const Fitted *model,
                                      const GpusimTrace *trace, GError **error)
{
    g_autoptr(GpusimCluster) base = NULL;
    if (!can_be_read_again(paths_of(cluster), error) ||
        (cluster->baseline != NULL &&
         (base = load_with_model(cluster->baseline, model, trace, error)) == NULL))
        return NULL;
    ClusterSource *source = cluster_source_new(paths_of(cluster));
    source->base = base;
    source->fitted = fitted_copy(model);
    source->stop_start = cluster->source->stop_start;
    source->is_refitted = TRUE;
    source->skips_fitted_file = cluster->source->skips_fitted_file;
    line_list_add_all(&source->changes, &cluster->source->changes);
    return cluster_load(source, trace, error);
}

GpusimCluster *cluster_refit(const GpusimCluster *site, const char *const *lines, const GpusimTrace *trace,
                             GError **error)
{
    g_autoptr(Fitted) model = fitted_new(NULL);
    line_list_add_given(&model->best, lines, "fitted");
    return load_with_model(site, model, trace, error);
}

guint cluster_count_alternatives(const GpusimCluster *cluster)
{
    const Fitted *fitted = cluster_baseline(cluster)->source->fitted;
    return fitted != NULL && fitted_equal(fitted, cluster->source->fitted)
               ? cluster->source->fitted->alternatives->len
               : 0;
}

GpusimCluster *cluster_load_alternative(const GpusimCluster *cluster, guint index, const GpusimTrace *trace,
                                        GError **error)
{
    const Fitted *fitted = cluster->source->fitted;
    g_autoptr(Fitted) model = fitted_new(NULL);
    line_list_add_all(&model->best, &fitted->best);
    line_list_add_all(&model->best, &g_array_index(fitted->alternatives, LineList, index));
    return load_with_model(cluster, model, trace, error);
}
