/* The running jobs, numbered in the order in which they reach their limits.
 *
 * It is an array whose blocks are rings. To make way for an entry, each later block turns by one place and
 * takes over one entry from its neighbour, so little has to move even with 100,000 jobs. */
#pragma once

#include "base/timestamp.h"
#include "model/schedule.h"

enum {
    RUNNING_JOBS_BLOCK = 128,
    RUNNING_JOBS_GUESSES = 251,
    RUNNING_JOBS_NOW = G_MAXINT,
};

typedef struct {
    gint64 until;
    guint32 entry; /* the index of its queue entry, which settles ties */
    guint32 node;  /* its first */
    guint32 sites; /* these two as in its Run */
    gint32 nodes;
} PlannedEnd;

/* Zeroed, it is empty. */
typedef struct {
    const GpusimSchedule *schedule; /* which has their nodes */
    PlannedEnd *ends;
    guint8 *turns; /* of each block */
    guint count, blocks;
    guint guesses[RUNNING_JOBS_GUESSES]; /* where times were last found; they recur */

    gboolean remembers;
    GArray *history; /* the insertions and deletions since then */
    guint version;   /* so many of those are in force */
} RunningJobs;

RunningJobs *running_jobs_copy(RunningJobs *running, const GpusimSchedule *schedule);
void running_jobs_free(RunningJobs *running);

void running_jobs_insert(RunningJobs *running, const PlannedEnd *planned);
void running_jobs_delete(RunningJobs *running, gint64 until, guint32 entry);

/* How many jobs reach their limits by a time. */
guint running_jobs_count_by(RunningJobs *running, gint64 time);

static inline PlannedEnd *running_jobs_at(const RunningJobs *running, guint number)
{
    guint block = number / RUNNING_JOBS_BLOCK;
    return &running->ends[block * RUNNING_JOBS_BLOCK + (number + running->turns[block]) % RUNNING_JOBS_BLOCK];
}

/* When the job with a number reaches its limit, or NEVER past the last. */
static inline gint64 running_jobs_end(const RunningJobs *running, guint number)
{
    return number < running->count ? running_jobs_at(running, number)->until : NEVER;
}

/* The first of the jobs [from, end) that runs on one of the nodes. If there is none, it is `end` or later. */
guint running_jobs_find_on(const RunningJobs *running, guint from, guint end, const Bitset *nodes);

/* Returns a version of the list to which running_jobs_go_to() can return until running_jobs_forget(). Any
 * change to the list brings it back to the present first, as does going to RUNNING_JOBS_NOW. */
guint running_jobs_remember(RunningJobs *running);
void running_jobs_go_to(RunningJobs *running, guint version);
void running_jobs_forget(RunningJobs *running);
