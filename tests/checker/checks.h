/* The rules that a schedule must keep. Each check returns the first breach that it finds, as a sentence
 * that the caller frees, or NULL. */
#pragma once

#include "outcome.h"

/* How much the checks had to work on, so that a test can tell that they did not pass for lack of it. */
typedef struct {
    int schedules, jobs, waited, rejected, slowed;
    int passings;  /* passes in which a job passed a reservation, and did no harm */
    int undecided; /* such passes with too many possible plans to go through */
    int refusals;  /* jobs that had room, and were rightly kept back for a reservation */
} Evidence;

/* Every check below but the last. */
char *check_outcome(const Outcome *outcome, Evidence *evidence);

/* No job is lost, starts early, is rejected wrongly, or gets other than what it asked for. */
char *check_jobs(const Outcome *outcome, Evidence *evidence);

/* No node gives out more CPUs, memory or GPUs than it has. */
char *check_capacity(const Outcome *outcome);

/* Each job ends when its work is done, at the speeds that its neighbours allow. */
char *check_ends(const Outcome *outcome, Evidence *evidence);

/* The first in line starts if it fits, and under a strict policy nothing passes it. */
char *check_order(const Outcome *outcome);

/* No job delays a reservation, and under EASY each job that would not delay one starts. */
char *check_reservations(const Outcome *outcome, Evidence *evidence);

/* On shared GPUs under EASY: no job delays a head, by its own stay or by slowing others. */
char *check_shared_heads(const Outcome *outcome, Evidence *evidence);

/* On one node: each start is that of a naive simulator. */
char *check_against_naive(const Outcome *outcome);
