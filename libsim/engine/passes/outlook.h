/* What is known about which jobs cannot start, so that they are not tried in vain.
 *
 * A shape that found no room stays hopeless until a node that it could use is freed. Within one epoch of its
 * zone, a failure also rules out longer limits, and larger shapes of the same family. That takes a failure as
 * proof, which it is unless a job that may be spread unevenly meets a reservation: that search is a rule of
 * thumb.
 *
 * An epoch ends when a node of the zone is freed or, if a reservation was in a job's way, with the pass. It
 * goes on once a later pass makes the same reservation.
 */
#pragma once

#include "engine/placement/occupancy.h"
#include "engine/queue/queue.h"

typedef struct {
    guint64 epoch;    /* in which `longest_s` holds */
    gint64 longest_s; /* no job with a longer limit can start; -1 if none can */
    guint64 full_at;  /* 1 + the position in the log of freed nodes at which there was no room, or 0 */
} ShapeOutlook;

/* The smallest sizes that failed in an epoch: for want of room, and because of a reservation. */
typedef struct {
    Quad too_large, too_large_for_long;
    gint64 longest_s;
    guint64 epoch;
} FamilyOutlook;

typedef struct {
    guint64 epoch;
    guint64 freed_at;       /* as in the occupancy, when the epoch began */
    gboolean has_deadlines; /* in this epoch a job has fitted, but not for long enough */
    guint claims;           /* reservations in this pass */

    /* The one reservation that set those deadlines, or NULL, and the epoch that they are of. */
    const Shape *head;
    gint64 length_s, start;
    guint64 head_epoch;
} ZoneOutlook;

typedef struct {
    const Occupancy *occupancy;
    guint64 pass;
    guint64 moment; /* counts passes, and the starts and reservations within them */
    ShapeOutlook *shapes;
    FamilyOutlook *families;
    ZoneOutlook *zones;
    GArray *zones_in_use; /* of guint32 */
    guint64 epochs;
} Outlook;

void outlook_init(Outlook *outlook, const Occupancy *occupancy, const GPtrArray *shapes);
void outlook_clear(Outlook *outlook);

/* For when reservations and fences have been dropped, or nodes freed. */
void outlook_begin_pass(Outlook *outlook);

/* Takes note of a reservation that is about to be made. If that `may_recur`, and is what the zone's last
 * deadlines came from, they hold again, and it returns when the reservation begins. Otherwise G_MAXINT64. */
gint64 outlook_claim(Outlook *outlook, const Shape *shape, gint64 length_s, gint64 now, gboolean may_recur);

/* Says that the zone's deadlines must not outlast the pass. */
static inline void outlook_forget_head(Outlook *outlook, guint32 zone)
{
    outlook->zones[zone].head = NULL;
}

/* Records that the batch's shape cannot start with a limit above `longest_s`, or with -1 at all. Where it
 * has one node to go to, `cpus_short` says by how many CPUs it missed; otherwise it is 0. */
void outlook_learn(Outlook *outlook, const Batch *batch, gint64 longest_s, gint32 cpus_short);

void outlook_renew(const Outlook *outlook, const Batch *batch);

static inline gboolean is_at_least(Quad size, Quad bound)
{
    typedef gint64 Halves __attribute__((vector_size(sizeof(Quad))));
    Halves below = (Halves)(size < bound);
    return (below[0] | below[1]) == 0;
}

static inline gboolean outlook_is_hopeless(const Outlook *outlook, const Batch *batch)
{
    /* One branch for both bounds: that one of them holds is easy to predict, and which is not. */
    const FamilyOutlook *family = &outlook->families[batch->family];
    guint64 epoch = outlook->zones[batch->zone].epoch;
    if (family->epoch == epoch &&
        (is_at_least(batch->size, family->too_large) |
         ((batch->limit_s > family->longest_s) & is_at_least(batch->size, family->too_large_for_long))))
        return TRUE;
    const ShapeOutlook *shape = &outlook->shapes[batch->shape_index];
    if (shape->full_at > outlook->occupancy->freed_at[batch->zone])
        return TRUE;
    if (shape->epoch != epoch)
        outlook_renew(outlook, batch);
    return batch->limit_s > shape->longest_s;
}

/* The same for this moment only, which also covers a search that proved nothing. */
static inline gboolean outlook_would_fail(const Outlook *outlook, const Batch *batch)
{
    return outlook_is_hopeless(outlook, batch) || batch->missed_at == outlook->moment;
}
