/* What a census of a replay counted over time: idle GPUs by cause, and waiting jobs by reason. */
#pragma once

#include <glib.h>

typedef enum {
    IDLE_NO_DEMAND,
    IDLE_HELD,
    IDLE_LIMIT,
    IDLE_STRANDED,
    IDLE_MISMATCH,
    IDLE_UNAVAILABLE,
    IDLE_CAUSES,
} IdleCause;

extern const char *const idle_cause_names[IDLE_CAUSES];

typedef struct {
    gint64 from, to;
    gint64 count;
} Spell;

/* Arrays of Spell are in order of time, and leave out the times with a count of 0. */
typedef struct {
    GArray *idle[IDLE_CAUSES];
    GHashTable *pending; /* a reason -> its spells */
    gint64 from, to;     /* the time that they cover */
    gboolean sampled;
} Tallies;

Tallies *tallies_new(void);
Tallies *tallies_copy(const Tallies *tallies); /* NULL for NULL */
void tallies_free(Tallies *tallies);

GArray *tallies_pending(Tallies *tallies, const char *reason);

/* Adds to the last spell if that has the same times. */
void spells_add(GArray *spells, Spell spell);
