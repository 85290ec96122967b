/* Changes in what is free on one node, in order of time, with a mark that keeps their running sum. */
#pragma once

#include "engine/resources/layout.h"
#include "engine/resources/shape.h"

typedef struct {
    gint64 time;
    guint64 order; /* among steps of one time; unique there */
    gint64 from;   /* of the hold that the step belongs to */
    const Shape *shape;
    Amount change[];
} Step;

typedef struct {
    char *block; /* has room on both sides of the steps, so that the shorter side can make way */
    char *steps;
    guint count, capacity;
    guint width, stride;

    /* Where the last question was asked. The next is usually about the same time. */
    guint mark;    /* so many steps lie before it */
    Amount *level; /* there; after the last step it is what it was when the track was empty */
} Track;

static inline Step *track_step(const Track *track, guint index)
{
    return (Step *)(track->steps + (gsize)index * track->stride);
}

static inline void track_forward(Track *track)
{
    amounts_add(track->level, track_step(track, track->mark++)->change, track->width);
}

static inline void track_back(Track *track)
{
    amounts_subtract(track->level, track_step(track, --track->mark)->change, track->width);
}

/* Puts the mark behind the steps up to a time. */
static inline void track_seek(Track *track, gint64 time)
{
    while (track->mark < track->count && track_step(track, track->mark)->time <= time)
        track_forward(track);
    while (track->mark > 0 && track_step(track, track->mark - 1)->time > time)
        track_back(track);
}

/* The index of the first step that is not before the given one. */
guint track_locate(const Track *track, gint64 time, guint64 order);

/* Adds a step whose change is `amounts`, or with `negate` their opposite. */
void track_insert(Track *track, const Step *step, const Amount *amounts, gboolean negate);
void track_delete(Track *track, guint index);
