/* The figures of a schedule, for all its jobs or for groups of them. */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

/* It is read-only, so threads may share it. */
typedef struct GpusimSummary GpusimSummary;

/* The caller frees the result, which does not depend on the schedule. */
GPUSIM_API GpusimSummary *gpusim_summarize(const GpusimSchedule *schedule);
GPUSIM_API void gpusim_summary_free(GpusimSummary *summary);

/* One summary for each value of `key`, in order of name. The caller frees the array, which owns them. */
GPUSIM_API GPtrArray *gpusim_summarize_by(const GpusimSchedule *schedule, const char *key, GError **error);

/* The keys that jobs can be grouped by, from 0 until NULL. */
GPUSIM_API const char *gpusim_group_key(guint index);

/* The key that a word such as "GPU_type" stands for, or NULL with an error that lists the keys. */
GPUSIM_API const char *gpusim_find_group_key(const char *word, GError **error);

/* The group's name; empty for a whole schedule. */
GPUSIM_API const char *gpusim_summary_get_name(const GpusimSummary *summary);

/* A metric such as "wait.p90". Durations are seconds and shares run from 0 to 1. It is NAN if there is
 * nothing to measure or no such metric. */
GPUSIM_API double gpusim_summary_get(const GpusimSummary *summary, const char *metric);

/* The metrics' names, from 0 until NULL. */
GPUSIM_API const char *gpusim_metric_name(guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimSummary, gpusim_summary_free)

G_END_DECLS
