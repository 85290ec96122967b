#include "engine/jobs/pace.h"

#include "base/duration.h"
#include "whatif/gpu-types.h"

/* The slowest of its GPUs sets the pace. `is_assumed` tells whether one of them is of another type than the
 * job's own. */
static double gpu_speed(const Replay *replay, const Run *run, const Pace *pace, gboolean *is_assumed)
{
    const GpusimCluster *cluster = replay->cluster;
    double slowest = G_MAXDOUBLE;
    FOREACH_SITE (site, replay->schedule, run)
        for (guint32 gpu = 0; gpu < site->gpus; gpu++) {
            const GpuGroup *group = node_gpu_group(&cluster->nodes[site->node], site->devices[gpu]);
            double speed = speed_on(cluster, pace, group);
            slowest =
                MIN(slowest, speed > 0 ? speed : 1); /* a job of the record may be where it cannot run */
            *is_assumed |= is_other_type(pace, group);
        }
    return slowest < G_MAXDOUBLE ? slowest : 1;
}

/* A job that really ran past its limit may do so again, in proportion, unless the limit was lowered. */
static gint64 time_allowed_s(const Replay *replay, const RunningJob *running, const Job *job)
{
    gint64 limit_s = running->run->limit_s;
    if (trace_pace(replay->trace, job)->limit_is_short)
        return limit_s;
    if (job->limit_s < 0 && replay->admission->knows_run_times)
        return GPUSIM_UNLIMITED;
    gint64 own_s = admission_own_limit(replay->admission, job, replay_client(replay, running->entry));
    if (job->run_s <= own_s ||
        (job->limit_s < 0 && replay->cluster->partitions[running->run->partition].has_new_limit))
        return limit_s;
    return own_s > 0 ? slowed_seconds((double)job->run_s, (double)limit_s / (double)own_s) : job->run_s;
}

void pace_start(Replay *replay, RunningJob *running)
{
    const Job *job = replay_job(replay, running->entry);
    Run *run = running->run;
    const Pace *pace = trace_pace(replay->trace, job);
    gboolean is_assumed = FALSE;
    double speed = gpu_speed(replay, run, pace, &is_assumed);
    double slowdown = pace->slowdown / speed;

    /* How much a job had left to do is known only if it came to an end of its own. */
    if (!job_ended(job))
        slowdown = 1;
    else if (job->fate != FATE_COMPLETED)
        slowdown = MAX(1, slowdown);
    running->pace = slowdown;
    gint64 needed_s = slowed_seconds(running->work_left_s, slowdown);
    gint64 allowed_s = time_allowed_s(replay, running, job);
    if (is_assumed && speed < 1) /* no job is killed by an assumption */
        allowed_s = slowed_seconds((double)allowed_s, 1 / speed);
    running->work_left_s = (double)MIN(needed_s, allowed_s);
    running->is_cut_short = needed_s > allowed_s && job_ended(job) && job->fate != FATE_TIMEOUT;
    run->cut_off = running->is_cut_short;
    run->end = MAX(replay->now, MIN(run->start + MIN(needed_s, allowed_s), running->deadline));
}

void pace_end(Replay *replay, RunningJob *running)
{
    GpusimSchedule *schedule = replay->schedule;
    Run *run = running->run;
    const Job *job = replay_job(replay, running->entry);
    const Pace *pace = trace_pace(replay->trace, job);
    if (pace != NULL && pace->is_uncertain) {
        schedule->shared_s += (double)(run->end - run->start);
        schedule->shared_work_s += (double)(run->end - run->start) / pace->slowdown;
    }
    run->cut_off = run->cut_off && running->preempted == 0;
    if (!run->cut_off)
        return;
    run->state = RUN_TIMEOUT;
    run->reason = names_intern(schedule->reasons,
                               !running->is_cut_short      ? "slowed by sharing, it reached its time limit"
                               : job->run_s > run->limit_s ? "it reached its lowered time limit"
                                                           : "running slower, it reached its time limit");
}
