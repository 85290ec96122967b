#include "engine/jobs/events.h"

#include "engine/jobs/accrual.h"
#include "engine/jobs/archive.h"
#include "engine/jobs/arrivals.h"
#include "engine/jobs/by-service.h"
#include "engine/jobs/dependencies.h"
#include "engine/jobs/lifecycle.h"
#include "engine/jobs/outages.h"
#include "engine/jobs/sharing.h"
#include "engine/jobs/state.h"
#include "engine/jobs/suspension.h"
#include "engine/jobs/victims.h"
#include "engine/jobs/warm-start.h"

enum {
    MOST_FRUITLESS_STOPS = 10000,
    MORE_FOR_EACH_JOB = 20
};

void jobs_begin(Replay *replay)
{
    Jobs *jobs = replay->jobs = g_new(Jobs, 1);
    *jobs = (Jobs){.next_arrival = replay->admission->entries,
                   .suspended = g_ptr_array_new(),
                   .back_off_ends = {.item_size = sizeof(gint64)}};
    if (setup_has_timers(replay->setup) &&
        gpusim_setup_has_behaviour(replay->setup, GPUSIM_BEHAVIOUR_TIMED_PASS_BEFORE_ENDS))
        jobs->punctual_end = EVENT_END_AFTER_PASS;
    if (replay->setup->preempts)
        jobs->victims = victims_new(replay);
    jobs->dependencies = dependencies_new(replay, release_job);
    jobs->accrual = accrual_new(replay);
    jobs->sharing = sharing_new(replay);
    warm_start(replay);
    expect_outages(replay);
}

static void copy_running_jobs(Replay *copy, const Replay *original)
{
    Jobs *jobs = copy->jobs;
    jobs->records = (Pool){0};
    jobs->by_end = running_jobs_copy(original->jobs->by_end, copy->schedule);
    pool_stock(&jobs->records, sizeof(RunningJob), jobs->by_end->count);
    for (guint number = 0; number < jobs->by_end->count; number++) {
        QueueEntry *entry = &copy->admission->entries[running_jobs_at(jobs->by_end, number)->entry];
        RunningJob *running = pool_take(&jobs->records, sizeof(RunningJob));
        *running = *entry->running;
        running->entry = entry;
        running->run = replay_run(copy, entry);
        running->lent = copy_items(running->lent, (gsize)running->run->nodes * copy->layout->width);
        entry->running = running;
    }
    jobs->suspended = running_jobs_in_copy(copy, original, original->jobs->suspended);
}

void jobs_copy(Replay *copy, const Replay *original)
{
    Jobs *jobs = copy->jobs = copy_struct(original->jobs);
    jobs->next_arrival = entry_in_copy(copy, original, jobs->next_arrival);
    jobs->events = heap_copy(&jobs->events);
    for (guint i = 0; i < jobs->events.count; i++)
        if (jobs->events.items[i].kind != EVENT_DELAY_OVER) /* for prefetch_next_end() */
            archive_fetch(copy, jobs->events.items[i].subject);
    jobs->outages = heap_copy(&jobs->outages);
    copy_running_jobs(copy, original);
    jobs->dependencies = dependencies_copy(jobs->dependencies);
    jobs->accrual = accrual_copy(copy, original);
    jobs->sharing = sharing_copy(copy, original);
    jobs->victims = jobs->victims != NULL ? victims_new(copy) : NULL;
    jobs->back_off_ends = cow_array_copy(&jobs->back_off_ends);
    jobs->array_ages = NULL;
    jobs->stopping = array_copy(jobs->stopping);
    jobs->by_service = NULL;
}

void jobs_end(Replay *replay)
{
    Jobs *jobs = replay->jobs;
    dependencies_free(jobs->dependencies);
    g_clear_pointer(&jobs->accrual, accrual_free);
    sharing_free(jobs->sharing);
    g_clear_pointer(&jobs->victims, victims_free);
    cow_array_clear(&jobs->back_off_ends);
    g_clear_pointer(&jobs->array_ages, g_hash_table_unref);
    g_clear_pointer(&jobs->by_end, running_jobs_free);
    g_clear_pointer(&jobs->by_service, by_service_free);
    g_clear_pointer(&jobs->stopping, g_array_unref);
    for (guint i = 0; i < jobs->suspended->len; i++)
        g_free(((RunningJob *)g_ptr_array_index(jobs->suspended, i))->lent);
    g_ptr_array_unref(jobs->suspended);
    heap_clear(&jobs->events);
    heap_clear(&jobs->outages);
    pool_clear(&jobs->records);
    g_free(jobs);
}

