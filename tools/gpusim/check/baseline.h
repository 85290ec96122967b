/* The baseline that gpusim check holds a set-up to: a JSON file with a line for each metric and group.
 *
 *   format, version, written_by, policy, seed, replicates, anonymized
 *   digests    of the trace, the cluster and the schedule
 *   metrics    by name: {"value", "mean", "noise"}, which are of the plain replay and of all replicates
 *   groups     the same of their mean waits, by names such as "user=ann"
 *   checksum   of the rest, whatever its layout */
#pragma once

#include "scenarios/scenario.h"

#include <jansson.h>

typedef struct {
    const char *name;
    int worse; /* 1 if more is worse, -1 if less is, and 0 if it is only recorded */
} CheckedMetric;

/* Ended by one without a name. */
extern const CheckedMetric checked_metrics[];

/* Of a scenario that has been compared with itself. */
json_t *baseline_new(const Scenario *scenario, const Options *options, const char *trace_digest);

json_t *baseline_read(const char *path, GError **error);

/* The old file stays whole until the new one is. */
gboolean baseline_write(const json_t *baseline, const char *path, GError **error);

/* Whether the file is or was one, though it may be damaged. */
gboolean looks_like_baseline(const char *path);
