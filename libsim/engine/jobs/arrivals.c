#include "engine/jobs/arrivals.h"

#include "engine/jobs/accrual.h"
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
                               since,        (gsize)(entry - admission->entries)};
        queue_add(replay->queue, entry, applicant.limit_s, priority_get_terms(replay->priority, &applicant),
                  admission->limits.any && limits_of(&admission->limits, client)->len > 0);
    }
    replay->changes |= GPUSIM_CHANGE_QUEUE;
}

void release_job(Replay *replay, QueueEntry *entry, Awaited what)
{
    if (!(entry->awaits & what))
        return;
    entry->awaits &= ~what;
    Run *run = replay_run(replay, entry);
    if (what & (AWAITS_DEPENDENCY | AWAITS_ARRAY_SLOT))
        run->eligible = MAX(run->eligible, replay->now);
    if (entry->awaits & ~AWAITS_ARRAY_SLOT)
        return;
    gint64 since = accrual_join(replay, entry, entry->was_put_off ? replay->now : run->eligible);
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
        g_queue_push_tail(&check->counter->put_off, entry);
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
    try_to_accept(replay, entry);
}

void leave_queue(Replay *replay, QueueEntry *entry)
{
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
        for (guint left = check->counter != NULL ? check->counter->put_off.length : 0;
             left > 0 && check->counter->held < check->value; left--) {
            QueueEntry *entry = g_queue_pop_head(&check->counter->put_off);
            if (!(entry->awaits & AWAITS_NOTHING_MORE))
                try_to_accept(replay, entry);
        }
    }
}

void retire_job(Replay *replay, QueueEntry *entry, gboolean succeeded)
{
    Limits *limits = &replay->admission->limits;
    gboolean was_counted = !(entry->awaits & AWAITS_SUBMISSION);
    entry->awaits |= AWAITS_NOTHING_MORE;
    if (limits->any && was_counted) {
        limits_count_submission(limits, replay_client(replay, entry), -1);
        accept_those_put_off(replay, replay_client(replay, entry));
    }
    dependencies_note_end(replay, entry, succeeded);
}
