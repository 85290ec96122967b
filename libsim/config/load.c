#include "config/load.h"

#include "config/building/build.h"
#include "config/draft/associations.h"
#include "config/fitted.h"
#include "config/inferring/infer.h"
#include "config/reading/files.h"
#include "config/reading/inventory.h"
#include "config/reading/maui/maui.h"
#include "config/reading/slurm-conf.h"
#include "config/writing/disguise.h"
#include "model/trace.h"

/* A change of an inferred cluster adds to it, whatever its lines define. */
static gboolean should_infer(const GpusimCluster *cluster, const Draft *draft, const GpusimTrace *trace)
{
    if (trace == NULL || g_hash_table_size(draft->nodes) > 0 || draft->partitions->len > 0 ||
        (draft->from_slurm_conf && !draft->is_collected))
        return FALSE;
    return (cluster->baseline != NULL && cluster->baseline->inferred) ||
           !lines_are_whole_cluster(line_list_get(&cluster->source->changes), trace);
}

/* What the files alone say of hardware, rules and accounts. NULL if they make no cluster without the changes.
 */
static GpusimCluster *build_unchanged(Draft *draft)
{
    g_autoptr(GpusimCluster) cluster = cluster_new();
    g_autoptr(GError) cause = NULL;
    gint64 hosts = draft->hosts;
    gboolean is_whole = g_hash_table_size(draft->nodes) > 0 && build_nodes(cluster, draft, &cause) &&
                        build_gpus(cluster, draft, &cause) && build_rules(cluster, draft, &cause) &&
                        build_qos(cluster, draft, &cause) && build_associations(cluster, draft, &cause) &&
                        build_partitions(cluster, draft, &cause) && read_power_rules(cluster, draft, &cause);
    draft->hosts = hosts;
    return is_whole ? g_steal_pointer(&cluster) : NULL;
}

/* A fitted file that is named goes before that of a folder. */
static gboolean read_files(ClusterSource *source, Draft *draft, GError **error)
{
    const char *const *paths = (const char *const *)source->paths->pdata;
    for (const char *const *path = paths; *path != NULL; path++)
        if (!read_cluster_path(draft, *path, error))
            return FALSE;
    gboolean is_named = draft->fitted != NULL && g_strv_contains(paths, draft->fitted->path);
    for (const char *const *path = paths; *path != NULL; path++)
        if (!is_named && !source->skips_fitted_file && !read_fitted_file_in(draft, *path, error))
            return FALSE;
    if (!source->is_refitted)
        source->fitted = g_steal_pointer(&draft->fitted);
    return inventory_merge(draft, error);
}

static gboolean read_all(GpusimCluster *cluster, Draft *draft, const GpusimTrace *trace, GError **error)
{
    const char *const *paths = (const char *const *)cluster->source->paths->pdata;
    const char *const *changes = line_list_get(&cluster->source->changes);
    draft->trace = trace;
    draft->files = cluster->source->files;
    draft->is_scenario = cluster->baseline != NULL;
    if (!read_files(cluster->source, draft, error))
        return FALSE;
    gboolean is_fitted = fitted_lines_are_cluster(cluster, draft);
    gboolean infers = !is_fitted && should_infer(cluster, draft, trace);
    cluster->inferred = infers || is_fitted || draft->inferred;
    if (!(infers ? infer_cluster(draft, trace, error) : restore_removed_nodes(draft, error)) ||
        !draft_merge_shares(draft, error) || !add_maui_classes(draft, error) ||
        !apply_fitted_lines(cluster, draft, error))
        return FALSE;
    if (*changes != NULL)
        cluster->unchanged = build_unchanged(draft);
    guint baseline_lines = g_strv_length((char **)line_list_get(&cluster_baseline(cluster)->source->changes));
    for (guint i = 0; changes[i] != NULL; i++) {
        Origin origin = {cluster->source->changes.places->pdata[i], .strict = TRUE, .change = TRUE,
                         .tried = i >= baseline_lines};
        if (!read_conf_lines(draft, changes[i], origin, error))
            return FALSE;
    }
    if (g_hash_table_size(draft->nodes) == 0)
        return fail(
            error,
            "%s: no nodes are defined; add the output of scontrol show node as another --cluster, or a "
            "line such as NodeName=g[1-4] CPUs=32 Gres=gpu:4",
            *paths != NULL ? *paths : "the cluster");
    cluster->inferred |= infer_from_totals(draft);
    return inventory_check(draft, error) && add_maui_classes(draft, error);
}

