/* libFuzzer's entry point. GPUSIM_FUZZ names the target, whose files go to the working directory. */
#include "targets.h"

#include <gpusim/policy.h>

enum {
    REPLAY_ONE_IN = 4
};

/* A replay costs more than a parse, so not every input gets one. The same input always gets the same. */
static const char *policy_for(const guint8 *data, gsize size)
{
    const GpusimPolicyClass *const *policies = gpusim_builtin_policies();
    guint count = 1;
    while (policies[count] != NULL)
        count++;
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    guint lot = g_bytes_hash(bytes) % (count * REPLAY_ONE_IN);
    return lot < count ? policies[lot]->name : NULL;
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    const Target *target = find_target(g_getenv("GPUSIM_FUZZ"));
    if (target == NULL)
        g_error("GPUSIM_FUZZ names no target");
    g_free(target_feed(target, (const char *)data, size, policy_for(data, size)));
    return 0;
}
