/* A comparison in the making. Each part adds its changes, in the order declared here. */
#pragma once

#include "analysis/comparison/interval.h"
#include "analysis/verdict/verdict.h"

#define RISK 0.05

typedef struct {
    double replicates, blocks, block_days, identical, backlog, moved_work;
    struct {
        double compared, sooner, later, other_gpu_type;
    } jobs;
    struct {
        double rejected, never_started, timed_out, preempted;
    } newly;
    struct {
        double speed, stated, by_policy;
    } sharing;
} Figures;

struct GpusimComparison {
    GArray *changes; /* of GpusimChange */
    GStringChunk *text;
    Figures figures;
    double dropped;               /* jobs that ran only in the baseline's plain replay */
    gboolean baseline_moves_work; /* onto other types of GPU than it really ran on */
    Verdict verdict;
    Warnings *differences, *notes, *warnings;
};

typedef struct {
    const GpusimReplicates *sides[SIDES];
    guint jobs, replicates;
    Blocks blocks;
    GpusimComparison *comparison;
} Pairing;

static inline Outcome pairing_outcome(const Pairing *pairing, int side, guint replicate, guint job)
{
    return pairing->sides[side]->each[replicate].outcomes[job];
}

static inline gboolean ran_in_both(const Pairing *pairing, guint replicate, guint job)
{
    return pairing_outcome(pairing, BEFORE, replicate, job).is_measured &&
           pairing_outcome(pairing, AFTER, replicate, job).is_measured;
}

/* Whether the job ran in the baseline's plain replay, and not in the other. */
static inline gboolean is_dropped(const Pairing *pairing, guint job)
{
    return pairing_outcome(pairing, BEFORE, 0, job).is_measured && !ran_in_both(pairing, 0, job) &&
           pairing->sides[AFTER]->schedule->runs[job].state != RUN_MERGED;
}

/* A job that is killed in one scenario is over sooner there, which must not count as a gain. */
static inline gboolean ended_alike(const Pairing *pairing, guint replicate, guint job)
{
    return ran_in_both(pairing, replicate, job) && pairing_outcome(pairing, BEFORE, replicate, job).state ==
                                                       pairing_outcome(pairing, AFTER, replicate, job).state;
}

/* Adds the change of a metric for all jobs. */
void add_change(Pairing *pairing, const char *metric, const Sample *sample);

void count_jobs(Pairing *pairing);
void compare_distributions(Pairing *pairing);
void compare_utilization(Pairing *pairing);
void compare_users(Pairing *pairing);
void compare_losses(Pairing *pairing);
void compare_sharing(Pairing *pairing);
void compare_groups(Pairing *pairing);
void compare_configurations(Pairing *pairing);
void warn_of_misreadings(Pairing *pairing);
