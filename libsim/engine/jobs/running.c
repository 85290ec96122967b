#include "engine/jobs/running.h"

#include "engine/jobs/state.h"

void enlist_running_job(Replay *replay, const RunningJob *running)
{
    const Run *run = running->run;
    if (replay->jobs->by_end != NULL)
        running_jobs_insert(replay->jobs->by_end,
                            &(PlannedEnd){running->span.until, replay_index_of(replay, running->entry),
                                          schedule_first_site(replay->schedule, run)->node, run->sites,
                                          run->nodes});
}

void delist_running_job(Replay *replay, const RunningJob *running)
{
    if (replay->jobs->by_end != NULL)
        running_jobs_delete(replay->jobs->by_end, running->span.until,
                            replay_index_of(replay, running->entry));
}

RunningJobs *list_running_jobs(Replay *replay)
{
    if (G_LIKELY(replay->jobs->by_end != NULL))
        return replay->jobs->by_end;
    replay->jobs->by_end = g_new0(RunningJobs, 1);
    replay->jobs->by_end->schedule = replay->schedule;
    for (const QueueEntry *entry = replay->admission->entries; entry->job != NO_JOB; entry++)
        if (entry->state == ENTRY_RUNNING)
            enlist_running_job(replay, entry->running);
    return replay->jobs->by_end;
}

RunningJob *next_running_job(Replay *replay, const Bitset *nodes, guint *number)
{
    RunningJobs *running = list_running_jobs(replay);
    running_jobs_go_to(running, RUNNING_JOBS_NOW);
    if (nodes != NULL)
        *number = running_jobs_find_on(running, *number, running->count, nodes);
    return *number < running->count
               ? replay->admission->entries[running_jobs_at(running, (*number)++)->entry].running
               : NULL;
}

void expect_end(Replay *replay, RunningJob *running, gint64 end)
{
    running->run->end = end;
    expect_event(replay, running->lag_s > 0 ? EVENT_END : replay->jobs->punctual_end, end + running->lag_s,
                 running->entry);
}

void move_span(Replay *replay, RunningJob *running, gint64 until)
{
    Span moved = running->span;
    moved.until = until;
    if (until == running->span.until)
        return;
    delist_running_job(replay, running);
    FOREACH_SITE (site, replay->schedule, running->run) {
        Amount amounts[MAX_WIDTH];
        planner_remove_span(replay->planner, site->node, &running->span, amounts);
        planner_add_span(replay->planner, site->node, &moved, amounts);
    }
    running->span = moved;
    enlist_running_job(replay, running);
}

void amounts_held(const Replay *replay, const RunningJob *running, guint node, gboolean cpus_only,
                  Amount *amounts)
{
    const Layout *layout = replay->layout;
    amounts_copy(amounts, planner_get_span(replay->planner, node, &running->span), layout->width);
    for (guint i = 0; i < layout->first_tally && cpus_only; i++)
        if (i == MEMORY || i >= layout->first_bin)
            amounts[i] = 0;
}

GPtrArray *running_jobs_in_copy(const Replay *copy, const Replay *original, const GPtrArray *jobs)
{
    GPtrArray *copies = g_ptr_array_sized_new(jobs->len);
    for (guint i = 0; i < jobs->len; i++) {
        const RunningJob *running = jobs->pdata[i];
        g_ptr_array_add(copies, copy->admission->entries[replay_index_of(original, running->entry)].running);
    }
    return copies;
}
