#include "engine/running/roster.h"

#include <string.h>

void roster_free(Roster *roster)
{
    g_free(roster->entries);
    g_free(roster->turns);
    g_free(roster);
}

/* How many entries go before this one. */
static guint locate(const Roster *roster, gint64 until, guint32 ticket)
{
    guint low = 0;
    for (guint span = roster->count; span > 0; span /= 2) {
        const RosterEntry *entry = roster_at(roster, low + span / 2);
        low += -(guint)(entry->until - (entry->ticket < ticket) < until) & (span - span / 2);
    }
    return low;
}

guint roster_count_by(Roster *roster, gint64 time)
{
    guint *guess = &roster->guesses[(guint64)time % ROSTER_GUESSES];
    if (*guess > roster->count || (*guess < roster->count && roster_at(roster, *guess)->until <= time) ||
        (*guess > 0 && roster_at(roster, *guess - 1)->until > time))
        *guess = locate(roster, time, G_MAXUINT32);
    return *guess;
}

/* Moves the entries [first, end) of one block by a place, up or down. A ring has at most one seam. */
static void shift(Roster *roster, guint first, guint end, int step)
{
    if (first >= end)
        return;
    RosterEntry *ring = roster->entries + (gsize)(first / ROSTER_BLOCK) * ROSTER_BLOCK;
    RosterEntry *low = roster_at(roster, step > 0 ? first : first - 1);
    RosterEntry *high = roster_at(roster, step > 0 ? end : end - 1);
    RosterEntry *last = ring + ROSTER_BLOCK - 1;
    if (low < high) {
        memmove(low + (step > 0), low + (step < 0), (gsize)(high - low) * sizeof *low);
    } else if (step > 0) {
        memmove(ring + 1, ring, (gsize)(high - ring) * sizeof *low);
        *ring = *last;
        memmove(low + 1, low, (gsize)(last - low) * sizeof *low);
    } else {
        memmove(low, low + 1, (gsize)(last - low) * sizeof *low);
        *last = *ring;
        memmove(ring, ring + 1, (gsize)(high - ring) * sizeof *low);
    }
}

void roster_insert(Roster *roster, const RosterEntry *entry)
{
    if (roster->count == roster->blocks * ROSTER_BLOCK) {
        roster->blocks++;
        roster->entries = g_renew(RosterEntry, roster->entries, (gsize)roster->blocks * ROSTER_BLOCK);
        roster->turns = g_renew(guint8, roster->turns, roster->blocks);
        roster->turns[roster->blocks - 1] = 0;
    }
    guint place = locate(roster, entry->until, entry->ticket);
    guint hole = roster->count++;
    for (guint block = hole / ROSTER_BLOCK; block > place / ROSTER_BLOCK; block--) {
        roster->turns[block]--;
        hole = block * ROSTER_BLOCK - 1;
        *roster_at(roster, hole + 1) = *roster_at(roster, hole);
    }
    shift(roster, place, hole, 1);
    *roster_at(roster, place) = *entry;
}

void roster_delete(Roster *roster, gint64 until, guint32 ticket)
{
    guint place = locate(roster, until, ticket);
    guint next = (place / ROSTER_BLOCK + 1) * ROSTER_BLOCK;
    shift(roster, place + 1, MIN(next, roster->count), -1);
    for (; next < roster->count; next += ROSTER_BLOCK) {
        *roster_at(roster, next - 1) = *roster_at(roster, next);
        roster->turns[next / ROSTER_BLOCK]++;
    }
    roster->count--;
}
