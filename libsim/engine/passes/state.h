/* The inside of a pass, which its files share. */
#pragma once

#include "engine/fit-cache/fit-cache.h"
#include "engine/passes/pass.h"

/* One partition's part of the queue, in this pass. */
typedef struct {
    guint reservations; /* in partitions that share a node with it */
    guint8 has_jobs;
    guint8 skips_unstartable;
    guint8 is_blocked;    /* behind a job that may not be passed */
    guint8 blocks_rivals; /* it has blocked its rivals in turn, or is not to */
} PartitionState;

typedef struct RoomMaking RoomMaking;

struct GpusimPass {
    Replay *replay;
    FitCache *cache; /* NULL in plain mode */
    GArray **rivals; /* by partition: those that share a node with it, itself included */
    GpusimChanges changes;
    gint64 wake;
    gint32 lag_s; /* of the jobs that start in this pass */

    /* Where gpusim_pass_next() stands. */
    QueueWalk *walk;
    const Batch *batch;
    const QueueEntry *entry;
    gint64 entries_left;
    gboolean may_skip; /* so much is left out that the walk should not look at each batch */
    PartitionState *partitions;
    guint open_partitions;
    gboolean offers_limited;     /* see gpusim_pass_offer_limited() */
    const Batch *held_batch;     /* the last that was offered in spite of a limit, which holds it all pass */
    gboolean skips_clients;      /* the next is not empty */
    GHashTable *skipped_clients; /* their indices, plus 1 */

    GPtrArray *claimants; /* the batches that have got a reservation or blocked a partition */
    GHashTable
        *late_limits; /* a batch's first entry -> the limit that only its placement showed it to break */

    /* A walk that has started nothing need not be repeated for a while. */
    gboolean has_proofs; /* every failure since the rewind was proven */
    gint64 futile_until;
    gsize futile_entries; /* that waited then */

    GpusimChanges stop_changes; /* that the policy's own stops have made since a job last started */
    RoomMaking *room_making;    /* NULL until the policy first makes room */

    GError *fault;          /* the policy's first */
    guint64 requeue_rounds; /* how often the policy has preempted again after jobs were requeued */
    guint requeues_seen;

    GPtrArray *listed;
    GArray *subqueues; /* of QueueTail */
    Bitset *nodes;
    gint32 *gpu_memory; /* by device: 1 + its MiB, or 0 until a policy asks */
};

/* A search for room on behalf of a job, with the policy's say in the choice of nodes. */
typedef struct {
    Search search;
    Ranking ranking;
    GpusimPass *pass;
    GpusimJobInfo job;
    double top_speed; /* negative until it is needed */
} JobSearch;

static inline gboolean pass_competes(const GpusimPass *pass, const QueueEntry *entry)
{
    return entry != NULL && entry->state == ENTRY_WAITING && !pass_is_held(pass, entry->batch);
}

/* The planner, with every reservation in it that the policy has asked for. */
static inline Planner *pass_planner(GpusimPass *pass)
{
    fit_cache_flush(pass->cache, NULL);
    return pass->replay->planner;
}

/* faults.c: keeps the first fault, whose text goes on from "policy NAME ". */
void blame_policy(GpusimPass *pass, const char *format, ...) G_GNUC_PRINTF(2, 3);
void faults_check_start(GpusimPass *pass, const QueueEntry *entry);
void faults_note_preemption(GpusimPass *pass, const QueueEntry *preemptor);
void faults_note_stop(GpusimPass *pass, const QueueEntry *entry);

/* facts.c: what a job has attained by now. `entry` is NULL if it has none. */
Attained job_attained(const Replay *replay, guint32 job, const QueueEntry *entry);

/* stopping.c: stops jobs that can be stopped. Returns whether any has left at once, which rewinds the pass.
 */
gboolean stop_in_pass(GpusimPass *pass, const QueueEntry *const *entries, guint count);

/* making-room.c */
void room_making_free(RoomMaking *making);
void room_making_rewind(RoomMaking *making);

/* hooks.c */
void listen_to_jobs(GpusimPass *pass);
void rank_waiting_jobs(GpusimPass *pass);
void job_search_init(JobSearch *own, GpusimPass *pass, const QueueEntry *entry);

/* placements.c: asks the policy, on behalf of a JobSearch. */
double rank_placement(const Proposal *proposal, gpointer search);

/* The only nodes and GPUs that a job may take. Either may be NULL for all. */
typedef struct {
    Bitset *nodes, *gpus;
} Named;

/* reserving.c: as gpusim_pass_reserve(). */
gint64 reserve_among(GpusimPass *pass, const QueueEntry *entry, Named among);

/* held.c: the room that was found or, if that breaks one of the job's limits, other room or NULL. */
const Placement *keep_to_limits(GpusimPass *pass, const QueueEntry *entry, const Search *search,
                                const Placement *found);

/* walk.c */
void walk_init(GpusimPass *pass);
Competition walk_get_competition(GpusimPass *pass);
void walk_rewind(GpusimPass *pass, gint64 entries);

/* components.c: starts all the components of a heterogeneous job, or none. */
gboolean start_components(GpusimPass *pass, const QueueEntry *entry);

/* starting.c: as gpusim_pass_try_start(). */
gboolean try_start_among(GpusimPass *pass, const QueueEntry *entry, Named among);

/* named-nodes.c: as gpusim_pass_try_start_on(), with an error in place of the fault. */
gboolean start_on_named_nodes(GpusimPass *pass, const QueueEntry *entry, const char *nodes, GError **error);

/* How long a job of this shape may be planned to run if the calendar is to let it start; -1 if its own
 * reservation is not in force. A longer job is held, like one that waits for a limit. */
static inline gint64 pass_longest_by_calendar(const GpusimPass *pass, const Shape *shape)
{
    const Replay *replay = pass->replay;
    if (G_LIKELY(!replay->calendar->any))
        return G_MAXINT64;
    if (shape->reservation != 0)
        return node_calendar_is_open_for(replay->calendar, shape, replay->now) ? G_MAXINT64 : -1;
    return node_calendar_longest_opening(replay->calendar, shape, replay->now);
}
