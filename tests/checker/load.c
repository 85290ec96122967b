#include "load.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>

/* Returns its path, which the caller frees. */
static char *write_file(const char *text)
{
    char *path = NULL;
    g_close(g_file_open_tmp("gpusim-checker-XXXXXX", &path, NULL), NULL);
    cr_assert(g_file_set_contents(path, text, -1, NULL));
    return path;
}

GpusimTrace *load_trace(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = write_file(text);
    GpusimTrace *trace = gpusim_trace_load((const char *[]){path, NULL}, NULL, &error);
    cr_assert_eq(g_remove(path), 0);
    cr_assert_not_null(trace, "%s", error->message);
    return trace;
}

GpusimCluster *load_cluster(const char *lines, const GpusimTrace *trace)
{
    g_autoptr(GError) error = NULL;
    GpusimCluster *cluster = gpusim_cluster_load(NULL, (const char *[]){lines, NULL}, trace, &error);
    cr_assert_not_null(cluster, "%s", error->message);
    return cluster;
}

GpusimCluster *load_conf(const char *text, const char *change)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = write_file(text);
    GpusimCluster *cluster =
        gpusim_cluster_load((const char *[]){path, NULL}, (const char *[]){change, NULL}, NULL, &error);
    cr_assert_eq(g_remove(path), 0);
    cr_assert_not_null(cluster, "%s", error->message);
    return cluster;
}
