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
    const char *const *reasons;         /* for each line, why it is needed: "without it, the gain is 4%" */
    const char *const *assumptions;     /* sentences: what its replay assumes, and today's does not */
} GpusimSuggestion;

/* Suggestions are numbered from 0, the best first; a cure that takes a quarter off goes before mere tuning.
 * Returns FALSE past the last. */
GPUSIM_API gboolean gpusim_advice_get_suggestion(const GpusimAdvice *advice, gsize index,
                                                 GpusimSuggestion *suggestion);

/* Likewise what would help beyond settings: more nodes, GPUs that are shared or split, or jobs that take any
 * type. These are tried only if no suggestion takes a quarter off. Their lines are what-ifs, and their
 * `confirmation` is NULL. */
GPUSIM_API gboolean gpusim_advice_get_hardware(const GpusimAdvice *advice, gsize index,
                                               GpusimSuggestion *suggestion);

/* A change that was tried and is not recommended. */
typedef struct {
    gsize size;
    const char *title;
    const char *on_top_of;    /* the title of the change that it was added to, or empty */
    const char *policy;       /* as in a suggestion */
    const char *const *lines; /* likewise, with those of `on_top_of` */
    double change;            /* of what is minimized, as a share, where it fell; NAN if it is not known */
    const char *reason;       /* a clause, such as "more jobs time out" */
    gboolean was_finalist;    /* it gained in the search, and fell when it was to be confirmed */
    gboolean is_unproven;     /* it gains and does no harm, and more evidence may show that it is better */
} GpusimTurnedDown;

/* One for each idea that nothing recommended holds, from 0: the unproven first, and then by their gain. */
GPUSIM_API gboolean gpusim_advice_get_turned_down(const GpusimAdvice *advice, gsize index,
                                                  GpusimTurnedDown *turned_down);

/* The hardware for which jobs wait most in today's replay. */
typedef struct {
    gsize size;
    const char *name;       /* such as "a100 GPUs" or "CPUs of the partition long" */
    double wait_s;          /* the mean of its jobs */
    double waiting_share;   /* theirs, of all waiting */
    double busy_share;      /* of the hardware, that is in use while they wait */
    gboolean is_full;       /* if not, they wait for some other reason, which the findings give */
    const char *other_name; /* hardware whose jobs wait a third as long or less; or empty */
    double other_wait_s;
} GpusimBottleneck;

/* Returns FALSE if there was no search, as when jobs hardly wait. */
GPUSIM_API gboolean gpusim_advice_get_bottleneck(const GpusimAdvice *advice, GpusimBottleneck *bottleneck);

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
