/* What a cluster was loaded from, so that it can be loaded again with other files or further lines. */
#pragma once

#include <gpusim/file-set.h>

/* Arrays of strings, each NULL-terminated. */
typedef struct {
    GPtrArray *paths;
    GPtrArray *lines;  /* in slurm.conf's syntax, merged over the files */
    GPtrArray *places; /* what a message calls each line */

    const GpusimCluster *base; /* that they are laid over, or NULL */
    GpusimFileSet *files;      /* that loading has read */
} ClusterSource;

/* `paths` may be NULL. */
ClusterSource *cluster_source_new(const char *const *paths);
void cluster_source_free(ClusterSource *source);

/* `option` is what the lines were given to, such as "--set". It and `lines` may be NULL. */
void cluster_source_add_lines(ClusterSource *source, const char *const *lines, const char *option);
void cluster_source_copy_lines(ClusterSource *source, const ClusterSource *from);
