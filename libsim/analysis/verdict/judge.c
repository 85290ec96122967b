/* From the changes in waits, run times and lost jobs to one verdict. The mean wait leads. Use of the cluster
 * plays no part, since GPUs that stand idler after a purchase harm nobody. */
#include "analysis/summary.h"
#include "analysis/verdict/verdict.h"

#include <math.h>

/* Run times have changed if their sum has by this share. */
static const double least_run_share = 0.01;

/* A user's mean wait has moved if it has by this share, and by this many seconds. */
static const double least_user_share = 0.1;
static const double least_user_s = 5;

/* Signed, so that the opposite of a trend is its negative. */
typedef enum {
    FALLS = -1,
    STAYS,
    RISES,
} Trend;

typedef enum {
    LOSS_REJECTED,
    LOSS_NEVER_STARTED,
    LOSS_TIMED_OUT,
    LOSS_NODE_FAILED,
    LOSS_PREEMPTED,
    LOSS_KINDS,
} Loss;

static const char *const loss_metrics[] = {"jobs.rejected", "jobs.never_started", "jobs.timed_out",
                                           "jobs.node_failed", "stops.lost_all"};

/* The two plain replays, job by job. */
typedef struct {
    double newly[LOSS_KINDS], spared[LOSS_KINDS]; /* jobs lost only after the change, and only before it */
    double completed, run_before_s, run_after_s;  /* jobs that complete in both */
} Tally;

/* LOSS_KINDS if there is none. */
static Loss loss_of(const Run *run)
{
    return run->state == RUN_REJECTED        ? LOSS_REJECTED
           : run->state == RUN_NEVER_STARTED ? LOSS_NEVER_STARTED
           : run->state == RUN_TIMEOUT       ? LOSS_TIMED_OUT
           : run->lost_node                  ? LOSS_NODE_FAILED
           : run_lost_all(run)               ? LOSS_PREEMPTED
                                             : LOSS_KINDS;
}

/* The length of the runs since the job last started from nothing. Those before count as a loss. */
static double time_to_complete_s(const GpusimSchedule *schedule, const Run *run)
{
    gint64 length_s = run->end - run->start;
    while (attained_before(schedule, run)->saved_s > 0) {
        run = schedule_earlier_run(schedule, run);
        length_s += run->end - run->start;
    }
    return (double)length_s;
}

/* A job that goes from one kind of loss to another counts under the graver. A job that was cancelled while it
 * waited is neither lost nor spared. */
static Tally tally_jobs(const GpusimSchedule *before, const GpusimSchedule *after)
{
    Tally tally = {0};
    for (guint job = 0; job < before->trace->jobs->len; job++) {
        const Run *old = &before->runs[job];
        const Run *now = &after->runs[job];
        gboolean ran = run_started(old) || run_started(now);
        if (ran && loss_of(now) < loss_of(old))
            tally.newly[loss_of(now)]++;
        else if (ran && loss_of(old) < loss_of(now))
            tally.spared[loss_of(old)]++;
        if (old->state != RUN_COMPLETED || now->state != RUN_COMPLETED)
            continue;
        tally.completed++;
        tally.run_before_s += time_to_complete_s(before, old);
        tally.run_after_s += time_to_complete_s(after, now);
    }
    return tally;
}

static GpusimChange change_of(const GpusimComparison *comparison, const char *metric)
{
    GpusimChange change = {.size = sizeof change, .verdict = "unclear"};
    gpusim_comparison_find_change(comparison, metric, &change);
    return change;
}

/* Of a metric of which less is better. */
static Trend trend_of(GpusimChange change)
{
    return strcmp(change.verdict, "better") == 0  ? FALLS
           : strcmp(change.verdict, "worse") == 0 ? RISES
                                                  : STAYS;
}

/* Where jobs are lost by chance in both scenarios, as under preemption, it takes a sign test at three
 * standard deviations. Where one scenario's count never varies, one job more in each replicate is enough. */
