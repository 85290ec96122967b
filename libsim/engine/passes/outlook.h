/* What is known about which jobs cannot start, so that they are not tried in vain.
 *
 * A shape that found no room stays hopeless until a node that it could use is freed. Within one pass, a
 * failure also rules out longer limits, and larger shapes of the same family. That takes a failure as proof,
 * which it is unless a job that may be spread unevenly meets a reservation: that search is a rule of thumb.
 */
#pragma once

#include "engine/placement/occupancy.h"
#include "engine/queue/queue.h"

typedef struct {
    guint64 pass;     /* in which `longest_s` holds */
    gint64 longest_s; /* no job with a longer limit can start; -1 if none can */
    guint64 full_at;  /* 1 + the position in the log of freed nodes at which there was no room, or 0 */
} ShapeOutlook;

/* The smallest sizes that failed in this pass: for want of room, and because of a reservation. */
typedef struct {
    Quad too_large, too_large_for_long;
    gint64 longest_s;
    guint64 pass;
} FamilyOutlook;

typedef struct {
    const Occupancy *occupancy;
    guint64 pass;
    guint64 moment; /* counts passes, and the starts and reservations within them */
    ShapeOutlook *shapes;
    FamilyOutlook *families;
    guint64 *reserved_in; /* by zone: the last pass in which a job fitted there, but not for long enough */
} Outlook;

void outlook_init(Outlook *outlook, const Occupancy *occupancy, guint shape_count);
void outlook_clear(Outlook *outlook);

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
    if (family->pass == outlook->pass &&
        (is_at_least(batch->size, family->too_large) |
         ((batch->limit_s > family->longest_s) & is_at_least(batch->size, family->too_large_for_long))))
        return TRUE;
    const ShapeOutlook *shape = &outlook->shapes[batch->shape_index];
    if (shape->full_at > outlook->occupancy->freed_at[batch->zone])
        return TRUE;
    if (shape->pass != outlook->pass)
        outlook_renew(outlook, batch);
    return batch->limit_s > shape->longest_s;
}

/* The same for this moment only, which also covers a search that proved nothing. */
static inline gboolean outlook_would_fail(const Outlook *outlook, const Batch *batch)
{
    return outlook_is_hopeless(outlook, batch) || batch->missed_at == outlook->moment;
}
