/* What is to be minimized, and what counts as a gain in it. */
#pragma once

#include <gpusim/compare.h>

typedef struct {
    char *key, *group; /* empty for all jobs */
    char *metric;
    double least_gain; /* in the metric's unit */
} Aim;

/* Reads "wait.p90" or "partition=gpu: wait.mean". */
gboolean aim_parse(Aim *aim, const char *text, GError **error);
void aim_clear(Aim *aim);

/* Fails if no job of today's replay is in the aim's group. Otherwise sets the least gain by their length. */
gboolean aim_calibrate(Aim *aim, const GpusimSchedule *today, GError **error);

/* Whether today's figure is so low that no gain could be worth having. */
gboolean aim_is_met(const Aim *aim, const GpusimSchedule *today);

/* Whether the wait of any job that the aim is about is measured. */
gboolean aim_has_jobs(const Aim *aim, const GpusimSchedule *today);

/* The aim's change in a comparison, which may be NULL. Its figures are NAN if there is none. */
GpusimChange aim_measure(const Aim *aim, const GpusimComparison *comparison);

/* The same as a share of the figure before, in the plain replays: -0.2 is a fall by a fifth. */
double aim_change(const Aim *aim, const GpusimComparison *comparison);

/* Whether it is the mean wait of all jobs, which compare's verdict is about. */
gboolean aim_is_mean_wait(const Aim *aim);

/* Whether the replicates' mean falls by enough to be worth a change of configuration. */
gboolean aim_gains(const Aim *aim, const GpusimComparison *comparison);

/* Whether it does, and the verdict is "better" as well. */
gboolean aim_surely_gains(const Aim *aim, const GpusimComparison *comparison);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Aim, aim_clear)