static Trend trend_of_loss(const Tally *tally, Loss loss, GpusimChange count)
{
    double newly = tally->newly[loss];
    double spared = tally->spared[loss];
    double noise = 3 * sqrt(newly + spared);
    /* One large job preempts many, so where both sides preempt, the replicates must agree too. */
    if (loss == LOSS_PREEMPTED && count.before > 0 && count.after > 0 && trend_of(count) == STAYS)
        return STAYS;
    if (newly - spared > noise || (newly > 0 && spared == 0 && count.mean_before == count.before &&
                                   count.mean_after >= count.before + 1))
        return RISES;
    if (spared - newly > noise ||
        (spared > 0 && newly == 0 && count.mean_after == count.after && count.mean_before >= count.after + 1))
        return FALLS;
    return STAYS;
}

static Trend trend_of_losses(const GpusimComparison *comparison, const Tally *tally)
{
    gboolean rises = tally->newly[LOSS_REJECTED] > 0; /* no chance decides which jobs are refused */
    gboolean falls = FALSE;
    for (Loss loss = 0; loss < LOSS_KINDS; loss++) {
        Trend trend = trend_of_loss(tally, loss, change_of(comparison, loss_metrics[loss]));
        rises |= trend == RISES;
        falls |= trend == FALLS;
    }
    return rises ? RISES : falls ? FALLS : STAYS;
}

/* Whether any count of lost jobs has grown beyond the replicates' noise: enough to spoil a gain. */
static gboolean may_lose_jobs(const GpusimComparison *comparison)
{
    for (Loss loss = 0; loss < LOSS_KINDS; loss++)
        if (trend_of(change_of(comparison, loss_metrics[loss])) == RISES)
            return TRUE;
    return FALSE;
}

static Trend trend_of_run_times(const Tally *tally, double least_s)
{
    double delta_s = tally->run_after_s - tally->run_before_s;
    return !(fabs(delta_s) > least_s) ? STAYS : delta_s < 0 ? FALLS : RISES;
}

typedef struct {
    guint waiting;           /* users who wait in either scenario */
    guint moving[3];         /* those of them whose mean wait moves, by 1 + its Trend */
    guint clearly_moving[3]; /* likewise, beyond the noise */
    gboolean any_group_gains;
} Users;

int movement_of_user(const GpusimChange *change)
{
    double longer_s = fmax(change->mean_before, change->mean_after);
    double delta_s = change->mean_after - change->mean_before;
    if (!(fabs(delta_s) >= fmax(least_user_s, least_user_share * longer_s)) || delta_s * change->delta <= 0)
        return STAYS;
    return delta_s < 0 ? FALLS : RISES;
}

static Users count_users(const GpusimComparison *comparison)
{
    Users users = {0};
    GpusimChange change = {.size = sizeof change};
    for (gsize i = 0; gpusim_comparison_get_change(comparison, i, &change); i++) {
        users.any_group_gains |= *change.key != '\0' && trend_of(change) == FALLS;
        double longer_s = fmax(change.mean_before, change.mean_after);
        if (strcmp(change.key, "user") != 0 || !(longer_s >= least_user_s))
            continue;
        users.waiting++;
        if (movement_of_user(&change) == STAYS)
            continue;
        users.moving[1 + movement_of_user(&change)]++;
        users.clearly_moving[1 + trend_of(change)]++;
    }
    return users;
}

static gboolean most_move(const Users *users, Trend trend)
{
    return 2 * users->moving[1 + trend] > users->waiting;
}

/* With no clear change in the mean, it takes a user on each side whose own change is clear. */
static gboolean gain_at_others_cost(const Users *users)
{
    return users->clearly_moving[1 + FALLS] > 0 && users->clearly_moving[1 + RISES] > 0 &&
           (most_move(users, FALLS) || most_move(users, RISES));
}

typedef struct {
    Trend waits, turnaround, run_times, losses, cost_of_stops;
    Users users;
} Evidence;

static Verdict verdict(VerdictKind kind, const char *reason)
{
    return (Verdict){.kind = kind, .reason = reason, .remedy = ""};
}

static Verdict judge_shorter_waits(const Evidence *evidence)
{
    if (evidence->losses == RISES)
        return verdict(VERDICT_TRADE_OFF, "Waits fall, but jobs are refused or killed.");
    if (evidence->run_times == RISES && evidence->turnaround != FALLS)
        return verdict(VERDICT_TRADE_OFF, "Waits fall, but jobs run slower and do not clearly end sooner.");
    if (most_move(&evidence->users, RISES))
        return verdict(VERDICT_TRADE_OFF, "Jobs wait less on average, but most users wait longer.");
    return verdict(VERDICT_BETTER, "Jobs wait less.");
}

