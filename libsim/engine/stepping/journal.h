/* A replay together with the moves that its driver has made.
 *
 * The engine is deterministic, so making the same moves on a new replay gives the same state. That is how
 * jobs are added to a trace that the engine takes as fixed, and how a policy is copied that does not say how.
 */
#pragma once

#include "base/cow-array.h"
#include "engine/loop/simulation.h"

#include <gpusim/simulation.h>

typedef enum {
    MOVE_ENTER, /* on to an instant */
    MOVE_START, /* an attempt, whether or not it succeeds */
    MOVE_STOP,  /* likewise */
    MOVE_RESERVE,
    MOVE_POLICY, /* a pass */
} MoveKind;

typedef struct {
    MoveKind kind;
    guint32 job; /* that it is about; on entering, how many jobs are known */
    gint64 time;
    const char *nodes; /* or NULL; it must come last */
} Move;

typedef struct {
    Simulation *simulation;
    Replay *replay; /* the simulation's */
    CowArray log;   /* of bytes: each move up to `nodes`, the size of that text, and the text */
    gsize log_size;
    GArray *entry_of;    /* of guint32 by job: 1 + the index of its first, or 0 if it never competes */
    gboolean owes_pass;  /* one was due that the policy has not made */
    GArray *reserved;    /* the indices of the entries that have got reservations at this decision */
    gint64 reserved_for; /* the time of the last of those, or GPUSIM_NO_TIME */
    GpusimTotals totals;
    gint64 gpus; /* of the cluster */
} Journal;

/* Takes over the simulation. */
Journal *journal_new(Simulation *simulation);

/* NULL if its replay cannot be copied. */
Journal *journal_copy(const Journal *journal);
void journal_free(Journal *journal);

/* Makes a move and records it. Returns whether a pass is due, or the job started or stopped. `error` is for a
 * start that can never be made. */
gboolean journal_make(Journal *journal, Move move, GError **error);

/* Makes the moves of another journal in a new one. Returns whether they led to the same past. */
gboolean journal_repeat(Journal *journal, const Journal *original);

/* Of any job, live or not. */
const Run *journal_get_run(const Journal *journal, guint32 job);

/* Of a job's entries, the one that runs or ran, or else that stands furthest ahead; NULL if it has none. */
const QueueEntry *journal_find_entry(const Journal *journal, guint32 job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)
