#include "scenarios/scenario.h"

#include "console/anonymize.h"
#include "scenarios/replay.h"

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

static gboolean has_same_name(gconstpointer a, gconstpointer b)
{
    g_autofree char *first = g_path_get_basename(a);
    g_autofree char *second = g_path_get_basename(b);
    return strcmp(first, second) == 0 || (strstr(first, "maui") != NULL && strstr(second, "maui") != NULL);
}

static gboolean is_listing(const char *path)
{
    return g_str_has_suffix(path, ".txt") || has_same_name(path, "gres.conf") ||
           has_same_name(path, "maui.cfg");
}

/* A slurm.conf says all that these do. Left in, they would undo what it changes or takes away. */
static void drop_running_configuration(GPtrArray *paths)
{
    static const char *const names[] = {"config.txt", "nodes.txt", "partitions.txt", "sinfo.txt"};
    guint place = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ptr_array_find_with_equal_func(paths, names[i], has_same_name, &place))
            g_ptr_array_remove_index(paths, place);
}

static gboolean lists_nodes(const char *yaml_path)
{
    g_autofree char *text = NULL;
    return !g_file_test(yaml_path, G_FILE_TEST_IS_REGULAR) ||
           !g_file_get_contents(yaml_path, &text, NULL, NULL) ||
           g_regex_match_simple("^(\uFEFF)?([\"']?nodes[\"']?\\s*:|\\s*nodes:\\s*$|\\{)", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

/* A file stands in for the one of its name, or else for the main one, so that a new slurm.conf keeps the
 * site's QOS and accounts. A folder stands in for everything, and a YAML file for a whole folder,
 * unless it has no nodes: then it is laid over the baseline. */
static GPtrArray *paths_with(char **usual, char **others)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (others[0] == NULL || others[1] != NULL || g_file_test(others[0], G_FILE_TEST_IS_DIR)) {
        add_copies(paths, others[0] != NULL ? others : usual);
        return paths;
    }
    gboolean is_yaml = g_str_has_suffix(others[0], ".yaml") || g_str_has_suffix(others[0], ".yml");
    if (is_yaml && !lists_nodes(others[0])) {
        add_copies(paths, usual);
        add_copies(paths, others);
        return paths;
    }
    for (; usual != NULL && *usual != NULL; usual++) {
        gboolean expands = !is_yaml && g_file_test(*usual, G_FILE_TEST_IS_DIR);
        g_auto(GStrv) files = expands ? gpusim_cluster_list_files(*usual) : NULL;
        add_copies(paths, expands ? files : (char *[]){*usual, NULL});
    }
    guint place = 0;
    if (!g_ptr_array_find_with_equal_func(paths, others[0], has_same_name, &place))
        for (place = 0; place < paths->len && (is_listing(others[0]) || is_listing(paths->pdata[place]));)
            place++;
    if (place < paths->len) {
        g_ptr_array_remove_index(paths, place);
    } else if (!is_listing(others[0])) {
        drop_running_configuration(paths);
        place = 0;
    }
    g_ptr_array_insert(paths, (gint)place, g_strdup(others[0]));
    return paths;
}

static gboolean load_cluster(Scenario *scenario, const Options *options, const char *label, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    add_copies(lines, options->changes);
    guint common = lines->len;
    add_copies(lines, scenario->lines);
    g_ptr_array_add(lines, NULL);
    g_autofree const char **labels = g_new(const char *, lines->len);
    for (guint i = 0; i < lines->len; i++)
        labels[i] = i < common ? "--set " : label;
    if (!can_be_read_again(options->clusters, error))
        return FALSE;
    g_autoptr(GPtrArray) paths = paths_with(options->clusters, scenario->paths);
    g_ptr_array_add(paths, NULL);
    scenario->cluster = gpusim_cluster_load_labelled(
        (const char *const *)paths->pdata, (const char *const *)lines->pdata, labels, scenario->trace, error);
    if (scenario->cluster != NULL)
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
    if (!load_cluster(scenario, options, recipe->label != NULL ? recipe->label : "--try ", error))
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
    json_decref(scenario->range);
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

GPtrArray *scenario_diagnostics(const Scenario *scenario)
{
    GPtrArray *diagnostics = g_ptr_array_new();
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
