#include "engine/jobs/stops.h"

#include "engine/jobs/checkpoints.h"
#include "engine/jobs/lifecycle.h"
#include "engine/jobs/state.h"
#include "engine/requests/together.h"

gboolean can_be_stopped(const Replay *replay, const QueueEntry *entry)
{
    const RunningJob *running = entry->running;
    return entry->state == ENTRY_RUNNING && running->preempted == 0 && !running->is_booting &&
           running->lent == NULL && running->run->end > replay->now;
}

static void stop_run(Replay *replay, RunningJob *running, gint64 end)
{
    guint32 index = (guint32)(running->entry - replay->admission->entries);
    if (replay->jobs->stopping == NULL)
        replay->jobs->stopping = g_array_new(FALSE, FALSE, sizeof index);
    g_array_append_val(replay->jobs->stopping, index);
    running->is_stopping = TRUE;
    running->preempted = PREEMPT_REQUEUE;
    running->unplanned_s = running->lag_s = 0;
    running->run->end = running->grace_end = end;
    if (end == replay->now) {
        end_job(replay, running->entry);
        return;
    }
    const Job *job = replay_job(replay, running->entry);
    move_span(replay, running, MIN(running->span.until, end));
    expect_end(replay, running, job->fate == FATE_CANCELLED ? MIN(end, job->end) : end);
}

/* The components of a heterogeneous job leave together, so that they start together again. */
gboolean stop_job(Replay *replay, const QueueEntry *entry)
{
    const QueueEntry *first = entry;
    const QueueEntry *end = entry + 1;
    while (entry->is_component && are_components_of_one(replay->trace, first - 1, entry))
        first--;
    while (entry->is_component && are_components_of_one(replay->trace, end, entry))
        end++;
    gint64 save_s = 0;
    for (const QueueEntry *each = first; each < end; each++)
        if (can_be_stopped(replay, each))
            save_s = MAX(save_s, checkpoints_time_to_save_s(replay, each->running));
    for (const QueueEntry *each = first; each < end; each++)
        if (can_be_stopped(replay, each))
            stop_run(replay, each->running, replay->now + save_s);
    return save_s == 0;
}

const RunningJob *get_stopping_job(const Replay *replay, guint place)
{
    const GArray *stopping = replay->jobs->stopping;
    return stopping != NULL && place < stopping->len
               ? replay->admission->entries[g_array_index(stopping, guint32, place)].running
               : NULL;
}
