/* Whether a baseline matches the record of the site that it stands for. */
#include "analysis/validation.h"
#include "base/words.h"
#include "config/load.h"

static gboolean models_a_real_scheduler(const GpusimPolicy *policy)
{
    const char *spec = gpusim_policy_get_spec(policy);
    g_autofree char *name = g_strndup(spec, strcspn(spec, ":"));
    return is_one_of(name, "slurm|maui");
}

/* NULL if the files are no cluster without the lines, or cannot be read again. */
static GpusimValidation *validate_files_alone(const GpusimScenario *scenario, guint32 seed)
{
    g_autoptr(GpusimCluster) site = cluster_without_lines(scenario->cluster, scenario->trace);
    GpusimSimulateOptions how = {.size = sizeof how, .seed = seed};
    g_autoptr(GpusimSchedule) replay =
        site != NULL ? gpusim_simulate(site, scenario->trace, scenario->policy, &how, NULL) : NULL;
    return replay != NULL ? gpusim_validate(replay, NULL) : NULL;
}

GpusimValidation *gpusim_find_fit(const GpusimScenario *scenario, const GpusimSchedule *replay,
                                  gboolean is_default_policy, guint32 seed)
{
    if (!is_default_policy && !models_a_real_scheduler(scenario->policy))
        return NULL;
    g_autoptr(GpusimValidation) with_lines = gpusim_validate(replay, NULL);
    if (with_lines == NULL || validation_is_close(with_lines) ||
        *line_list_get(&scenario->cluster->source->changes) == NULL)
        return g_steal_pointer(&with_lines);
    g_autoptr(GpusimValidation) without = validate_files_alone(scenario, seed);
    return without != NULL && validation_is_closer(without, with_lines) ? g_steal_pointer(&without)
                                                                        : g_steal_pointer(&with_lines);
}
