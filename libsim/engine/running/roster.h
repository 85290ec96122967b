/* The running jobs, numbered in the order in which they reach their limits.
 *
 * It is an array whose blocks are rings. To make way for an entry, each later block turns by one place and
 * takes over one entry from its neighbour, so little has to move even with 100,000 jobs. */
#pragma once

#include <glib.h>

enum {
    ROSTER_BLOCK = 128,
    ROSTER_GUESSES = 251,
};

typedef struct {
    gint64 until;
    guint32 ticket; /* its index, which settles ties */
    guint32 node;   /* its first */
    guint32 sites;  /* these two as in its Run */
    gint32 nodes;
} RosterEntry;

/* Zeroed, it is empty. */
typedef struct {
    RosterEntry *entries;
    guint8 *turns; /* of each block */
    guint count, blocks;
    guint guesses[ROSTER_GUESSES]; /* where times were last found; they recur */
} Roster;

void roster_free(Roster *roster);

void roster_insert(Roster *roster, const RosterEntry *entry);
void roster_delete(Roster *roster, gint64 until, guint32 ticket);

/* How many jobs reach their limits by a time. */
guint roster_count_by(Roster *roster, gint64 time);

static inline RosterEntry *roster_at(const Roster *roster, guint number)
{
    guint block = number / ROSTER_BLOCK;
    return &roster->entries[block * ROSTER_BLOCK + (number + roster->turns[block]) % ROSTER_BLOCK];
}
