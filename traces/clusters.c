/* A trace may hold the jobs of several clusters, of which only one's compete for a cluster's nodes. */
#include "base/words.h"
#include "model/cluster.h"
#include "model/trace.h"

enum {
    MOST_NAMES_SHOWN = 5
};

gboolean gpusim_cluster_pick_jobs(const GpusimCluster *cluster, const GpusimTrace *trace, const char **name,
                                  GError **error)
{
    const char *own = g_hash_table_lookup(cluster->settings, "ClusterName");
    *name = NULL;
    if (trace->clusters->len < 2 || (own == NULL && cluster->inferred))
        return TRUE;

    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < trace->clusters->len; i++) {
        const char *other = trace_text(trace, g_array_index(trace->clusters, Name, i));
        if (own != NULL && same_word(other, own))
            *name = other;
        if (i < MOST_NAMES_SHOWN)
            g_string_append_printf(names, "%s%.40s", i > 0 ? ", " : "", other);
    }
    return *name != NULL ||
           fail(error,
                "the trace holds jobs of %u clusters (%s%s), and ClusterName names none of them; pick one "
                "with "
                "--set ClusterName=NAME, or replay them together with --columns ignore=Cluster",
                trace->clusters->len, names->str, trace->clusters->len > MOST_NAMES_SHOWN ? ", ..." : "");
}
