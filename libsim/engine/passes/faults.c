/* Telling when a policy does what cannot be done. The engine never goes along with it, so the schedule stays
 * sound until the replay stops. */
#include "engine/jobs/events.h"
#include "engine/jobs/running.h"
#include "engine/passes/state.h"

enum {
    MOST_REQUEUE_ROUNDS_PER_JOB = 100
};

void blame_policy(GpusimPass *pass, const char *format, ...)
{
    if (pass->fault != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    pass->fault = g_error_new_valist(GPUSIM_ERROR, GPUSIM_ERROR_POLICY, format, arguments);
    va_end(arguments);
}

gboolean pass_check_faults(const GpusimPass *pass, GError **error)
{
    if (pass->fault != NULL)
        g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY, "policy %s %s",
                    pass->replay->setup->policy->kind.name, pass->fault->message);
    return pass->fault == NULL;
}

/* For a job that the policy tries to start though it does not wait. The policy cannot know that a start in
 * another partition, or of another component, took this entry along. */
void faults_check_start(GpusimPass *pass, const QueueEntry *entry)
{
    const Replay *replay = pass->replay;
    if (entry == NULL) {
        blame_policy(pass, "tried to start NULL, which gpusim_pass_next() returns after the last job");
        return;
    }
    const Run *run = replay_run(replay, entry);
    gboolean went_along = run->start == replay->now &&
                          (entry->state != ENTRY_RUNNING || entry->is_component) &&
                          !(first_entry_of(entry)->awaits & AWAITS_NOTHING_MORE);
    gboolean is_stopping = entry->state == ENTRY_RUNNING && entry->running->is_stopping;
    if (run_started(run) && !went_along && !is_stopping)
        blame_policy(pass, "tried to start job %s twice; it started at %" G_GINT64_FORMAT,
                     replay_job(replay, entry)->id, run->start);
}

/* A policy that requeues jobs and starts them again, for ever, would never end. */
void faults_note_preemption(GpusimPass *pass, const QueueEntry *preemptor)
{
    const Replay *replay = pass->replay;
    guint requeues = replay->schedule->earlier_runs->len;
    pass->requeue_rounds += requeues != pass->requeues_seen;
    pass->requeues_seen = requeues;
    if (pass->requeue_rounds > (guint64)MOST_REQUEUE_ROUNDS_PER_JOB * replay->admission->entry_count)
        blame_policy(pass,
                     "keeps preempting jobs, last for job %s, and starting them again, so that none ends",
                     replay_job(replay, preemptor)->id);
}

void faults_note_stop(GpusimPass *pass, const QueueEntry *entry)
{
    if (jobs_get_nowhere(pass->replay))
        blame_policy(
            pass,
            "stops jobs for ever, last job %s: they start again and are stopped before they have saved "
            "any work; let them run for longer, or give them checkpoints",
            replay_job(pass->replay, entry)->id);
}

/* A waiting job that the policy has stopped, or NULL. */
static const QueueEntry *find_abandoned(const Replay *replay)
{
    for (const QueueEntry *entry = replay->admission->entries; entry->job != NO_JOB; entry++)
        if (entry->state == ENTRY_WAITING &&
            attained_before(replay->schedule, replay_run(replay, entry))->by_policy)
            return entry;
    return NULL;
}

const QueueEntry *pass_find_neglected(GpusimPass *pass)
{
    Replay *replay = pass->replay;
    gpusim_pass_rewind(pass, G_MAXUINT);
    const QueueEntry *entry = gpusim_pass_next(pass);
    if (entry == NULL || entry->is_component)
        return NULL;
    Search search = {entry->shape, .until = replay->now + planned_length_s(entry->batch->limit_s)};
    const Placement *found = planner_find_room(replay->planner, &search, &(Miss){0});
    return found != NULL && keep_to_limits(pass, entry, &search, found) != NULL ? entry : NULL;
}

static gboolean has_started_any(const Replay *replay)
{
    for (const QueueEntry *entry = replay->admission->entries; entry->job != NO_JOB; entry++)
        if (run_started(replay_run(replay, entry)) &&
            replay_run(replay, entry)->start >= replay->setup->first_submit)
            return TRUE;
    return FALSE;
}

gboolean pass_check_end(GpusimPass *pass, GError **error)
{
    const Replay *replay = pass->replay;
    /* Looking would forget the limits that were met late, which explain why jobs are left. */
    const QueueEntry *left =
        pass->fault == NULL && g_hash_table_size(pass->late_limits) == 0 ? pass_find_neglected(pass) : NULL;
    const QueueEntry *abandoned = left != NULL ? find_abandoned(replay) : NULL;
    if (abandoned != NULL)
        blame_policy(pass, "stopped job %s for ever: it never started it again, even on an empty cluster",
                     replay_job(replay, abandoned)->id);
    else if (left != NULL && !has_started_any(replay))
        blame_policy(pass, "never started a job, though there was room for job %s",
                     replay_job(replay, left)->id);
    else if (left != NULL)
        warn_as(replay->schedule->warnings, GPUSIM_KIND_MISLEADING,
                "The policy %s left jobs waiting for good on an empty cluster, such as job %s. They count as "
                "never started.",
                replay->setup->policy->kind.name, replay_job(replay, left)->id);
    return pass_check_faults(pass, error);
}
