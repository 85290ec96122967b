/* Laying a calibration's lines over what a site's files say. */
#pragma once

#include "config/draft/draft.h"
#include "model/cluster.h"

/* Whether the fitted lines are to supply the nodes and partitions, since no file does. */
gboolean fitted_lines_are_cluster(const GpusimCluster *cluster, const Draft *draft);

/* Applies the best model of the cluster's source, if it has one, and checks the keys of the others. */
gboolean apply_fitted_lines(GpusimCluster *cluster, Draft *draft, GError **error);
