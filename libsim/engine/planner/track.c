#include "engine/planner/track.h"

#include <string.h>

guint track_locate(const Track *track, gint64 time, guint64 order)
{
    /* Without branches, which could not be predicted, and with no product that waits for a load. */
    gsize low = 0;
    const char *first = track->steps;
    for (gsize span = track->count; span > 0; span /= 2) {
        const Step *step = (const Step *)(first + span / 2 * track->stride);
        gsize if_before = -(gsize)(step->time - (step->order < order) < time);
        low += if_before & (span - span / 2);
        first += if_before & ((span - span / 2) * track->stride);
    }
    return (guint)low;
}

static void make_room_on_both_sides(Track *track)
{
    gsize size = (gsize)track->count * track->stride;
    gsize offset = (gsize)(track->steps - track->block);
    if (track->block == NULL || track->capacity < 2 * track->count + 4) {
        track->capacity = 4 * track->count + 4;
        track->block = g_realloc_n(track->block, track->capacity, track->stride);
    }
    track->steps = track->block + (gsize)(track->capacity - track->count) / 2 * track->stride;
    if (size > 0)
        memmove(track->steps, track->block + offset, size);
}

void track_insert(Track *track, const Step *step, const Amount *amounts, gboolean negate)
{
    gsize stride = track->stride;
    guint index = track_locate(track, step->time, step->order);
    gboolean to_front = 2 * index < track->count;
    if (track->block == NULL ||
        (to_front ? track->steps == track->block
                  : (char *)track_step(track, track->count) == track->block + track->capacity * stride))
        make_room_on_both_sides(track);
    if (to_front) {
        track->steps -= stride;
        if (index > 0)
            memmove(track->steps, track->steps + stride, index * stride);
    } else if (index < track->count) {
        memmove(track_step(track, index + 1), track_step(track, index), (track->count - index) * stride);
    }
    track->count++;

    Step *own = track_step(track, index);
    *own = *step;
    amounts_copy(own->change, amounts, track->width);
    if (negate)
        amounts_negate(own->change, track->width);
    if (index < track->mark)
        track->mark++;
    else
        amounts_subtract(track->level, own->change, track->width);
}

void track_delete(Track *track, guint index)
{
    gsize stride = track->stride;
    if (index < track->mark)
        track->mark--;
    else
        amounts_add(track->level, track_step(track, index)->change, track->width);

    track->count--;
    if (2 * index < track->count) {
        if (index > 0)
            memmove(track->steps + stride, track->steps, index * stride);
        track->steps += stride;
    } else if (index < track->count) {
        memmove(track_step(track, index), track_step(track, index + 1), (track->count - index) * stride);
    }
}
