/* What a replay cannot show: faults in the configuration, and changes to settings that cannot be judged. */
#pragma once

#include "analysis/check/checkup.h"

#include <jansson.h>

/* Adds `unjudged` and `omitted` to a baseline's document. */
void record_settings(json_t *document, const GpusimSchedule *schedule);

/* Fails mistyped keys and what Slurm refuses. No baseline can accept these. */
void check_configuration(Checkup *checkup, const GpusimCluster *cluster);

/* Fails what has changed since record_settings() filled in the document. */
void check_changed_settings(Checkup *checkup, const json_t *document, const GpusimSchedule *schedule);

/* For when earlier settings are not on record. Fails the unknown keys. If the cluster is known to have
 * changed, it also fails all else that cannot be judged, since any of that may be new. */
void check_unrecorded_settings(Checkup *checkup, const GpusimSchedule *schedule, gboolean has_changed);
