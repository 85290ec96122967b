#include "scenario.h"

#include "anonymize.h"
#include "replay.h"

#include <glib/gstdio.h>
#include <string.h>

static char **copy_of(const char *const *strings)
{
    return strings != NULL ? g_strdupv((char **)strings) : g_new0(char *, 1);
}

static void add_copies(GPtrArray *array, char *const *strings)
{
    for (; strings != NULL && *strings != NULL; strings++)
        g_ptr_array_add(array, g_strdup(*strings));
}

/* The library takes every line for one of --set. */
static void name_the_option(GError **error, char *const *lines)
{
    for (; error != NULL && *lines != NULL; lines++) {
        g_autofree char *place = g_strdup_printf("--set '%.80s'", *lines);
        if (g_str_has_prefix((*error)->message, place))
            memcpy((*error)->message, "--try", sizeof "--try" - 1);
    }
}

static gboolean can_be_read_again(char *const *paths, GError **error)
{
    GStatBuf file;
    for (; paths != NULL && *paths != NULL; paths++)
        if (strcmp(*paths, "-") == 0 || (g_stat(*paths, &file) == 0 && S_ISFIFO(file.st_mode)))
            return usage_error(error,
                               "--cluster %s is a pipe, but it is read once for each scenario; save it "
                               "to a file first",
                               *paths);
    return TRUE;
}

static gboolean load_cluster(Scenario *scenario, const Options *options, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    add_copies(lines, options->changes);
    add_copies(lines, scenario->lines);
    g_ptr_array_add(lines, NULL);
    if (!can_be_read_again(options->clusters, error))
        return FALSE;
    scenario->cluster = gpusim_cluster_load(
        (const char *const *)(scenario->paths[0] != NULL ? scenario->paths : options->clusters),
        (const char *const *)lines->pdata, scenario->trace, error);
    if (scenario->cluster == NULL)
        name_the_option(error, scenario->lines);
    else
        anonymize_cluster(scenario->cluster);
    return scenario->cluster != NULL;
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

Scenario *scenario_new(const Options *options, const GpusimTrace *trace, const Recipe *recipe, GError **error)
{
    g_autoptr(Scenario) scenario = g_new0(Scenario, 1);
    scenario->paths = copy_of(recipe->paths);
    scenario->lines = copy_of(recipe->lines);
    scenario->trace = trace;
    if (!load_cluster(scenario, options, error))
        return NULL;
    scenario->policy = gpusim_policy_load(
        recipe->policy != NULL ? recipe->policy : default_policy(scenario->cluster), error);
    if (scenario->policy == NULL)
        return NULL;
    g_autofree char *name = recipe->name != NULL ? g_strdup(recipe->name) : name_of(scenario);
    scenario->name = g_utf8_make_valid(name, -1);
    return g_steal_pointer(&scenario);
}

void scenario_free(Scenario *scenario)
{
    if (scenario == NULL)
        return;
    gpusim_comparison_free(scenario->comparison);
    gpusim_summary_free(scenario->summary);
    gpusim_replicates_free(scenario->replicates);
    gpusim_policy_free(scenario->policy);
    gpusim_cluster_free(scenario->cluster);
    g_strfreev(scenario->lines);
    g_strfreev(scenario->paths);
    g_free(scenario->name);
    g_free(scenario);
}

GPtrArray *scenario_warnings(const Scenario *scenario)
{
    GPtrArray *warnings = g_ptr_array_new();
    if (scenario->comparison != NULL)
        add_sentences(warnings, gpusim_comparison_get_warnings(scenario->comparison));
    add_sentences(warnings, gpusim_schedule_get_warnings(scenario->schedule));
    add_sentences(warnings, gpusim_cluster_get_warnings(scenario->cluster));
    add_sentences(warnings, gpusim_trace_get_warnings(scenario->trace));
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

gboolean scenarios_replay(const GPtrArray *scenarios, const GpusimReplicateOptions *how, GError **error)
{
    g_autofree GpusimScenario *setups = g_new(GpusimScenario, scenarios->len + 1);
    g_autofree const GpusimScenario **list = g_new0(const GpusimScenario *, scenarios->len + 1);
    for (guint i = 0, count = 0; i < scenarios->len; i++) {
        const Scenario *scenario = scenarios->pdata[i];
        setups[i] = (GpusimScenario){sizeof *setups, scenario->cluster, scenario->trace, scenario->policy};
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

static void compare_with(gpointer data, gpointer baseline)
{
    Scenario *scenario = data;
    gpusim_comparison_free(scenario->comparison);
    scenario->comparison =
        gpusim_compare(((const Scenario *)baseline)->replicates, scenario->replicates, NULL);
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
