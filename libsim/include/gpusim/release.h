/* What differs between releases of Slurm, and which release a simulation follows. */
#pragma once

#include <gpusim/schedule.h>

G_BEGIN_DECLS

/* Each came with one release and holds in all later ones. docs/policies.md lists them. */
typedef enum {
    GPUSIM_BEHAVIOUR_ACCOUNT_SUBTREES,
    GPUSIM_BEHAVIOUR_SHARED_NODES_BY_DEFAULT,
    GPUSIM_BEHAVIOUR_MULTIFACTOR_BY_DEFAULT,
    GPUSIM_BEHAVIOUR_PLAN_ENDS_ROUNDED_UP,
    GPUSIM_BEHAVIOUR_ESTIMATE_FROM_TRIAL,
    GPUSIM_BEHAVIOUR_ESTIMATE_ON_CHOSEN_NODES,
    GPUSIM_BEHAVIOUR_TIMED_PASS_BEFORE_ENDS,
    GPUSIM_BEHAVIOUR_FIRST_FIT_ON_ONE_NODE,
    GPUSIM_BEHAVIOUR_EXCLUSIVE_IN_LISTINGS,
} GpusimBehaviour;

/* The `release` option. A policy that lists it among its own schedules as that release of Slurm does. Without
 * a value, that is the release which the cluster's files or else the trace name, or else the newest. */
GPUSIM_API extern const GpusimOption gpusim_option_release;

/* Whether the simulation has the behaviour. A behaviour of the schedulers needs a policy with the `release`
 * option. */
GPUSIM_API gboolean gpusim_setup_has_behaviour(const GpusimSetup *setup, GpusimBehaviour behaviour);

/* The same policy with its `release` option set to a name such as "22.05". The caller frees the result, which
 * `policy` must outlive. */
GPUSIM_API GpusimPolicy *gpusim_policy_with_release(const GpusimPolicy *policy, const char *name,
                                                    GError **error);

typedef struct {
    gsize size;
    const char *name;   /* such as "25.05" */
    const char *source; /* what named it: "option", "cluster", "trace", or "default" if nothing did */
} GpusimRelease;

/* Returns FALSE if the schedule's policy has no `release` option. */
GPUSIM_API gboolean gpusim_schedule_get_release(const GpusimSchedule *schedule, GpusimRelease *release);

G_END_DECLS
