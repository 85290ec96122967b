/* slurmctld has two schedulers. The main one runs soon after anything happens, goes down the queue, and stops
 * a partition at its first job that does not fit. Backfill runs every half minute, plans a start for each
 * waiting job, and starts those that disturb no plan.
 *
 *     timers.c     when each runs
 *     main.c       a pass of the main scheduler
 *     backfill.c   a cycle of backfill
 *
 * The main scheduler runs at once for salloc, srun, a kill, or an end with an Epilog. A job with -w closes
 * only those nodes, and one with a reservation blocks only that. Backfill never runs under sched/builtin, and
 * it alone starts heterogeneous jobs. A job over a bf_max_job_* cap, or held by a limit on the number of
 * jobs, counts towards nothing there. A job that backfill starts frees its nodes one second after its end.
 *
 * The engine's planner makes backfill's plans: see gpusim_pass_plan().
 */
#pragma once

#include "parameters.h"

/* How many jobs of each partition, user or association a pass has met. */
typedef struct {
    GHashTable *counts;
} Tally;

static inline guint tally_get(const Tally *tally, guint kind, gint64 key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(tally->counts, GSIZE_TO_POINTER((gsize)key * 8 + kind)));
}

/* Counts one more under a key, and returns how many that makes. */
static inline guint tally_add(Tally *tally, guint kind, gint64 key)
{
    guint count = tally_get(tally, kind, key) + 1;
    g_hash_table_insert(tally->counts, GSIZE_TO_POINTER((gsize)key * 8 + kind), GUINT_TO_POINTER(count));
    return count;
}

typedef struct {
    Parameters parameters;
    gint64 start; /* of slurmctld, from which its timers count */

    gint64 last_full_pass, last_pass;
    gint64 last_late_end; /* no timed pass can follow it in the same second */
    gboolean pass_requested;
    gint64 last_cycle;
    gint64 next_cycle;     /* the earliest */
    gboolean cycle_wanted; /* something has changed since the last */
    gint64 next_doze;      /* when to ask whether the timers tick in vain */
    gboolean dozes;        /* they do, and stay off until the next change */

    Tally tally;
} Slurm;

void run_main_scheduler(Slurm *slurm, GpusimPass *pass, gboolean full);
void run_backfill(Slurm *slurm, GpusimPass *pass);

/* Whether a job is old and important enough to block its partition or to get a plan. */
gboolean deserves_nodes_held(const Slurm *slurm, const GpusimPass *pass, const GpusimJob *job);
