/* What a cluster was loaded from, so that it can be loaded again with other files or further lines. */
#pragma once

#include "model/fitted.h"

#include <gpusim/file-set.h>

typedef struct {
    GPtrArray *paths; /* of strings, NULL-terminated */
    LineList changes; /* in slurm.conf's syntax, merged over the files */

    const GpusimCluster *base; /* that they are laid over, or NULL */
    GpusimFileSet *files;      /* that loading has read */
    gint64 stop_start;         /* of the undated stops in a scenario's lines, or GPUSIM_NO_TIME */

    Fitted *fitted;             /* NULL if there are no fitted lines */
    gboolean is_refitted;       /* `fitted` was given, in place of what the files hold */
    gboolean skips_fitted_file; /* that of a folder is not read at all */
    gboolean has_fitted_nodes;  /* no file defines a node, and the fitted lines do */
    GHashTable *overruled;      /* what the files state and the fitted lines set too: see config/fitted.c */
} ClusterSource;

/* `paths` may be NULL. */
ClusterSource *cluster_source_new(const char *const *paths);
void cluster_source_free(ClusterSource *source);

/* `option` is what the lines were given to, such as "--set". It and `lines` may be NULL. */
void line_list_add_given(LineList *list, const char *const *lines, const char *option);

/* Makes `source` treat fitted files as `model` does. */
void cluster_source_fit_like(ClusterSource *source, const ClusterSource *model);
