/* What the starts show of the queue's order: a job that starts outranked every waiting job that is no larger
 * and no longer, since that one would have fitted too. */
#pragma once

#include "analysis/causes/inquiry.h"

typedef struct {
    const Stay *started, *passed;
} Pair;

/* A sample of such pairs, in order of time. The caller frees the array. */
GArray *sample_pairs(const History *history);

/* The share of the pairs in which the job that started had waited less. */
double share_out_of_turn(const GArray *pairs);

/* The waiting of jobs after a later job has passed them, as far as the pairs show it. */
double waiting_after_passed_s(const GArray *pairs);

enum {
    FEWEST_PAIRS = 50
};
