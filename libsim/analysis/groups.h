/* Splitting a schedule's runs into groups. */
#pragma once

#include "model/schedule.h"

typedef struct {
    char *name;
    GArray *runs; /* of guint32 */
} Group;

/* An array of Group, in order of name. The caller frees it. */
GArray *group_runs(const GpusimSchedule *schedule, const char *key, GError **error);

/* The type that a job ran on or, where that is unknown, the one that it asked for; or "none", "untyped" or
 * "mixed". */
const char *run_gpu_type(const GpusimSchedule *schedule, gsize index);
