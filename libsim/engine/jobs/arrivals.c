#include "engine/jobs/arrivals.h"

#include "base/duration.h"
#include "engine/jobs/accrual.h"
#include "engine/jobs/archive.h"
#include "engine/jobs/dependencies.h"
#include "engine/jobs/state.h"

static void join_queue(Replay *replay, QueueEntry *first, gint64 since)
{
    const Admission *admission = replay->admission;
    const Job *job = replay_job(replay, first);
    for (QueueEntry *entry = first; entry->job == first->job; entry++) {
        const Client *client = replay_client(replay, entry);
        Applicant applicant = {job,          client,
                               entry->shape, admission_limit(admission, job, client),
                               since,        replay_index_of(replay, entry)};
        gint64 planned_s =
            replay_ignores_plans(replay, entry) ? MIN(applicant.limit_s, MINUTE_S) : applicant.limit_s;
        PriorityTerms terms = priority_get_terms(replay->priority, &applicant);
        if (replay->listener.rank != NULL)
            terms.rank = replay->listener.rank(replay->listener.pass, entry, applicant.limit_s,
                                               priority_compute(replay->priority, &terms, -G_MAXDOUBLE));
        queue_add(replay->queue, entry, applicant.limit_s, planned_s, terms,
                  admission->limits.any && limits_of(&admission->limits, client)->len > 0);
    }
    replay->counts.queued++;
    if (first->was_put_off)
        replay->counts.put_off_s += (double)(replay->now - replay_run(replay, first)->eligible);
    replay->changes |= GPUSIM_CHANGE_QUEUE;
}

/* The earliest recorded eligible time among the tasks of an array that were submitted together. */
static gint64 find_array_age(const Replay *replay, const QueueEntry *entry, const char *prefix)
{
    const QueueEntry *task = &replay->admission->origin_entries[replay_index_of(replay, entry)];
    gint64 submit = replay_job(replay, task)->submit;
    gint64 earliest = NEVER;
    while (task[-1].job != NO_JOB && replay_job(replay, task - 1)->submit == submit)
        task--;
    for (; task->job != NO_JOB && replay_job(replay, task)->submit == submit; task++) {
        const Job *job = replay_job(replay, task);
        if (job->eligible != GPUSIM_NO_TIME && g_str_has_prefix(job->id, prefix))
            earliest = MIN(earliest, job->eligible);
    }
    return earliest;
}

/* A throttle puts off the time that sacct shows as Eligible, but the task ages with its array all along. */
static gint64 ageing_since(const Replay *replay, const QueueEntry *entry, gint64 eligible)
{
    const Run *run = replay_run(replay, entry);
    if (!entry->is_task || eligible <= run->submit || run->earlier != 0)
        return eligible;
    const Job *job = replay_job(replay, entry);
    if (trace_request(replay->trace, job)->dependency != 0)
        return eligible;
    if (replay->jobs->array_ages == NULL)
        replay->jobs->array_ages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *prefix = g_strndup(job->id, strcspn(job->id, "_") + 1);
    char *key = g_strdup_printf("%s%" G_GINT64_FORMAT, prefix, job->submit);
    gint64 *earliest = g_hash_table_lookup(replay->jobs->array_ages, key);
    if (earliest == NULL) {
        earliest = g_new(gint64, 1);
        *earliest = find_array_age(replay, entry, prefix);
        g_hash_table_insert(replay->jobs->array_ages, g_steal_pointer(&key), earliest);
    }
    g_free(key);
    return CLAMP(*earliest, run->submit, eligible);
}

void release_job(Replay *replay, QueueEntry *entry, Awaited what)
{
    if (!(entry->awaits & what))
        return;
    entry->awaits &= ~what;
    Run *run = replay_run(replay, entry);
    if (what & AWAITS_DEPENDENCY)
        run->eligible = MAX(run->eligible, replay->now);
    gint64 unthrottled = run->eligible;
    if (what & AWAITS_ARRAY_SLOT)
        run->eligible = MAX(run->eligible, replay->now);
    if (entry->awaits & ~AWAITS_ARRAY_SLOT)
        return;
    gint64 since = accrual_join(replay, entry,
                                entry->was_put_off ? replay->now : ageing_since(replay, entry, unthrottled));
    if (entry->awaits == AWAITS_ARRAY_SLOT)
        dependencies_ask_for_slot(replay, entry);
    else
        join_queue(replay, entry, since);
}

