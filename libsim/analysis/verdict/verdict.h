/* The verdict on a whole comparison. judge.c reaches it from the replays, and verdict.c withdraws it where
 * something that they do not show could overturn it. */
#pragma once

#include <gpusim/verdict.h>

typedef enum {
    VERDICT_UNCLEAR,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_TRADE_OFF,
    VERDICT_CANNOT_TELL,
} VerdictKind;

typedef struct {
    VerdictKind kind;
    const char *reason, *remedy; /* in the comparison's text */
    gboolean loses_jobs; /* jobs that end well in the baseline are refused, never start or are killed */
    gboolean slows_jobs;
    gboolean has_poor_fit;
} Verdict;

const char *verdict_name(VerdictKind kind);

/* -1 if a user's mean wait falls by enough to count, 1 if it rises so, and otherwise 0. */
int movement_of_user(const GpusimChange *change);

/* What the replays show. The comparison has all its changes. */
Verdict judge_replays(const GpusimComparison *comparison, const GpusimSchedule *before,
                      const GpusimSchedule *after);

/* Makes the verdict cannot-tell. Each call adds its sentences to those of earlier ones. */
void withdraw_verdict(GpusimComparison *comparison, const char *reason, const char *remedy);

/* Withdraws it for each changed setting that cannot be judged, or that Slurm would refuse. */
void weigh_doubts(GpusimComparison *comparison, const GpusimSchedule *before, const GpusimSchedule *after);

/* What gpusim_comparison_weigh_fit() does for a poor fit. */
void weigh_poor_fit(GpusimComparison *comparison);

/* Withdraws it unless `other`, the same comparison under an assumption that is just as plausible, agrees.
 * `assumption` completes "it is worse ...". */
void weigh_assumption(GpusimComparison *comparison, const GpusimComparison *other, const char *assumption,
                      const char *remedy);

/* Tempers it by `others`, the same comparison under the other models that fit the record. */
void weigh_models(GpusimComparison *comparison, const GPtrArray *others);
