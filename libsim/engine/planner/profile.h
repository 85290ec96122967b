/* An availability profile: the steps by which what is free on one node changes, in order of time. A cursor
 * keeps their sum up to some point. */
#pragma once

#include "engine/resources/layout.h"
#include "engine/resources/shape.h"

typedef struct {
    gint64 time;
    guint64 order; /* among steps of one time; unique there */
    gint64 from;   /* of the span that the step belongs to */
    const Shape *shape;
    Amount change[];
} Step;

typedef struct {
    char *block; /* has room on both sides of the steps, so that the shorter side can make way */
    char *steps;
    guint count, capacity;
    guint width, stride;

    /* Where the last question was asked. The next is usually about the same time. */
    guint cursor;  /* so many steps lie before it */
    Amount *level; /* there; after the last step it is what it was when the profile was empty */
} Profile;

static inline Step *profile_step(const Profile *profile, guint index)
{
    return (Step *)(profile->steps + (gsize)index * profile->stride);
}

static inline void profile_forward(Profile *profile)
{
    amounts_add(profile->level, profile_step(profile, profile->cursor++)->change, profile->width);
}

static inline void profile_back(Profile *profile)
{
    amounts_subtract(profile->level, profile_step(profile, --profile->cursor)->change, profile->width);
}

/* Puts the cursor behind the steps up to a time. */
static inline void profile_seek(Profile *profile, gint64 time)
{
    while (profile->cursor < profile->count && profile_step(profile, profile->cursor)->time <= time)
        profile_forward(profile);
    while (profile->cursor > 0 && profile_step(profile, profile->cursor - 1)->time > time)
        profile_back(profile);
}

/* The index of the first step that is not before the given one. */
guint profile_locate(const Profile *profile, gint64 time, guint64 order);

/* Adds a step whose change is `amounts`, or with `negate` their opposite. */
void profile_insert(Profile *profile, const Step *step, const Amount *amounts, gboolean negate);
void profile_delete(Profile *profile, guint index);

/* Gives an empty profile the steps of another. */
void profile_fill_from(Profile *profile, const Profile *other);
