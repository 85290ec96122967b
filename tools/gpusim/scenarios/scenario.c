#include "scenarios/scenario.h"

#include "console/anonymize.h"
#include "console/guard.h"
#include "scenarios/replay.h"

#include <math.h>

static char **copy_of(const char *const *strings)
{
    return strings != NULL ? g_strdupv((char **)strings) : g_new0(char *, 1);
}

static void add_copies(GPtrArray *array, char *const *strings)
{
    for (; strings != NULL && *strings != NULL; strings++)
        g_ptr_array_add(array, g_strdup(*strings));
}

static char *name_of(const Scenario *scenario)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    add_copies(parts, scenario->paths);
    add_copies(parts, scenario->lines);
    g_ptr_array_add(parts, NULL);
    return parts->len > 1 ? g_strjoinv("; ", (char **)parts->pdata)
                          : g_strdup(gpusim_policy_get_spec(scenario->policy));
}

Scenario *scenario_new(const GpusimCluster *base, const GpusimTrace *trace, const Recipe *recipe,
                       GError **error)
{
    g_autoptr(Scenario) scenario = g_new0(Scenario, 1);
    scenario->paths = copy_of(recipe->paths);
    scenario->lines = copy_of(recipe->lines);
    scenario->trace = trace;
    scenario->cluster =
        gpusim_cluster_overlay(base, recipe->paths, recipe->lines, recipe->option, trace, error);
    if (scenario->cluster == NULL)
        return NULL;
    anonymize_cluster(scenario->cluster);
    scenario->policy = gpusim_policy_load(
        recipe->policy != NULL ? recipe->policy : default_policy(scenario->cluster), error);
    if (scenario->policy == NULL || !guard_policies(recipe->policy, error) ||
        !guard_inputs(gpusim_cluster_get_files(scenario->cluster), error))
        return NULL;
    g_autofree char *name = recipe->name != NULL ? g_strdup(recipe->name) : name_of(scenario);
    scenario->name = g_utf8_make_valid(name, -1);
    return g_steal_pointer(&scenario);
}

void scenario_free(Scenario *scenario)
{
    if (scenario == NULL)
        return;
    gpusim_range_free(scenario->range);
    gpusim_comparison_free(scenario->comparison);
    gpusim_validation_free(scenario->fit);
    gpusim_summary_free(scenario->summary);
    gpusim_replicates_free(scenario->replicates);
    gpusim_maintenance_free(scenario->maintenance);
    gpusim_policy_free(scenario->policy);
    gpusim_cluster_free(scenario->cluster);
    g_strfreev(scenario->lines);
    g_strfreev(scenario->paths);
    g_free(scenario->name);
    g_free(scenario);
}

GPtrArray *scenario_diagnostics(const Scenario *scenario)
{
    GPtrArray *diagnostics = g_ptr_array_new();
    if (scenario->maintenance != NULL)
        gpusim_diagnostics_merge(diagnostics, gpusim_maintenance_get_diagnostics(scenario->maintenance));
    if (scenario->comparison != NULL)
        gpusim_diagnostics_merge(diagnostics, gpusim_comparison_get_diagnostics(scenario->comparison));
    gpusim_diagnostics_merge(diagnostics, gpusim_schedule_get_diagnostics(scenario->schedule));
    gpusim_diagnostics_merge(diagnostics, gpusim_cluster_get_diagnostics(scenario->cluster));
    gpusim_diagnostics_merge(diagnostics, gpusim_trace_get_diagnostics(scenario->trace));
    return diagnostics;
}

GPtrArray *scenario_warnings(const Scenario *scenario, gboolean is_baseline)
{
    g_autoptr(GPtrArray) diagnostics = scenario_diagnostics(scenario);
    GPtrArray *warnings = g_ptr_array_new();
    for (guint i = 0; i < diagnostics->len; i++) {
        const GpusimDiagnostic *diagnostic = diagnostics->pdata[i];
        if (is_baseline || diagnostic->kind != GPUSIM_KIND_MISMATCH)
            g_ptr_array_add(warnings, (gpointer)diagnostic->text);
    }
    add_sentences(warnings, gpusim_schedule_get_notes(scenario->schedule));
    return warnings;
}

gboolean replicate_options_init(GpusimReplicateOptions *how, const Options *options, const char *replicates,
                                ProgressBar *bar, GError **error)
{
    *how = (GpusimReplicateOptions){.size = sizeof *how,
                                    .seed = options->seed,
                                    .threads = options->threads,
                                    .progress = bar != NULL ? progress_bar_update : NULL,
                                    .progress_data = bar};
    return check_number("--replicates", replicates, 1, 1000, &how->replicates, error);
}

