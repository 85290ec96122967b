/* Splitting a schedule's runs into groups. */
#pragma once

#include "model/schedule.h"

typedef struct {
    char *name;
    GArray *runs; /* of guint32 */
} Group;

/* An array of Group, in order of name. The caller frees it. */
GArray *group_runs(const GpusimSchedule *schedule, const char *key, GError **error);