static gboolean find_release(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    const Item *version = entry_get(draft->global, VERSION_KEY);
    if (version == NULL) {
        cluster->release = cluster->baseline != NULL ? cluster->baseline->release : RELEASE_UNKNOWN;
        return TRUE;
    }
    cluster->release = release_of_version(version->value);
    if (cluster->release == RELEASE_UNKNOWN)
        return fail(error, "%s: " VERSION_KEY ": cannot read \"%.60s\" (expected a version such as 25.05.3)",
                    version->origin.place, version->value);
    if (!g_str_has_prefix(version->value, release_name(cluster->release)))
        warn_as(cluster->warnings, GPUSIM_KIND_GUESS,
                "Slurm %.60s is not among the releases that gpusim knows, so it is taken for %s.",
                version->value, release_name(cluster->release));
    return TRUE;
}

GpusimCluster *cluster_load(ClusterSource *source, const GpusimTrace *trace, GError **error)
{
    g_autoptr(GpusimCluster) cluster = cluster_new();
    cluster->source = source;
    cluster->baseline = source->base != NULL ? cluster_ref(source->base) : NULL;
    g_autoptr(Draft) draft = draft_new(cluster->warnings);
    GError *cause = NULL;
    gboolean is_read = read_all(cluster, draft, trace, &cause);
    if (trace != NULL && trace->aliases != NULL)
        aliases_add_draft(trace->aliases, draft);
    if (!is_read || !find_release(cluster, draft, &cause) || !build_nodes(cluster, draft, &cause) ||
        !build_gpus(cluster, draft, &cause) || !build_selection(cluster, draft, &cause) ||
        !build_rules(cluster, draft, &cause) || !build_qos(cluster, draft, &cause) ||
        !build_associations(cluster, draft, &cause) || !build_partitions(cluster, draft, &cause) ||
        !build_topologies(cluster, draft, &cause) || !build_reservations(cluster, draft, &cause) ||
        !build_maui_rules(cluster, draft, &cause) || !build_standing_reservations(cluster, draft, &cause) ||
        !build_outages(cluster, draft, &cause) || !build_power(cluster, draft, &cause) ||
        !build_what_ifs(cluster, draft, &cause)) {
        g_propagate_error(error, cause);
        return NULL;
    }
    warn_of_refusals(cluster, draft);
    warn_of_idle_rules(cluster);
    warn_of_unused_names(cluster, draft);
    draft_warn_of_ignored(draft);
    keep_unmodelled_settings(cluster, draft);
    return g_steal_pointer(&cluster);
}

GpusimCluster *gpusim_cluster_load(const char *const *paths, const char *const *changes,
                                   const GpusimTrace *trace, GError **error)
{
    ClusterSource *source = cluster_source_new(paths);
    line_list_add_given(&source->changes, changes, "--set");
    return cluster_load(source, trace, error);
}

GpusimCluster *gpusim_cluster_load_unfitted(const char *const *paths, const char *const *changes,
                                            const GpusimTrace *trace, GError **error)
{
    ClusterSource *source = cluster_source_new(paths);
    line_list_add_given(&source->changes, changes, "--set");
    source->fitted = fitted_new(NULL);
    source->is_refitted = source->skips_fitted_file = TRUE;
    return cluster_load(source, trace, error);
}

const GpusimFileSet *gpusim_cluster_get_files(const GpusimCluster *cluster)
{
    return cluster->source->files;
}
