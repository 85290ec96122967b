/* What makes a copy of a replay cheap: it takes over only the live jobs, which have arrived and are not over.
 *
 * Entries, runs and sites lie in flat arrays with room for the whole trace. In a copy most of that room is
 * never filled in. The other jobs are found in the origin, the replay that the first copy was made of and
 * that has stood still since. Those that have changed since are found in copy-on-write arrays. A job is
 * fetched into its place when it is needed.
 *
 * The engine may use these without asking: a live job, the `job`, `client` and kind of the entries beside it,
 * the other components of a heterogeneous job, and the entries between the ends of a batch. To get at any
 * other job it calls replay_entry(). Sites and earlier runs must not change once they are written. */
#pragma once

#include "engine/jobs/replay.h"

/* Makes the replay an origin, which must outlive its copies and their copies. */
void archive_begin(Replay *replay);

/* Fills in the live jobs. Their entries still point to the batches and records of the original. */
void archive_copy(Replay *copy, const Replay *original);
void archive_end(Replay *replay);

/* Fills in an entry's job for reading, and returns the entry. */
QueueEntry *archive_fetch(const Replay *replay, guint32 index);

/* The same for a job that has no entry, and for all jobs. They do nothing without an archive. */
void archive_fetch_run(const Replay *replay, guint32 job);
void archive_fetch_all(const Replay *replay);

/* Fills in an entry's job, which counts as live until archive_file() finds that it is not. */
void archive_open(const Replay *replay, guint32 index);

/* Files the jobs that were opened since the last call, and that are over or have yet to arrive. It must come
 * between any change to the replay and a copy, and does nothing without an archive. */
void archive_file(const Replay *replay);

/* For a job that arrives or is over. */
static inline void archive_note_change(const Replay *replay, const QueueEntry *entry)
{
    if (G_UNLIKELY(replay->archive != NULL))
        archive_open(replay, replay_index_of(replay, entry));
}

/* The entry with an index, to read or to change, whether or not its job is live. */
static inline QueueEntry *replay_entry(const Replay *replay, guint32 index)
{
    archive_note_change(replay, &replay->admission->entries[index]);
    return &replay->admission->entries[index];
}

/* The copy's entry for one of the original's. */
static inline QueueEntry *entry_in_copy(const Replay *copy, const Replay *original, const QueueEntry *entry)
{
    return archive_fetch(copy, replay_index_of(original, entry));
}
