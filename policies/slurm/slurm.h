/* slurmctld has two schedulers. The main one runs soon after anything happens, goes down the queue, and stops
 * a partition at its first job that does not fit. Backfill runs every half minute, plans a start for each
 * waiting job, and starts those that disturb no plan.
 *
 *     timers.c     when each runs
 *     main.c       a pass of the main scheduler
 *     backfill.c   a cycle of backfill
 *
 * The engine's planner makes backfill's plans: see gpusim_pass_plan().
 */
#pragma once

#include "parameters.h"

/* How many jobs of each partition, user or association a pass has met. */
typedef struct {
    GHashTable *counts;
} Tally;

/* Counts one more under a key, and returns how many that makes. */
static inline guint tally_add(Tally *tally, guint kind, gint64 key)
{
    gpointer own = GSIZE_TO_POINTER((gsize)key * 8 + kind);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(tally->counts, own)) + 1;
    g_hash_table_insert(tally->counts, own, GUINT_TO_POINTER(count));
    return count;
}

static inline gboolean tally_has(const Tally *tally, guint kind, gint64 key)
{
    return g_hash_table_contains(tally->counts, GSIZE_TO_POINTER((gsize)key * 8 + kind));
}

typedef struct {
    Parameters parameters;
    gint64 start; /* of slurmctld, from which its timers count */

    gint64 last_full_pass, last_pass;
    gboolean pass_requested;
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
