/* A plug-in that starts nothing, and has one more flaw if a macro says so. */
#include <gpusim/policy.h>

void gpusim_function_of_a_later_release(void);

static void schedule(G_GNUC_UNUSED GpusimPass *pass, G_GNUC_UNUSED gpointer state)
{
#ifdef FLAW_UNLINKED
    gpusim_function_of_a_later_release();
#endif
}

const GpusimPolicyClass lazy = {
#ifdef FLAW_SIZE
    .size = sizeof lazy + sizeof(gpointer),
#else
    .size = sizeof lazy,
#endif
    .name = "lazy",
    .schedule = schedule,
};

#if defined(FLAW_VERSION)
const GpusimPlugin gpusim_plugin = {GPUSIM_PLUGIN_VERSION + 1, &lazy};
#elif !defined(FLAW_NAMELESS)
GPUSIM_PLUGIN(lazy);
#endif
