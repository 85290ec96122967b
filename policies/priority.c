/* Strict priority: start jobs in order, and let nothing pass the first that does not fit. */
#include "builtin.h"

static void schedule(GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;)
        if (!gpusim_pass_try_start(pass, job))
            gpusim_pass_block(pass, job);
}

const GpusimPolicyClass priority_policy = {
    .size = sizeof(GpusimPolicyClass),
    .name = "priority",
    .summary = "Strict order: nothing passes the first job that does not fit.",
    .options = (const GpusimOption *const[]){&gpusim_option_order, NULL},
    .schedule = schedule,
};
