/* gpusim compare: one trace under several set-ups, and whether the differences are real. */
#include "report/comparison.h"
#include "report/html/comparison.h"
#include "report/html/document.h"
#include "scenarios/replay.h"
#include "scenarios/scenario.h"
#include "study/study.h"

#include <string.h>

static struct {
    char **against, **tries;
    char *replicates;
    StudyOptions study;
} own;

static gboolean take_script(G_GNUC_UNUSED const char *option, const char *path, G_GNUC_UNUSED gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    g_free(own.study.script);
    own.study.script = g_strdup(path != NULL ? path : "-");
    return TRUE;
}

static const GOptionEntry entries[] = {
    {"try", 0, 0, TEXTS, &own.tries,
     "A scenario made of a slurm.conf line, or of several joined by ; (repeatable)", "LINE"},
    {"against", 0, 0, TEXTS, &own.against, "A scenario made of another configuration (repeatable)", "PATH"},
    {"replicates", 0, 0, TEXT, &own.replicates,
     "Replays of each scenario: more take longer and say more (default: 3 to 20, by the trace's size)", "N"},
    {"study", 0, 0, TEXT, &own.study.file, "Run the scenarios and grids of a YAML file, or resume them",
     "FILE"},
    {"results", 0, 0, TEXT, &own.study.folder,
     "Where a study keeps its results (default: NAME.results beside NAME.yaml)", "DIR"},
    {"shard", 0, 0, TEXT, &own.study.shard, "Run only the Ith of N parts of a study, for gpusim merge",
     "I/N"},
    {"sbatch", 0, G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_script,
     "Write a Slurm job array that runs the study; without a file, print it", "FILE"},
    {"tasks", 0, 0, TEXT, &own.study.tasks, "The most tasks in that array (default: 32)", "N"},
    {0},
};

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    gboolean has_policies; /* more than one */
    GPtrArray *scenarios;
} Lineup;

/* `path` and `line` may be NULL. */
static gboolean add_scenario(Lineup *lineup, const char *policy, const char *path, const char *line,
                             GError **error)
{
    const char *change = path != NULL ? path : line;
    g_autofree char *name = lineup->has_policies ? g_strjoin(" with ", policy, change, NULL)
                                                 : g_strdup(change != NULL ? change : "baseline");
    Recipe recipe = {name, policy, (const char *[]){path, NULL}, (const char *[]){line, NULL}, "--try"};
    Scenario *scenario = scenario_new(lineup->cluster, lineup->trace, &recipe, error);
    if (scenario != NULL)
        g_ptr_array_add(lineup->scenarios, scenario);
    return scenario != NULL;
}

/* Each policy, with the configuration as it is and with each change. */
static gboolean add_scenarios(Lineup *lineup, char **policies, GError **error)
{
    gboolean ok = TRUE;
    for (char **policy = policies; ok && *policy != NULL; policy++) {
        ok = add_scenario(lineup, *policy, NULL, NULL, error);
        for (char **path = own.against; ok && path != NULL && *path != NULL; path++)
            ok = add_scenario(lineup, *policy, *path, NULL, error);
        for (char **line = own.tries; ok && line != NULL && *line != NULL; line++)
            ok = add_scenario(lineup, *policy, NULL, *line, error);
    }
    return ok;
}

/* What can be checked without the inputs, since reading them may take a while. */
static gboolean check_options(const Options *options, char **policies, GError **error)
{
    if (options->traces == NULL)
        return usage_error(error, "no trace was given; try gpusim compare --trace jobs.csv --policy "
                                  "priority,backfill, or see gpusim compare --help");
    gboolean has_scenarios = g_strv_length(policies) > 1 || own.against != NULL || own.tries != NULL;
    const StudyOptions *study = &own.study;
    if (study->file != NULL && has_scenarios)
        return usage_error(error,
                           "with --study, the options describe the baseline alone; put other policies, "
                           "--against and --try into the study");
    if (study->file == NULL &&
        (study->folder != NULL || study->shard != NULL || study->script != NULL || study->tasks != NULL))
        return usage_error(error, "--results, --shard, --sbatch and --tasks belong with --study FILE");
    if (study->file == NULL && !has_scenarios)
        return usage_error(
            error,
            "there is nothing to compare; give --policy A,B, --against PATH, --try LINE or --study FILE "
            "(--set changes the baseline too)");
    for (char **line = own.tries; line != NULL && *line != NULL; line++)
        if ((*line)[strspn(*line, " \t\r\n;")] == '\0')
            return usage_error(error, "--try is empty; give it a line such as SchedulerType=sched/backfill");
    for (char **spec = policies; *spec != NULL; spec++) {
        g_autoptr(GpusimPolicy) policy = gpusim_policy_load(g_strstrip(*spec), error);
        if (policy == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean replay_all(const Options *options, GPtrArray *scenarios, GError **error)
{
    g_auto(ProgressBar) bar = {.label = "Replaying"};
    GpusimReplicateOptions how;
    if (!replicate_options_init(&how, options, own.replicates, &bar, error) ||
        !scenarios_replay(scenarios, &how, error))
        return FALSE;
    scenario_find_fit(scenarios->pdata[0], options);
    return scenarios_compare(scenarios->pdata[0], scenarios, options->threads, error) &&
           scenarios_find_ranges(scenarios->pdata[0], scenarios, &how, error);
}

static gboolean compare(const Options *options, GError **error)
{
    g_auto(GStrv) policies = g_strsplit(options->policy != NULL ? options->policy : "", ",", -1);
    g_auto(Inputs) inputs = {0};
    g_auto(Output) report = {0};
    if (!check_options(options, policies, error))
        return FALSE;
    if (own.study.file != NULL)
        return run_study(options, &own.study, own.replicates, error);
    if (!report_open(&report, options, error) || !inputs_load(&inputs, options, error))
        return FALSE;

    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    Lineup lineup = {inputs.cluster, inputs.trace, g_strv_length(policies) > 1, scenarios};
    char *by_default[] = {(char *)default_policy(inputs.cluster), NULL};
    if (!add_scenarios(&lineup, policies[0] != NULL ? policies : by_default, error) ||
        !replay_all(options, scenarios, error))
        return FALSE;

    json_t *list = json_array();
    for (guint i = 0; i < scenarios->len; i++)
        json_array_append_new(list, scenario_json(scenarios->pdata[i], scenarios->pdata[0], options->by));
    json_auto_t *document = comparison_json(list);
    if (options->report_file != NULL && !report_comparison(document, scenarios, options, &report, error))
        return FALSE;
    if (report.stream != stdout)
        print_comparison(document, options->format);
    return TRUE;
}

const Command compare_command = {
    .name = "compare",
    .summary = "Replay a trace under several set-ups, and say who waits less, who more, and if that is real.",
    .examples = "The first policy, with the configuration as it is, is the baseline.\n\n"
                "Examples:\n"
                "  gpusim compare --trace jobs.csv --policy priority,backfill,oversubscribe\n"
                "  gpusim compare --trace jobs.sacct --cluster slurm.conf --against new/slurm.conf\n"
                "  gpusim compare --trace jobs.sacct --cluster site --try 'QOS=normal "
                "MaxTRESPerUser=gres/gpu=4'\n"
                "  gpusim compare --trace jobs.sacct --cluster site --study study.yaml --report study.html\n",
    .takes =
        TAKES_TRACE | TAKES_CLUSTER | TAKES_REPLAY | TAKES_GROUPS | TAKES_FORMAT | TAKES_SEED | TAKES_REPORT,
    .entries = entries,
    .run = compare,
};
