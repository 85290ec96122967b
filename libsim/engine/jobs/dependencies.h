/* Jobs that wait for other jobs: --dependency, and the throttle of an array.
 *
 * A job that really ran is taken to have had parents that ended as it wanted, unless the replay kills or
 * rejects one whose success it needs. */
#pragma once

#include "engine/jobs/replay.h"

typedef struct Dependencies Dependencies;

/* Is told when a job no longer has to wait for one thing. */
typedef void (*ReleaseFunc)(Replay *replay, QueueEntry *entry, Awaited what);

/* NULL if no job has either. A dependency on a job that takes no part in the replay is not simulated; the
 * recorded eligible time then stands. A job that needs the success of one that the replay rejects or kills
 * never starts. */
Dependencies *dependencies_new(Replay *replay, ReleaseFunc release);
Dependencies *dependencies_copy(const Dependencies *dependencies);
void dependencies_free(Dependencies *dependencies);

gboolean dependencies_exist(const Replay *replay);

/* Each takes a job's first entry. A job that is cancelled counts as started too. */
void dependencies_note_start(Replay *replay, QueueEntry *entry);
void dependencies_note_end(Replay *replay, QueueEntry *entry, gboolean succeeded);
void dependencies_ask_for_slot(Replay *replay, QueueEntry *entry);

/* For a throttled task that was running when the replay began. */
void dependencies_take_slot(Replay *replay, QueueEntry *entry);

/* For EVENT_DELAY_OVER. */
void dependencies_end_delay(Replay *replay, guint32 subject);

/* Adds the indices of the jobs that this one is waiting for. Returns FALSE if it waits in vain. */
gboolean dependencies_list_awaited(const Replay *replay, const QueueEntry *entry, GArray *jobs);
