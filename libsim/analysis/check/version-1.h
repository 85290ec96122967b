/* Checking against a baseline of version 1. Its figures cannot be converted, since it holds no jobs. So the
 * present set-up is measured as that version did: jobs submitted after the window do not compete, and only
 * jobs that were submitted in it, had ended in the record and start in the replay are counted. */
#pragma once

#include "analysis/check/baseline.h"

/* The present set-up, in the terms of a baseline. */
typedef struct {
    json_t *figures;            /* as measure_figures() gives them */
    gboolean may_be_same_trace; /* if its digest differs, that may be since it is now read correctly */
    gboolean is_same_trace, is_same_cluster, is_same_schedule;
    gboolean may_be_same_cluster; /* it differs in nothing that the baseline's digest covers */
} Restatement;

gboolean restate_for_version_1(Restatement *now, const GpusimScenario *scenario,
                               const GpusimReplicates *replicates, const GpusimCheckOptions *options,
                               GError **error);

/* The baseline's document with today's aliases for partitions and QOS, which version 1 did not hide.
 * `aliases` may be NULL. The caller frees the result. */
json_t *with_present_aliases(const GpusimBaseline *baseline, GpusimAliases *aliases);
