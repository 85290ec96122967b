/* The built-in policies. Like anyone else's, they know only the public headers. */
#pragma once

#include <gpusim/policy.h>

extern const GpusimPolicyClass priority_policy;
extern const GpusimPolicyClass backfill_policy;
extern const GpusimPolicyClass conservative_policy;
extern const GpusimPolicyClass oversubscribe_policy;
extern const GpusimPolicyClass slurm_policy;
extern const GpusimPolicyClass maui_policy;
extern const GpusimPolicyClass recorded_policy;

/* What the backfilling policies share. */
typedef struct {
    guint depth; /* how many blocked jobs get a reservation */
} Backfill;

extern const GpusimOption backfill_option_depth;

void backfill_schedule(GpusimPass *pass, gpointer state);
