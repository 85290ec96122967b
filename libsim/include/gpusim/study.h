/* A study: named scenarios and grids of values, read from a YAML file. */
#pragma once

#include <gpusim/core.h>

G_BEGIN_DECLS

/* It is read-only, so threads may share it. */
typedef struct GpusimStudy GpusimStudy;

/* "-" is standard input. The caller frees the result. */
GPUSIM_API GpusimStudy *gpusim_study_load(const char *path, GError **error);
GPUSIM_API void gpusim_study_free(GpusimStudy *study);

/* One scenario, or one point of a scenario's grid. Its lists are NULL-terminated. */
typedef struct {
    gsize size;
    const char *name;                             /* the same for all points of a grid */
    const char *place;                            /* "study.yaml:12" */
    const char *const *variables, *const *values; /* of the grid, and which of each it takes */
    const char *policy;                           /* empty for the baseline's */
    const char *const *paths;                     /* of another configuration, from the working directory */
    const char *const *lines;                     /* to be merged over the configuration */
    double cost;                                  /* NAN if it states none */
    gsize
        series; /* as in GpusimCandidate: shared by the points along the variable that has the most values */
} GpusimStudyPoint;

/* Points are numbered from 0, in the file's order; in a grid the first variable changes fastest. Returns
 * FALSE past the last. */
GPUSIM_API gboolean gpusim_study_get_point(const GpusimStudy *study, gsize index, GpusimStudyPoint *point);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimStudy, gpusim_study_free)

G_END_DECLS
