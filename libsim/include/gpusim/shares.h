/* Whether fair-share delivers: each account's part of the contended GPU-hours, against its target.
 *
 * GPUs are contended while a job waits for some, and two accounts or more have jobs that hold or wait for
 * them. The GPU-hours that are used meanwhile are due to the accounts by their shares, down the tree of
 * associations. No account is due more than its jobs held and waited for in that time, and what it leaves
 * goes to the others by their shares. Partitions that have no node in common are counted apart. */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

/* Only the library makes these, so they can grow with no `size`. Shares run from 0 to 1. */
typedef struct {
    char *name;
    double configured; /* its target if every account that has jobs had asked for enough */
    double target;     /* the part of the contended hours that was due to it; NAN if there are none */
    double delivered;  /* the part that its jobs held; likewise */
} GpusimShare;

typedef struct {
    const char *key;      /* "account", or "user" if all jobs have the same account */
    const char *resource; /* "gpu", or "cpu" if no job has GPUs */
    gboolean is_in_force; /* fair-share has a weight in the cluster's priorities */
    double contended_hours;

    /* The metric shares.distance: the part of those hours that would have to change hands for every account
     * to be on target. It is 0 without contention, and NAN with a single user. */
    double distance;
    GPtrArray *shares; /* of pointers to GpusimShare, in order of name */
} GpusimShares;

/* The caller frees the result, which does not depend on the schedule. */
GPUSIM_API GpusimShares *gpusim_shares_new(const GpusimSchedule *schedule);
GPUSIM_API void gpusim_shares_free(GpusimShares *shares);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpusimShares, gpusim_shares_free)

G_END_DECLS
