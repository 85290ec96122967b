#include "engine/planner/profile.h"

#include <string.h>

guint profile_locate(const Profile *profile, gint64 time, guint64 order)
{
    /* Without branches, which could not be predicted, and with no product that waits for a load. */
    gsize low = 0;
    const char *first = profile->steps;
    for (gsize span = profile->count; span > 0; span /= 2) {
        const Step *step = (const Step *)(first + span / 2 * profile->stride);
        gsize if_before = -(gsize)(step->time - (step->order < order) < time);
        low += if_before & (span - span / 2);
        first += if_before & ((span - span / 2) * profile->stride);
    }
    return (guint)low;
}

static void make_room_on_both_sides(Profile *profile)
{
    gsize size = (gsize)profile->count * profile->stride;
    gsize offset = (gsize)(profile->steps - profile->block);
    if (profile->block == NULL || profile->capacity < 2 * profile->count + 4) {
        profile->capacity = 4 * profile->count + 4;
        profile->block = g_realloc_n(profile->block, profile->capacity, profile->stride);
    }
    profile->steps = profile->block + (gsize)(profile->capacity - profile->count) / 2 * profile->stride;
    if (size > 0)
        memmove(profile->steps, profile->block + offset, size);
}

void profile_insert(Profile *profile, const Step *step, const Amount *amounts, gboolean negate)
{
    gsize stride = profile->stride;
    guint index = profile_locate(profile, step->time, step->order);
    gboolean to_front = 2 * index < profile->count;
    if (profile->block == NULL || (to_front ? profile->steps == profile->block
                                            : (char *)profile_step(profile, profile->count) ==
                                                  profile->block + profile->capacity * stride))
        make_room_on_both_sides(profile);
    if (to_front) {
        profile->steps -= stride;
        if (index > 0)
            memmove(profile->steps, profile->steps + stride, index * stride);
    } else if (index < profile->count) {
        memmove(profile_step(profile, index + 1), profile_step(profile, index),
                (profile->count - index) * stride);
    }
    profile->count++;

    Step *own = profile_step(profile, index);
    *own = *step;
    amounts_copy(own->change, amounts, profile->width);
    if (negate)
        amounts_negate(own->change, profile->width);
    if (index < profile->cursor)
        profile->cursor++;
    else
        amounts_subtract(profile->level, own->change, profile->width);
}

void profile_delete(Profile *profile, guint index)
{
    gsize stride = profile->stride;
    if (index < profile->cursor)
        profile->cursor--;
    else
        amounts_add(profile->level, profile_step(profile, index)->change, profile->width);

    profile->count--;
    if (2 * index < profile->count) {
        if (index > 0)
            memmove(profile->steps + stride, profile->steps, index * stride);
        profile->steps += stride;
    } else if (index < profile->count) {
        memmove(profile_step(profile, index), profile_step(profile, index + 1),
                (profile->count - index) * stride);
    }
}

void profile_fill_from(Profile *profile, const Profile *other)
{
    profile->steps = profile->block = copy_of(other->steps, (gsize)other->count * other->stride);
    profile->capacity = profile->count = other->count;
    profile->cursor = other->cursor;
    amounts_copy(profile->level, other->level, other->width);
}
