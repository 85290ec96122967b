/* Repeating a comparison under assumptions: lines such as SharingSpeed=50% that are added to its scenarios.
 */
#pragma once

#include "analysis/comparison/interval.h"

typedef struct {
    const GpusimScenario *scenarios[SIDES];
    gboolean takes_assumption[SIDES];
    const GpusimReplicates *baseline; /* its replays by `options`; needed unless it takes the assumption */
    GpusimReplicateOptions options;   /* with the number of replicates stated, and no deadline */
} Repetition;

/* One in which both sides take the assumptions. `replicates` are the baseline's, which `options` gave. */
Repetition repetition_of(const GpusimScenario *baseline, const GpusimReplicates *replicates,
                         const GpusimScenario *changed, const GpusimReplicateOptions *options);

/* How many assumptions it takes to keep all threads busy. */
guint repetition_width(const Repetition *repetition);

/* A GpusimComparison for each of the NULL-terminated `assumptions`. The caller frees the array, which owns
 * them. */
GPtrArray *compare_assuming(const Repetition *repetition, const char *const *assumptions, GError **error);
