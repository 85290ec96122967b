/* From a metric's values in replicates and with each block left out to an interval and a verdict. */
#pragma once

#include "analysis/comparison/blocks.h"
#include "analysis/comparison/replicates.h"

/* The chance that an interval misses. */
#define RISK 0.05

enum {
    BEFORE,
    AFTER,
    SIDES
};

/* The values of one metric, which is never negative, in both scenarios. Pairs with a NAN are passed over. */
typedef struct Sample {
    guint replicates;
    double in_replicate[MAX_REPLICATES][SIDES];
    guint blocks;                       /* 0 if the verdict is to cover this trace only */
    double without[MOST_BLOCKS][SIDES]; /* over all replicates, with one block left out */
    gboolean more_is_better;
    double least;      /* that it can be */
    gboolean is_loss;  /* of jobs or work, of which even a slight one counts */
    gboolean is_share; /* it cannot exceed 1 */
    const struct Sample
        *other; /* the same metric measured another way, which the interval covers too; or NULL */
} Sample;

/* Fills in the figures and the verdict. `risk` is the chance that the interval misses, such as 0.05. */
void estimate_change(GpusimChange *change, const Sample *sample, double risk);