static gint64 first_time(const Heap *heap)
{
    return heap->count > 0 ? heap->items[0].time : NEVER;
}

/* With no event to come no job runs, so an outage needs no instant. */
gint64 jobs_next_event(const Replay *replay)
{
    const Jobs *jobs = replay->jobs;
    return jobs->events.count > 0 ? MIN(jobs->events.items[0].time, first_time(&jobs->outages)) : NEVER;
}

gint64 jobs_next_arrival(const Replay *replay)
{
    const QueueEntry *next = replay->jobs->next_arrival;
    return next->job != NO_JOB ? MAX(replay->now, replay_run(replay, next)->submit) : NEVER;
}

static void handle(Replay *replay, Event event)
{
    if (event.kind == EVENT_DELAY_OVER) {
        dependencies_end_delay(replay, event.subject);
        return;
    }
    QueueEntry *entry = replay_entry(replay, event.subject);
    if (event.kind == EVENT_END_AFTER_PASS)
        replay->changes |= GPUSIM_CHANGE_LATE_END;
    if (event.kind == EVENT_CANCEL)
        cancel_job(replay, entry);
    else if (event.kind == EVENT_ELIGIBLE)
        release_job(replay, entry, AWAITS_TIME);
    else if (event.kind == EVENT_SWITCH_WAIT_OVER)
        stop_waiting_for_switches(replay, entry);
    else if (event.kind == EVENT_OVERRUN)
        check_overrun(replay, entry);
    else if (entry->state != ENTRY_RUNNING ||
             entry->running->run->end + entry->running->lag_s != event.time || entry->running->lent != NULL)
        return; /* its end has moved since */
    else if (entry->running->is_booting)
        finish_boot(replay, entry->running);
    else
        end_job(replay, entry);
}

/* By the time a job ends, its records have left the processor's cache. The event after the next is among the
 * two that follow it in the heap. GCC would drop a call that does nothing but prefetch. */
__attribute__((always_inline)) static inline void prefetch_next_end(const Replay *replay)
{
    const Event *events = replay->jobs->events.items;
    const QueueEntry *entries = replay->admission->entries;
    if (replay->jobs->events.count < 3 || events[0].kind == EVENT_DELAY_OVER ||
        events[1].kind == EVENT_DELAY_OVER || events[2].kind == EVENT_DELAY_OVER)
        return;
    const QueueEntry *next = &entries[events[0].subject];
    __builtin_prefetch(&entries[events[1].subject]);
    __builtin_prefetch(&entries[events[2].subject]);
    if (next->state != ENTRY_RUNNING)
        return;
    __builtin_prefetch(next->running);
    __builtin_prefetch(&next->running->lag_s);
    __builtin_prefetch(&replay_run(replay, next)->start);
    __builtin_prefetch(&replay_run(replay, next)->state);
    __builtin_prefetch(&replay_job(replay, next)->failed);
}

void jobs_catch_up(Replay *replay, guint known_jobs, gboolean is_new_second)
{
    Jobs *jobs = replay->jobs;
    for (;;) {
        if (first_time(&jobs->events) == replay->now) {
            if (is_new_second && jobs->events.items[0].kind == EVENT_END_AFTER_PASS)
                break;
            handle(replay, heap_pop(&jobs->events));
        } else if (first_time(&jobs->outages) <= replay->now) {
            strike_outages(replay);
        } else {
            break;
        }
    }
    prefetch_next_end(replay);
    if (jobs->suspended->len > 0)
        resume_jobs(replay);
    accrual_update_queue(replay);
    for (QueueEntry *next = jobs->next_arrival;
         next->job < known_jobs && replay_run(replay, next)->submit <= replay->now;
         next = jobs->next_arrival = archive_fetch(replay, replay_index_of(replay, next_job_entry(next))))
        submit_job(replay, next);
    queue_sweep(replay->queue);
}

gboolean jobs_get_nowhere(const Replay *replay)
{
    gint64 arrived = replay->jobs->next_arrival - replay->admission->entries;
    return replay->jobs->fruitless_stops > MOST_FRUITLESS_STOPS + MORE_FOR_EACH_JOB * arrived;
}

double jobs_get_progress(const Replay *replay)
{
    return (double)(replay->jobs->next_arrival - replay->admission->entries) /
           MAX(1, replay->admission->entry_count);
}
