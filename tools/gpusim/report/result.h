/* All that is reported about one replay. */
#pragma once

#include "scenarios/replay.h"

typedef struct {
    char *key;
    GPtrArray *summaries;
} Grouping;

typedef struct {
    const char *reason;
    gint64 jobs;
} Rejection;

typedef struct {
    const Inputs *inputs;
    const GpusimPolicy *policy;
    const GpusimSchedule *schedule;
    GpusimSummary *summary;
    const GpusimValidation *fit; /* the caller sets it, if there is one */
    GArray *groupings;
    GArray *rejections;  /* the commonest reason first */
    GPtrArray *warnings; /* of the schedule, then of the inputs */
} Result;

/* `by` holds group keys, each string one or several with commas. It may be NULL. */
gboolean result_init(Result *result, const Replay *replay, char **by, GError **error);
void result_clear(Result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)