static GpusimScenario setup_of(const Scenario *scenario)
{
    return (GpusimScenario){sizeof(GpusimScenario), scenario->cluster, scenario->trace, scenario->policy};
}

static gboolean date_stops(Scenario *scenario, const GpusimReplicateOptions *how, GError **error)
{
    GpusimScenario setup = setup_of(scenario);
    scenario->maintenance = gpusim_maintenance_new(&setup, how, error);
    if (scenario->maintenance == NULL)
        return FALSE;
    double start = gpusim_maintenance_get(scenario->maintenance, "start");
    if (isnan(start))
        return TRUE;
    g_autoptr(GpusimCluster) undated = scenario->cluster;
    scenario->cluster = gpusim_cluster_date_stops(undated, (gint64)start, scenario->trace, error);
    return scenario->cluster != NULL;
}

gboolean scenarios_date_stops(const GPtrArray *scenarios, const GpusimReplicateOptions *how, GError **error)
{
    for (guint i = 0; i < scenarios->len; i++) {
        Scenario *scenario = scenarios->pdata[i];
        if (gpusim_cluster_has_undated_stop(scenario->cluster) && !date_stops(scenario, how, error))
            return FALSE;
    }
    return TRUE;
}

gboolean scenarios_replay(const GPtrArray *scenarios, const GpusimReplicateOptions *how, GError **error)
{
    g_autofree GpusimScenario *setups = g_new(GpusimScenario, scenarios->len + 1);
    g_autofree const GpusimScenario **list = g_new0(const GpusimScenario *, scenarios->len + 1);
    for (guint i = 0, count = 0; i < scenarios->len; i++) {
        const Scenario *scenario = scenarios->pdata[i];
        setups[i] = setup_of(scenario);
        if (scenario->replicates == NULL)
            list[count++] = &setups[i];
    }
    g_autoptr(GPtrArray) results = gpusim_replicate(list, how, error);
    for (guint i = 0; results != NULL && i < results->len; i++) {
        Scenario *scenario = scenarios->pdata[list[i] - setups];
        scenario->replicates = g_steal_pointer(&results->pdata[i]);
        scenario->schedule = gpusim_replicates_get_schedule(scenario->replicates);
        scenario->summary = gpusim_summarize(scenario->schedule);
    }
    return results != NULL;
}

void scenario_find_fit(Scenario *baseline, const Options *options)
{
    GpusimScenario setup = setup_of(baseline);
    baseline->fit = gpusim_find_fit(&setup, baseline->schedule, options->policy == NULL, options->seed);
}

static void compare_with(gpointer data, gpointer baseline_data)
{
    Scenario *scenario = data;
    const Scenario *baseline = baseline_data;
    gpusim_comparison_free(scenario->comparison);
    scenario->comparison = gpusim_compare(baseline->replicates, scenario->replicates, NULL);
    if (scenario->comparison != NULL)
        gpusim_comparison_weigh_fit(scenario->comparison, baseline->fit);
    if (scenario->maintenance != NULL)
        gpusim_maintenance_weigh_fit(scenario->maintenance, baseline->fit);
}

gboolean scenarios_compare(const Scenario *baseline, const GPtrArray *scenarios, guint threads,
                           GError **error)
{
    GThreadPool *pool =
        g_thread_pool_new(compare_with, (gpointer)baseline,
                          (gint)(threads > 0 ? threads : g_get_num_processors()), FALSE, NULL);
    for (guint i = 0; i < scenarios->len; i++)
        g_thread_pool_push(pool, scenarios->pdata[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    for (guint i = 0; i < scenarios->len; i++) {
        const Scenario *scenario = scenarios->pdata[i];
        if (scenario->comparison == NULL) /* once more, to learn why */
            return gpusim_compare(baseline->replicates, scenario->replicates, error) != NULL;
    }
    return TRUE;
}

gboolean scenarios_find_ranges(const Scenario *baseline, const GPtrArray *scenarios,
                               const GpusimReplicateOptions *how, GError **error)
{
    GpusimScenario before = setup_of(baseline);
    for (guint i = 0; i < scenarios->len; i++) {
        Scenario *scenario = scenarios->pdata[i];
        GpusimScenario after = setup_of(scenario);
        if (scenario != baseline && !gpusim_find_range(&before, baseline->replicates, &after,
                                                       scenario->comparison, how, &scenario->range, error))
            return FALSE;
    }
    return TRUE;
}
