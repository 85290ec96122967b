/* A candidate as it stands against a goal, whatever the other candidates are. */
#pragma once

#include "analysis/goal/goal.h"

/* A standing's status is one of these, and is compared by address. */
extern const char MEETS[], MISSES[], CANNOT_TELL[], LOSES_JOBS[], BY_CHANCE[], WANTED[], SKIPPED[];

typedef struct {
    GpusimStanding standing; /* first, so that a pointer to it is one to the entrant */
    double cost;
    gsize series;
    GArray *aims;     /* of double: what is minimized, in each replicate */
    double gap;       /* by what part of its bound the worst rule is broken; below 0 if all hold */
    gboolean is_safe; /* the rules hold in every replicate, and throughout their intervals */
} Entrant;

/* It is SKIPPED unless its scorecard has all that the goal needs. */
Entrant *entrant_new(const GpusimGoal *goal, const GpusimCandidate *candidate, gsize index);
void entrant_free(Entrant *entrant);

static inline gboolean entrant_is_replayed(const Entrant *entrant)
{
    return entrant->standing.readings != NULL;
}

static inline const GpusimReading *entrant_reading(const Entrant *entrant, guint term)
{
    return g_ptr_array_index(entrant->standing.readings, term);
}
