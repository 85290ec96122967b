/* A job's way from submission into the queue, and out of the system. */
#pragma once

#include "engine/jobs/replay.h"

/* Each takes the job's first entry. */
void submit_job(Replay *replay, QueueEntry *entry);
void cancel_job(Replay *replay, QueueEntry *entry);

/* Lifts one of the things that a job awaits. With the last, it joins the queue. */
void release_job(Replay *replay, QueueEntry *entry, Awaited what);

/* For a job that has ended for good. */
void retire_job(Replay *replay, QueueEntry *entry, gboolean succeeded);

/* Takes all of the job's entries out of the queue. */
void leave_queue(Replay *replay, QueueEntry *entry);

/* The entry's wait for --switches is over, so from now on any nodes will do. */
void stop_waiting_for_switches(Replay *replay, QueueEntry *entry);
