/* The search for a better configuration. */
#pragma once

#include <gpusim/compare.h>
#include <gpusim/requirement.h>
#include <gpusim/verdict.h>

G_BEGIN_DECLS

/* Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    const char *const *paths;   /* today's configuration, as for gpusim_cluster_load() */
    const char *const *changes; /* likewise */
    const char *minimize;       /* "wait.p90", or "partition=gpu: wait.mean"; by default "wait.mean" */
    const GpusimRequirement *const *requirements; /* NULL-terminated; to hold on the whole trace */
    const char *budget; /* such as "90s" or "10m"; replays are cancelled to keep to it. NULL for no limit */
    gint64 began;       /* the g_get_monotonic_time() from which the budget counts; 0 for now */
    guint replicates;   /* of the replays that confirm; 0 for 3 to 20, the more the fewer jobs there are */
    guint32 seed;
    guint threads;               /* 0 for one on each core */
    GpusimProgressFunc progress; /* called from one thread at a time */
    gpointer progress_data;
    gboolean is_default_policy; /* as for gpusim_find_fit() */
} GpusimAdviseOptions;

typedef struct GpusimAdvice GpusimAdvice;

/* Tries changes on the earlier part of the trace, and keeps those that hold on the later part and on the
 * whole. Unless the budget runs out, the result depends neither on it nor on the number of threads. The
 * caller frees the result, which `trace` must outlive. */
GPUSIM_API GpusimAdvice *gpusim_advise(const GpusimTrace *trace, const GpusimPolicy *policy,
                                       const GpusimAdviseOptions *options, GError **error);
GPUSIM_API void gpusim_advice_free(GpusimAdvice *advice);

/* One recommended change. Its lists are NULL-terminated. */
typedef struct {
    gsize size;
    const char *title;
    const char *policy;                 /* to be used in place of today's, or empty */
    const char *const *lines;           /* to be merged over today's configuration */
    const char *const *steps;           /* the same in parts that each gain on their own; ";" joins lines */
    const GpusimComparison *comparison; /* with today, on the whole trace */
    const GpusimChange *gain;           /* of what is minimized, in that comparison */
    const GpusimChange *confirmation;   /* the same on the later part, or on fresh replicates */
} GpusimSuggestion;

/* Suggestions are numbered from 0, the best first. Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_advice_get_suggestion(const GpusimAdvice *advice, gsize index,
                                                 GpusimSuggestion *suggestion);

/* Today's plain replay, with its census. */
GPUSIM_API const GpusimSchedule *gpusim_advice_get_schedule(const GpusimAdvice *advice);

/* How well that matches the record, as by gpusim_find_fit(); may be NULL. If it is poor, nothing is advised.
 */
GPUSIM_API const GpusimValidation *gpusim_advice_get_fit(const GpusimAdvice *advice);

/* One of these figures, or NAN:
 *   tried        how many changes and combinations were replayed
 *   replicates   of the comparisons on the whole trace
 *   split        when the later part begins; NAN if the trace is too short to have one
 *   budget_hit   1 if work was left undone for lack of time, else 0 */
GPUSIM_API double gpusim_advice_get(const GpusimAdvice *advice, const char *figure);

/* Where today's replay loses its time, and why changes that looked promising are not recommended. Both are
 * NULL-terminated sentences. */
GPUSIM_API const char *const *gpusim_advice_get_findings(const GpusimAdvice *advice);
GPUSIM_API const char *const *gpusim_advice_get_notes(const GpusimAdvice *advice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimAdvice, gpusim_advice_free)

G_END_DECLS
