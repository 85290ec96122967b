/* The engine's side of a scheduling pass. */
#pragma once

#include "engine/passes/outlook.h"
#include "engine/simulation.h"

/* A partition's queue in one pass. */
typedef struct {
    guint reservations; /* in partitions that share a node with it */
    guint8 skips_unstartable;
    guint8 held_up;  /* behind a job that may not be passed */
    guint8 holds_up; /* it has been left out, and its rivals told so if they should be */
} Lane;

/* The first batch from where the pass stands that may yet start, and the nodes on which it was last seen to
 * fit. */
typedef struct {
    Batch *batch;
    gboolean is_over; /* there is none */
    gboolean holds;   /* nothing has been put in its way since */
    gint64 until;
    Bitset *nodes;
} Hope;

/* A reservation that has been counted but not yet made. */
typedef struct {
    const Shape *shape;
    gint64 length_s;
} Deferred;

struct GpusimPass {
    Simulation *simulation;
    Outlook outlook;
    GpusimChanges changes;
    gboolean has_holds; /* limits or reservations may keep a job from competing */
    Lane *lanes;        /* by partition, as are `rivals` */
    GArray **rivals;    /* the partitions that share a node with it, itself included */
    guint open_lanes;

    Batch *batch; /* where gpusim_pass_next() stands */
    Ticket *ticket;
    gboolean repeats_ticket; /* it has yet to return that one */
    gint64 entries_left;

    const Ticket *placing;  /* the job that the policy has a say in placing */
    const Bitset *confined; /* the nodes that it must choose from, or NULL */

    guint64 freed_seen;
    gint64 first_promise;
    gboolean would_replan; /* a job has started since a reservation, which might now be put elsewhere */

    Deferred *deferred; /* room for one in each partition */
    guint deferred_count;

    Hope *hopes; /* for the whole queue, then for each island */
    guint hope_count;
    guint *island_of; /* each partition: 1 + a number that it shares with those linked to it by nodes */
    Batch *horizon;   /* the first batch that hopes do not reach, or NULL */
};

GpusimPass *pass_new(Simulation *simulation);
void pass_free(GpusimPass *pass);

/* Brings priorities, and the policy's ranks and predictions, up to date. */
void pass_order_queue(GpusimPass *pass);
void pass_run(GpusimPass *pass);

/* `ticket` is NULL for a job that has none. */
void describe_job(const Simulation *simulation, guint32 job, const Ticket *ticket, GpusimJobInfo *info);

/* The limit that keeps a batch's jobs from starting now, or NULL. */
const Check *pass_find_limit(const GpusimPass *pass, const Batch *batch);

/* Whether this pass met a limit that only a job's placement shows it to break. That is forgotten when the
 * pass is rewound, and is what explains the job's wait. */
gboolean pass_met_late_limit(const GpusimPass *pass);

/* Whether its jobs are out of the running, by a limit or because their reservation has not begun. */
static inline gboolean pass_is_held(const GpusimPass *pass, const Batch *batch)
{
    return pass->has_holds &&
           (pass_find_limit(pass, batch) != NULL ||
            !closures_is_open_for(&pass->simulation->closures, batch->first->shape, pass->simulation->now));
}

/* A job with no limit outlasts even another that starts now; one of no length still needs an instant. */
static inline gint64 planned_length_s(gint64 limit_s)
{
    return MAX(1, limit_s) + (limit_s >= GPUSIM_UNLIMITED);
}

void hopes_init(GpusimPass *pass);
void hopes_clear(GpusimPass *pass);
void hopes_reset(GpusimPass *pass);

/* For when these nodes, or with NULL any, are taken from a time on. */
void hopes_doubt(GpusimPass *pass, const Bitset *nodes, gint64 time);

/* Whether the batch's jobs fit now. It learns from a failure. */
gboolean pass_probe(GpusimPass *pass, const Batch *batch);

/* Makes the deferred reservations that could be in a batch's way, unless it does not fit even without them.
 * Returns whether it may fit. */
gboolean reserve_deferred_for(GpusimPass *pass, Batch *batch);
void reserve_all_deferred(GpusimPass *pass);

/* Whether the room that was just found is within the job's limits. If it is not, it is given up. */
gboolean pass_keeps_to_limits(GpusimPass *pass, const Ticket *ticket);

/* Starts all the components of a heterogeneous job, or none. */
gboolean start_components(GpusimPass *pass, Ticket *ticket);
