/* A comparison in the making. Each part adds its changes, in the order declared here. */
#pragma once

#include "analysis/comparison/interval.h"
#include "analysis/verdict/verdict.h"

typedef struct {
    double replicates, blocks, block_days, identical, backlog, moved_work;
    struct {
        double compared, sooner, later, other_gpu_type;
    } jobs;
    struct {
        double compared, gain, lose;
    } users;
    struct {
        double rejected, never_started, timed_out, preempted, node_failed;
    } newly;
    struct {
        double speed, stated, by_policy;
    } sharing;
    struct {
        double count, least, most;
    } models;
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

static inline gboolean outcome_started(Outcome outcome)
{
    return outcome.state != RUN_NEVER_STARTED;
}

/* Whether the job's wait counts on both sides: it is refused in neither, and measured in at least one. */
static inline gboolean is_compared(const Pairing *pairing, guint replicate, guint job)
{
    Outcome before = pairing_outcome(pairing, BEFORE, replicate, job);
    Outcome after = pairing_outcome(pairing, AFTER, replicate, job);
    return before.takes_part && after.takes_part && (before.is_measured || after.is_measured);
}

static inline gboolean ran_in_both(const Pairing *pairing, guint replicate, guint job)
{
    return is_compared(pairing, replicate, job) &&
           outcome_started(pairing_outcome(pairing, BEFORE, replicate, job)) &&
           outcome_started(pairing_outcome(pairing, AFTER, replicate, job));
}

/* Whether the job ran in the baseline's plain replay, and not in the other. */
static inline gboolean is_dropped(const Pairing *pairing, guint job)
{
    return outcome_started(pairing_outcome(pairing, BEFORE, 0, job)) &&
           !outcome_started(pairing_outcome(pairing, AFTER, 0, job)) &&
           pairing->sides[AFTER]->schedule->runs[job].state != RUN_MERGED;
}

/* A job that is killed in one scenario is over sooner there, which must not count as a gain. */
static inline gboolean ended_alike(const Pairing *pairing, guint replicate, guint job)
{
    return ran_in_both(pairing, replicate, job) && pairing_outcome(pairing, BEFORE, replicate, job).state ==
                                                       pairing_outcome(pairing, AFTER, replicate, job).state;
}

static inline double outcome_wait_s(Outcome outcome, Horizon horizon)
{
    return horizon == UNTIL_START ? outcome.wait_s : outcome.wait_in_window_s;
}

/* A job that never starts has waited at least as long as in the scenario in which it does. */
static inline Service pairing_service(const Pairing *pairing, int side, guint replicate, guint job,
                                      Horizon horizon)
{
    Outcome own = pairing_outcome(pairing, side, replicate, job);
    Service service = {outcome_wait_s(own, horizon), own.run_s};
    if (!outcome_started(own))
        service.wait_s =
            MAX(service.wait_s, outcome_wait_s(pairing_outcome(pairing, !side, replicate, job), horizon));
    return service;
}

static inline Sample empty_sample(const Pairing *pairing)
{
    return (Sample){.replicates = pairing->replicates, .blocks = pairing->blocks.count};
}

/* How many horizons a metric of waits is sampled for. */
static inline guint count_horizons(const Pairing *pairing)
{
    return pairing->sides[BEFORE]->schedule->trace->window_end != G_MAXINT64 ? HORIZONS : 1;
}

/* Each horizon can mislead on its own. Up to the end of the window, delay that is pushed past it is missed.
 * Beyond, the jobs that arrive later are unknown or not counted. So a verdict must hold for both. */
static inline const Sample *join_horizons(const Pairing *pairing, Sample samples[HORIZONS], gboolean is_mean)
{
    Horizon shown = is_mean ? horizon_of_means(pairing->sides[BEFORE]->schedule->trace) : UNTIL_START;
    if (count_horizons(pairing) == HORIZONS)
        samples[shown].other = &samples[shown == UNTIL_START ? UNTIL_WINDOW_END : UNTIL_START];
    return &samples[shown];
}

/* Adds the change of a metric for all jobs. */
void add_change(Pairing *pairing, const char *metric, const Sample *sample);

/* Widens each interval of `after` to cover that of `other`: the same comparison under another assumption. */
void widen_levels(GpusimComparison *comparison, const GpusimComparison *other);

void count_jobs(Pairing *pairing);
void compare_distributions(Pairing *pairing);
void compare_utilization(Pairing *pairing);
void compare_users(Pairing *pairing);
void compare_shares(Pairing *pairing);
void compare_losses(Pairing *pairing);
void compare_sharing(Pairing *pairing);
void compare_groups(Pairing *pairing);
void compare_other_models(Pairing *pairing, gboolean resamples); /* widens the changes, and adds none */
void compare_configurations(Pairing *pairing);
void warn_of_misreadings(Pairing *pairing);
