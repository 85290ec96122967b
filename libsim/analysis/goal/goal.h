/* A goal: what is minimized, and the rules that must hold. */
#pragma once

#include "analysis/requirement.h"

#include <gpusim/goal.h>

/* The place among a goal's terms of what is minimized. The rules follow it. */
enum {
    AIM,
    FIRST_RULE
};

struct GpusimGoal {
    GPtrArray *terms; /* of GpusimRequirement */
};

static inline const GpusimRequirement *goal_term(const GpusimGoal *goal, guint index)
{
    return g_ptr_array_index(goal->terms, index);
}

/* Whether a rule puts a ceiling on this metric, for all jobs. */
gboolean goal_bounds(const GpusimGoal *goal, const char *metric);
