/* A service level that a schedule keeps or breaks. */
#pragma once

#include <gpusim/summary.h>

G_BEGIN_DECLS

/* It is read-only, so threads may share it. */
typedef struct GpusimRequirement GpusimRequirement;

/* Reads a metric, one of < <= > >= ==, and a value: "wait.p90 <= 2h", "utilization.gpu >= 70%". For a group
 * of jobs it is "partition=gpu: wait.p90 <= 2h", and for each group of a kind "user=*: wait.max < 1d". Beside
 * a summary's metrics, it takes wait.user_mean, wait.user_median and shares.distance. The caller frees the
 * result. */
GPUSIM_API GpusimRequirement *gpusim_requirement_parse(const char *text, GError **error);
GPUSIM_API void gpusim_requirement_free(GpusimRequirement *requirement);

typedef struct {
    gsize size;
    const char *metric;
    double value; /* of the group that does worst. NAN if there is nothing to measure, which does not hold */
    gboolean holds;
    char *group;     /* that group's name, or empty for all jobs. The caller frees it with g_free() */
    gint64 shut_out; /* its jobs that are refused or never start, if the rule is an upper bound on waits,
                      * turnarounds or slowdowns. Any such job breaks the rule, whatever `value` is */
} GpusimFinding;

/* Fails if no job is in the group that the requirement names. */
GPUSIM_API gboolean gpusim_requirement_test(const GpusimRequirement *requirement,
                                            const GpusimSchedule *schedule, GpusimFinding *finding,
                                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimRequirement, gpusim_requirement_free)

G_END_DECLS
