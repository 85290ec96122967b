/* The files that something was read from, so that a program can refuse to write over them. */
#pragma once

#include <gpusim/cluster.h>
#include <gpusim/study.h>

G_BEGIN_DECLS

typedef struct GpusimFileSet GpusimFileSet;

/* Every file that loading read: those of a folder, included ones, a column mapping and standard input too. */
GPUSIM_API const GpusimFileSet *gpusim_trace_get_files(const GpusimTrace *trace);
GPUSIM_API const GpusimFileSet *gpusim_cluster_get_files(const GpusimCluster *cluster);
GPUSIM_API const GpusimFileSet *gpusim_study_get_files(const GpusimStudy *study);

/* An empty set, which the caller frees. */
GPUSIM_API GpusimFileSet *gpusim_file_set_new(void);
GPUSIM_API void gpusim_file_set_free(GpusimFileSet *files);

/* Adds a file without reading it. "-" is standard input, and a folder stands for those of its files that have
 * the names of a site's, such as slurm.conf, qos.txt and jobs.sacct. Both return whether the set grew. */
GPUSIM_API gboolean gpusim_file_set_add(GpusimFileSet *files, const char *path);
GPUSIM_API gboolean gpusim_file_set_merge(GpusimFileSet *files, const GpusimFileSet *more);

/* The name under which the file at `path` was read, or NULL if it was not. Links of any kind are seen
 * through. Text from a pipe names no file, so any file that begins with the same text is taken for its
 * source. */
GPUSIM_API const char *gpusim_file_set_find(const GpusimFileSet *files, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimFileSet, gpusim_file_set_free)

G_END_DECLS
