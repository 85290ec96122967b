/* A run restores what earlier runs saved, and then works. It pauses to save after each interval of work, or
 * else saves at its end if it is stopped. All times here are on the run's own clock, which sharing slows. */
#include "engine/jobs/checkpoints.h"

#include "base/duration.h"

#include <math.h>

#define ROUNDING 1e-6

static Checkpoint checkpoint_of(const Replay *replay, const RunningJob *running)
{
    const Pace *pace = trace_pace(replay->trace, replay_job(replay, running->entry));
    return pace != NULL && pace->checkpoint.kind != CHECKPOINT_UNSTATED ? pace->checkpoint
                                                                        : replay->setup->checkpoint;
}

static double restore_s(const Replay *replay, const RunningJob *running, Checkpoint checkpoint)
{
    return attained_before(replay->schedule, running->run)->saved_s > 0 ? checkpoint.restore_s : 0;
}

static double elapsed_s(const Replay *replay, const RunningJob *running)
{
    return running->length_s - running->work_left_s +
           (double)(replay->now - running->since) / running->slowdown;
}

/* How much of the first so many seconds after the restore a job spends on periodic saves. */
static double saving_within_s(Checkpoint checkpoint, double seconds)
{
    if (checkpoint.kind != CHECKPOINT_PERIODIC)
        return 0;
    double period_s = (double)checkpoint.interval_s + checkpoint.save_s;
    return floor(seconds / period_s) * checkpoint.save_s +
           MAX(0, fmod(seconds, period_s) - checkpoint.interval_s);
}

void checkpoints_add_costs(Replay *replay, RunningJob *running)
{
    Checkpoint checkpoint = checkpoint_of(replay, running);
    Run *run = running->run;
    if (checkpoint.kind < CHECKPOINT_ON_STOP)
        return;
    double saves = checkpoint.kind == CHECKPOINT_PERIODIC
                       ? MAX(0, ceil(running->work_left_s / checkpoint.interval_s) - 1)
                       : 0;
    double restoring_s = restore_s(replay, running, checkpoint);
    running->length_s = running->work_left_s += restoring_s + saves * checkpoint.save_s;
    run->end = MAX(replay->now, MIN(run->start + slowed_seconds(running->length_s, 1), running->deadline));
    double rest_s = MIN(running->length_s, (double)(run->end - run->start)) - restoring_s;
    run->wasted_s = (guint32)MIN(restoring_s + saving_within_s(checkpoint, MAX(0, rest_s)), G_MAXUINT32);
}

gint64 checkpoints_time_to_save_s(const Replay *replay, const RunningJob *running)
{
    Checkpoint checkpoint = checkpoint_of(replay, running);
    return checkpoint.kind == CHECKPOINT_ON_STOP &&
                   elapsed_s(replay, running) > restore_s(replay, running, checkpoint)
               ? checkpoint.save_s
               : 0;
}

static double kept_s(const Replay *replay, const RunningJob *running)
{
    Checkpoint checkpoint = checkpoint_of(replay, running);
    double since_restore_s = elapsed_s(replay, running) - restore_s(replay, running, checkpoint) + ROUNDING;
    if (checkpoint.kind == CHECKPOINT_PERIODIC)
        return floor(since_restore_s / ((double)checkpoint.interval_s + checkpoint.save_s)) *
               checkpoint.interval_s;
    return checkpoint.kind == CHECKPOINT_ON_STOP && !running->has_lost_node
               ? floor(since_restore_s - checkpoint.save_s / running->slowdown)
               : 0;
}

double checkpoints_settle(const Replay *replay, const RunningJob *running)
{
    Run *run = running->run;
    double work_s = MAX(0, kept_s(replay, running));
    double kept_share = work_s > 0 ? work_s / elapsed_s(replay, running) : 0;
    run->wasted_s = (guint32)CLAMP(round((double)(run->end - run->start) * (1 - kept_share)), 0, G_MAXUINT32);
    return work_s / running->pace;
}
