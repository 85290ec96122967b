#include "tests/support/load.h"

const GpusimTrace *trace_from_file(const char *path, const GpusimTraceOptions *options)
{
    g_autoptr(GError) error = NULL;
    GpusimTrace *trace = gpusim_trace_load(LIST(path), options, &error);
    cr_assert_not_null(trace, "%s", error->message);
    return keep(trace, (GDestroyNotify)gpusim_trace_free);
}

const GpusimTrace *trace_from_text(const char *text)
{
    return trace_from_file(temp_file("jobs.csv", text), NULL);
}

const GpusimCluster *cluster_from(const char *const *paths, const char *const *changes,
                                  const GpusimTrace *trace)
{
    g_autoptr(GError) error = NULL;
    GpusimCluster *cluster = gpusim_cluster_load(paths, changes, trace, &error);
    cr_assert_not_null(cluster, "%s", error->message);
    return keep(cluster, (GDestroyNotify)gpusim_cluster_free);
}

const GpusimCluster *cluster_from_text(const char *text)
{
    return cluster_from(LIST(temp_file("slurm.conf", text)), NULL, NULL);
}

const char *trace_refusal(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimTrace) trace = gpusim_trace_load(LIST(temp_file("jobs.csv", text)), NULL, &error);
    cr_assert_null(trace, "this was not refused: %s", text);
    return text_of("%s", error->message);
}

const char *cluster_refusal(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load(LIST(temp_file("slurm.conf", text)), NULL, NULL, &error);
    cr_assert_null(cluster, "this was not refused: %s", text);
    return text_of("%s", error->message);
}

GpusimTraceInfo trace_info(const GpusimTrace *trace)
{
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    return info;
}

GpusimClusterInfo cluster_info(const GpusimCluster *cluster)
{
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(cluster, &info);
    return info;
}

const char *joined(const char *const *sentences)
{
    return keep(g_strjoinv("\n", (char **)sentences), g_free);
}
