/* The list of built-in policies. */
#include "builtin.h"

static const GpusimPolicyClass *const policies[] = {
    &priority_policy, &backfill_policy, &conservative_policy, &oversubscribe_policy,
    &slurm_policy,    &maui_policy,     &recorded_policy,     NULL,
};

const GpusimPolicyClass *const *gpusim_builtin_policies(void)
{
    return policies;
}
