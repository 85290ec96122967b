/* Small clusters with listings and changes over them. */
#pragma once

#include "model/cluster.h"
#include "tests/support/load.h"

#define TWO_NODES "NodeName=g[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1000 Gres=gpu:4"

/* TWO_NODES with no slurm.conf. Either may be NULL. */
static inline const GpusimCluster *changed(const char *listing, const char *change)
{
    return cluster_from(LIST(listing != NULL ? temp_file("listing", listing) : NULL), LIST(TWO_NODES, change),
                        NULL);
}

static inline const char *change_refusal(const char *change)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimCluster) cluster = gpusim_cluster_load(NULL, LIST(TWO_NODES, change), NULL, &error);
    cr_assert_null(cluster, "%s was accepted", change);
    return text_of("%s", error->message);
}

static inline const char *cluster_warnings(const GpusimCluster *cluster)
{
    return joined(gpusim_cluster_get_warnings(cluster));
}

static inline const char *as_yaml(const char *const *paths, const char *const *changes)
{
    return keep(gpusim_cluster_to_yaml(cluster_from(paths, changes, NULL)), g_free);
}