static Verdict judge_longer_waits(const Evidence *evidence)
{
    if (most_move(&evidence->users, FALLS))
        return verdict(VERDICT_TRADE_OFF, "Most users wait less, but jobs wait longer on average.");
    if (evidence->losses == RISES)
        return verdict(VERDICT_WORSE, "Jobs wait longer, and some are refused or killed.");
    if (evidence->losses == FALLS)
        return verdict(VERDICT_TRADE_OFF, "Fewer jobs are refused or killed, but waits rise.");
    if (evidence->run_times == FALLS && evidence->turnaround != RISES)
        return verdict(VERDICT_TRADE_OFF, "Jobs run faster, but wait longer.");
    return verdict(VERDICT_WORSE, "Jobs wait longer.");
}

static Verdict judge_steady_waits(const Evidence *evidence)
{
    if (evidence->losses == RISES && evidence->users.any_group_gains)
        return verdict(VERDICT_TRADE_OFF, "Some jobs wait less, but others are refused or killed.");
    if (evidence->losses == RISES)
        return verdict(VERDICT_WORSE, "Jobs are refused or killed, with no clear gain for the others.");
    if (evidence->run_times == RISES && evidence->turnaround == RISES)
        return verdict(VERDICT_WORSE, "Jobs run slower and end later.");
    if (evidence->run_times == FALLS && evidence->turnaround == FALLS)
        return verdict(VERDICT_BETTER, "Jobs run faster and end sooner.");
    if (evidence->cost_of_stops == FALLS && evidence->turnaround == FALLS &&
        !most_move(&evidence->users, RISES))
        return verdict(VERDICT_BETTER, "Stopped jobs lose less work, and jobs end sooner.");
    if (gain_at_others_cost(&evidence->users))
        return verdict(VERDICT_TRADE_OFF, most_move(&evidence->users, FALLS)
                                              ? "Most users wait less, and others pay for it."
                                              : "Most users wait longer, and others gain by it.");
    return verdict(VERDICT_UNCLEAR, "The difference is within the noise.");
}

Verdict judge_replays(const GpusimComparison *comparison, const GpusimSchedule *before,
                      const GpusimSchedule *after)
{
    if (gpusim_comparison_get(comparison, "identical") > 0 &&
        gpusim_comparison_get(comparison, "jobs.compared") == 0)
        return (Verdict){.kind = VERDICT_CANNOT_TELL,
                         .reason =
                             "There is nothing to compare: every job is rejected, held or already running.",
                         .remedy = "Give a trace, or a window of it, with jobs that wait for this cluster."};
    if (gpusim_comparison_get(comparison, "identical") > 0)
        return verdict(VERDICT_UNCLEAR, "Nothing changes: every job waits and runs as long as before.");
    Tally tally = tally_jobs(before, after);
    GpusimChange wait = change_of(comparison, "wait.mean");
    Evidence evidence = {.waits = trend_of(wait),
                         .turnaround = trend_of(change_of(comparison, "turnaround.mean")),
                         .run_times = trend_of_run_times(&tally, least_run_share * tally.run_before_s),
                         .losses = trend_of_losses(comparison, &tally),
                         .cost_of_stops = trend_of(change_of(comparison, "stops.gpu_hours")),
                         .users = count_users(comparison)};

    /* A gain is held to more: slowness that takes a tenth of it back counts, as does any clear loss. */
    if (evidence.waits == FALLS && trend_of_run_times(&tally, -wait.delta * tally.completed / 10) == RISES)
        evidence.run_times = RISES;
    if (evidence.waits == FALLS && may_lose_jobs(comparison))
        evidence.losses = RISES;

    Verdict result = evidence.waits == FALLS   ? judge_shorter_waits(&evidence)
                     : evidence.waits == RISES ? judge_longer_waits(&evidence)
                                               : judge_steady_waits(&evidence);
    result.loses_jobs = evidence.losses == RISES;
    result.slows_jobs = evidence.run_times == RISES;
    return result;
}