/* A job over a limit on submitted jobs is put off until it is allowed, as its owner would do. */
static void try_to_accept(Replay *replay, QueueEntry *entry)
{
    Limits *limits = &replay->admission->limits;
    const Check *check = limits->any ? limits_check_submission(limits, replay_client(replay, entry)) : NULL;
    if (check != NULL) {
        g_queue_push_tail(&limits_counter(limits, check)->put_off,
                          GUINT_TO_POINTER(replay_index_of(replay, entry)));
        entry->was_put_off = TRUE;
        return;
    }
    if (limits->any)
        limits_count_submission(limits, replay_client(replay, entry), 1);
    gboolean interactive =
        (trace_request(replay->trace, replay_job(replay, entry))->flags & REQUEST_INTERACTIVE) != 0;
    if (setup_has_timers(replay->setup)) /* other policies hear only of eligible jobs */
        replay->changes |= interactive ? GPUSIM_CHANGE_INTERACTIVE : GPUSIM_CHANGE_SUBMISSION;
    release_job(replay, entry, AWAITS_SUBMISSION);
}

void submit_job(Replay *replay, QueueEntry *entry)
{
    const Job *job = replay_job(replay, entry);
    gint64 eligible = replay_run(replay, entry)->eligible;
    if (!(entry->awaits & AWAITS_SUBMISSION))
        return;
    archive_note_change(replay, entry);
    if (job->fate == FATE_CANCELLED && job->end <= replay->now) {
        cancel_job(replay, entry);
        return;
    }
    if (job->fate == FATE_CANCELLED)
        expect_event(replay, EVENT_CANCEL, job->end, entry);
    if (eligible > replay->now) {
        entry->awaits |= AWAITS_TIME;
        expect_event(replay, EVENT_ELIGIBLE, eligible, entry);
    }
    for (QueueEntry *own = entry; own->job == entry->job; own++)
        if (own->shape->switches > 0) /* Slurm first tries a job as it is submitted */
            expect_event(replay, EVENT_SWITCH_WAIT_OVER,
                         MAX(replay->now + 1, replay_run(replay, entry)->submit + own->shape->switch_wait_s),
                         own);
    try_to_accept(replay, entry);
}

void stop_waiting_for_switches(Replay *replay, QueueEntry *entry)
{
    if (entry->state != ENTRY_WAITING) {
        entry->shape = entry->shape->any_switches;
        return;
    }
    queue_change_shape(replay->queue, entry, entry->shape->any_switches);
    replay->changes |= GPUSIM_CHANGE_QUEUE;
}

void leave_queue(Replay *replay, QueueEntry *entry)
{
    replay->counts.queued -= entry->state == ENTRY_WAITING;
    for (QueueEntry *own = first_entry_of(entry); own->job == entry->job; own++)
        if (own->state == ENTRY_WAITING)
            queue_remove(replay->queue, own);
    accrual_leave(replay, first_entry_of(entry));
}

void cancel_job(Replay *replay, QueueEntry *entry)
{
    if (run_started(replay_run(replay, entry)))
        return; /* it runs until now */
    if (entry->state == ENTRY_WAITING)
        replay->changes |= GPUSIM_CHANGE_QUEUE | GPUSIM_CHANGE_CANCELLATION;
    leave_queue(replay, entry);
    dependencies_note_start(replay, entry);
    retire_job(replay, entry, FALSE);
}

static void accept_those_put_off(Replay *replay, const Client *client)
{
    const GArray *checks = limits_of(&replay->admission->limits, client);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        Counter *counter = limits_counter(&replay->admission->limits, check);
        for (guint left = counter->put_off.length; left > 0 && counter->held < check->value; left--) {
            QueueEntry *entry = replay_entry(replay, GPOINTER_TO_UINT(g_queue_pop_head(&counter->put_off)));
            if (!(entry->awaits & AWAITS_NOTHING_MORE))
                try_to_accept(replay, entry);
        }
    }
}

void retire_job(Replay *replay, QueueEntry *entry, gboolean succeeded)
{
    Limits *limits = &replay->admission->limits;
    gboolean was_counted = !(entry->awaits & AWAITS_SUBMISSION);
    archive_note_change(replay, entry);
    entry->awaits |= AWAITS_NOTHING_MORE;
    replay->counts.ended++;
    if (limits->any && was_counted) {
        limits_count_submission(limits, replay_client(replay, entry), -1);
        accept_those_put_off(replay, replay_client(replay, entry));
    }
    dependencies_note_end(replay, entry, succeeded);
}
