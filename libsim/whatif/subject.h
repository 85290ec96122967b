/* A job while a what-if looks at it or changes it. */
#pragma once

#include "model/cluster.h"
#include "model/trace.h"

/* Copies, so that a change can be tried and dropped. */
typedef struct {
    const GpusimCluster *cluster;
    GpusimTrace *trace; /* a variant */
    guint32 index;
    Job job;
    Request request;
    Pace pace;
} Subject;

Subject subject_of(const GpusimCluster *cluster, GpusimTrace *variant, guint32 index);

/* Puts it back in the trace. */
void subject_keep(const Subject *subject);

/* The partitions that it asks for, separated by commas, or else the default one. */
const char *subject_partitions(const Subject *subject);

/* For a job's list of partitions, which may be empty: the index of the first, and whether it has one. */
guint first_partition(const GpusimCluster *cluster, const char *list);
gboolean lists_partition(const GpusimCluster *cluster, const char *list, guint partition);

/* The nodes of those partitions. The caller frees them. */
Bitset *subject_nodes(const Subject *subject);

/* Its time limit, which may be its first partition's. */
gint64 subject_limit_s(const Subject *subject);
