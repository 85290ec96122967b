/* Holding a set-up to a stored baseline, as gpusim check does. docs/check.md says what fails. */
#pragma once

#include <gpusim/compare.h>

G_BEGIN_DECLS

/* The figures and settings of one set-up on one trace. It is read-only, so threads may share it. */
typedef struct GpusimBaseline GpusimBaseline;

/* `replicates` are at least two replays of `scenario`. If aliases cover its trace, the baseline holds no real
 * names. The caller frees the result, which depends on neither. */
GPUSIM_API GpusimBaseline *gpusim_baseline_new(const GpusimScenario *scenario,
                                               const GpusimReplicates *replicates);

/* Reads a baseline of this release or of an earlier one. The caller frees the result. */
GPUSIM_API GpusimBaseline *gpusim_baseline_load(const char *path, GError **error);
GPUSIM_API void gpusim_baseline_free(GpusimBaseline *baseline);

/* The text of its file. The caller frees it with g_free(). */
GPUSIM_API char *gpusim_baseline_to_json(const GpusimBaseline *baseline);

/* Whether the file is a baseline, even a damaged one or one with a merge conflict. */
GPUSIM_API gboolean gpusim_file_is_baseline(const char *path);

typedef struct {
    gsize size;
    const char *written_by; /* the version of gpusim */
    const char *policy;
    guint32 seed;
    guint replicates;
    gboolean anonymized;
    gboolean is_outdated; /* it has an earlier format, which allows fewer checks */
} GpusimBaselineInfo;

GPUSIM_API void gpusim_baseline_get_info(const GpusimBaseline *baseline, GpusimBaselineInfo *info);

/* Every member but `size` may be left zero. */
typedef struct {
    gsize size;
    const GpusimBaseline *baseline; /* without one, only the configuration is checked */
    double tolerance;               /* the share by which a figure may get worse */
    gboolean exact;                 /* whether any change to the schedule fails */
    gboolean accepts_settings;      /* whether settings that cannot be judged pass, as for a new baseline */
    guint threads;                  /* for the further replays that an outdated baseline may need */
} GpusimCheckOptions;

/* The library makes the next two, and may add members. */
typedef struct {
    const char *kind; /* configuration, setting (one that was not checked), schedule, metric or group */
    gboolean passed;
    const char *message;         /* for a metric or group, only the judgement of the figures below */
    const char *name;            /* of the setting, metric or group */
    const char *key;             /* of a group, such as "user"; else empty */
    const char *metric;          /* empty if the check has no figures */
    double before, after, noise; /* means over the replicates, and the rise that noise could give; or NAN */
} GpusimCheck;

typedef struct {
    const GpusimCheck *const *checks;           /* NULL-terminated */
    gboolean is_same_cluster, is_same_schedule; /* as the baseline's */
} GpusimCheckup;

/* `replicates` are replays of `scenario`, and at least two if there is a baseline. It is an error if the
 * baseline is of another trace. `options` may be NULL. The caller frees the result, which depends on none of
 * the arguments. */
GPUSIM_API GpusimCheckup *gpusim_check(const GpusimScenario *scenario, const GpusimReplicates *replicates,
                                       const GpusimCheckOptions *options, GError **error);
GPUSIM_API void gpusim_checkup_free(GpusimCheckup *checkup);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimBaseline, gpusim_baseline_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimCheckup, gpusim_checkup_free)

G_END_DECLS
