/* The fair-share factors that the recorded usage gives, if accounts have equal shares and so have their
 * users. */
#pragma once

#include "analysis/causes/history.h"

/* A job's user at some time. */
typedef struct {
    const Stay *stay;
    gint64 time;
} UserAt;

/* One factor for each of an array of UserAt, which is in order of time: as in Slurm's Fair Tree, the share of
 * users who rank no higher. The caller frees the result. */
double *find_fair_share_factors(const History *history, const GArray *questions, gint64 half_life_s);
