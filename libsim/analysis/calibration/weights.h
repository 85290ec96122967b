/* A first estimate of the weights of priority, by regression on the record. */
#pragma once

#include "analysis/causes/inquiry.h"
#include "analysis/causes/scopes.h"

enum {
    MOST_CLASSES = 18,
    HALF_LIFE_COUNT = 4,
    MAX_AGE_COUNT = 3,
};

/* The values that are tried. Slurm's default comes first. */
extern const gint64 half_lives_s[HALF_LIFE_COUNT], max_ages_s[MAX_AGE_COUNT];

/* The jobs of one QOS, partition or user. */
typedef struct {
    Party party;
    guint32 number; /* as from stay_party() */
    double days;
} JobClass;

/* A weight is in days: it is the waiting that makes up for the whole range of its factor. */
typedef struct {
    gboolean is_by_age; /* the record shows no order but that of submission, and all else here is 0 */
    double fair_share_days;
    guint half_life, max_age; /* places in the tables above */
    gboolean keeps_times;     /* those two are given, and not fitted */
    JobClass classes[MOST_CLASSES];
    guint class_count;
    char *evidence; /* the caller frees it */
    double share;   /* of the waiting, which came after a later job had passed */
} Weights;

Weights estimate_weights(const Inquiry *inquiry);

/* The same with a priority of their own for the users who wait most. A site gives users unlike shares, and
 * counts usage that the trace does not show. */
Weights estimate_weights_with_users(const Inquiry *inquiry, const Weights *without);
