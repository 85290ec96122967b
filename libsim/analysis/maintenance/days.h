/* The days of a trace on which a stop is tried. */
#pragma once

#include "analysis/maintenance/cost.h"

#include <gpusim/maintenance.h>

enum {
    WEEK_DAYS = 7,
    DAY_SLOTS = 24 / GPUSIM_HOURS_BETWEEN_SLOTS,
    WEEK_SLOTS = WEEK_DAYS * DAY_SLOTS,
    MOST_WEEKS = 8
};

typedef struct {
    guint week;               /* among those that are tried, from 0 */
    guint weekday;            /* 0 is Monday, or the first day on a clock without dates */
    gint64 starts[DAY_SLOTS]; /* GPUSIM_NO_TIME where the stop would not lie within the trace */
    Cost costs[DAY_SLOTS];
    GError *error;
} Day;

/* Whole weeks, so that each slot meets the same workload, spread evenly over `period`. As far as it has room,
 * they leave `lead_s` before the first stop and some days after the last. A period of under a week gives all
 * its days. The caller frees the array of Day. */
GArray *choose_days(const GpusimTrace *trace, TimeRange period, gint64 lead_s, gint64 duration_s);

const char *weekday_name(const GpusimTrace *trace, guint weekday);
