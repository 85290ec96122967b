/* The list of built-in policies. */
#include "builtin.h"

#include <string.h>

static const GpusimPolicyClass *const policies[] = {
    &priority_policy,
    &backfill_policy,
    &conservative_policy,
    &oversubscribe_policy,
    &slurm_policy,
    &recorded_policy,
    NULL,
};

const GpusimPolicyClass *const *gpusim_builtin_policies(void)
{
    return policies;
}

GpusimPolicy *gpusim_policy_new_builtin(const char *spec, GError **error)
{
    g_autofree char *name = g_strndup(spec, strcspn(spec, ":"));
    const char *options = strchr(spec, ':');
    g_autoptr(GString) names = g_string_new(NULL);
    for (const GpusimPolicyClass *const *kind = policies; *kind != NULL; kind++) {
        if (g_ascii_strcasecmp((*kind)->name, name) == 0)
            return gpusim_policy_new(*kind, options != NULL ? options + 1 : NULL, error);
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*kind)->name);
    }
    g_set_error(error, GPUSIM_ERROR, GPUSIM_ERROR_INPUT, "there is no policy \"%s\"; choose one of %s", name,
                names->str);
    return NULL;
}
