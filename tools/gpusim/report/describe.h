/* A trace and a cluster in a few lines. */
#pragma once

#include "report/page.h"

#include <gpusim/gpusim.h>

/* Which release of Slurm the policy followed, if any, and why. */
void describe_release(Page *page, const GpusimSchedule *schedule);

void describe_trace(Page *page, const GpusimTrace *trace);

/* Its totals, and up to `most_lines` of its slurm.conf lines. */
void describe_cluster(Page *page, const GpusimCluster *cluster, guint most_lines);

/* "3 nodes". */
const char *page_counted(Page *page, double count, const char *noun);

/* A round length of time: "14 days", "day", "3h 30m". */
const char *page_period(Page *page, double seconds);

/* "from 2025-03-01 08:00 UTC to the end", or in seconds if the trace has no dates. */
const char *page_time_range(Page *page, const GpusimTrace *trace, gint64 from, gint64 to);
