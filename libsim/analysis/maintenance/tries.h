/* Replaying the days around each stop, on a pool of threads. */
#pragma once

#include "analysis/maintenance/days.h"

#include <gpusim/compare.h>

enum {
    LONGEST_HORIZON_DAYS = 14
};

typedef struct {
    GpusimScenario scenario;
    GpusimReplicateOptions options;
    const GpusimCluster *usual;   /* the scenario's, without the stops */
    const GpusimSchedule *replay; /* of the whole trace on that */
    TimeRange period;             /* in which its jobs arrive */
    gint64 duration_s;
    gint64 lead_s; /* how long before a day's first stop its replays begin */
} Setting;

/* Fills in the costs of an array of Day. */
gboolean try_days(const Setting *setting, GArray *days, GError **error);
